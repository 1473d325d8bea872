package httpapi

import (
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/ringkv/ringkv/internal/base/requestlog"
)

// A recorder is a reply's writer that notes what passes, for Options.Observe.
type recorder struct {
	http.ResponseWriter
	began  time.Time
	status int
	sent   int64
}

// record begins to measure the exchange.
func (x *exchange) record() *recorder {
	r := &recorder{ResponseWriter: x.w, began: time.Now()}
	x.w = r
	return r
}

// observe tells the observer of an exchange that has ended.
func (x *exchange) observe(r *recorder) {
	x.options.Observe(x.r.Context(), requestlog.Outcome{
		Request: requestlog.Request{Via: "http", Kind: x.kind, Caller: x.callerName()},
		// Only a panic leaves a request with no status.
		Status:   cmp.Or(r.status, http.StatusInternalServerError),
		Took:     time.Since(r.began),
		BytesIn:  x.received,
		BytesOut: r.sent,
	})
}

func (r *recorder) WriteHeader(status int) {
	r.status = cmp.Or(r.status, status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) { return r.count(r.ResponseWriter.Write(p)) }

// WriteString saves a copy of a raw value.
func (r *recorder) WriteString(s string) (int, error) {
	return r.count(io.WriteString(r.ResponseWriter, s))
}

// Unwrap serves http.ResponseController.
func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) count(n int, err error) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	r.sent += int64(n)
	return n, err
}
