package httpapi

import "github.com/ringkv/ringkv/core/op"

// metrics serves GET /_/metrics. They tell of all tokens, so one that is held to a prefix may not read them.
func (x *exchange) metrics() error {
	if x.options.Metrics == nil {
		return op.Errorf(op.ErrNotFound, "only ringkv serve has metrics; for a Lambda, see CloudWatch and the parameter AccessLog")
	}
	x.kind = "metrics"
	if err := x.plainRead(); err != nil {
		return err
	}
	if err := x.request.AuthorizeStore(x.r.Context(), "reading the metrics", op.AccessRead); err != nil {
		return err
	}
	text, err := x.options.Metrics(x.r.Context())
	if err != nil {
		return err
	}
	return x.sendString("text/plain; version=0.0.4; charset=utf-8", text)
}
