package httpapi

import (
	"net/url"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// putFrom returns the put that the query and the usual headers describe, less key and value.
func (x *exchange) putFrom(query url.Values) (o *op.Put, err error) {
	o = &op.Put{Type: x.header("Content-Type"), Meta: []byte(x.header("Kv-Meta"))}
	if len(query) > 0 {
		if err := op.FillFromQuery(o, query, "ttl", "expires"); err != nil {
			return nil, err
		}
	}
	if strings.ContainsFunc(x.header("Kv-Meta"), func(r rune) bool { return r > '~' }) {
		return nil, op.Errorf(op.ErrInvalid, `KV-Meta must be ASCII JSON; write other characters as \uXXXX`)
	}
	o.If, err = x.writeCondition()
	return o, err
}

// putInHeader decodes KV-Fields. It lets a large value travel as
// application/octet-stream, which no gateway escapes, whatever its own type is.
func putInHeader(encoded, key string, usual *op.Put) (*op.Put, error) {
	if usual.TTL != 0 || !usual.Expires.IsZero() || len(usual.Meta) > 0 || !usual.If.IsZero() {
		return nil, op.Errorf(op.ErrInvalid, "with KV-Fields, give the expiry, meta and condition there alone")
	}
	const expected = `KV-Fields must be, in base64url, the JSON of a put of this key with "value":""`
	text, err := wire.FromBase64(encoded)
	if err != nil {
		return nil, op.Errorf(op.ErrInvalid, "%s, but it is not base64", expected)
	}
	form, err := op.ParseForm([]byte(text))
	if err != nil {
		return nil, op.Errorf(op.ErrInvalid, "%s: %v", expected, err)
	}
	o, err := form.Op()
	if err != nil {
		return nil, err // it names the field at fault, as POST /_/put would
	}
	if put, ok := o.(*op.Put); ok && put.Key == key && put.Value == "" && put.Upload == "" {
		return put, nil
	}
	return nil, op.Errorf(op.ErrInvalid, expected)
}

func (x *exchange) put(key string, query url.Values) error {
	if x.header("Content-Range") != "" {
		return op.Errorf(op.ErrInvalid, "Content-Range is not supported: a PUT stores the whole value")
	}
	o, err := x.putFrom(query)
	if fields := x.header("Kv-Fields"); err == nil && fields != "" {
		o, err = putInHeader(fields, key, o)
	}
	if err != nil {
		return err
	}
	o.Key = key
	result, err := x.putBody(o)
	if err != nil {
		return err
	}
	x.describe(&result.Entry)
	return x.brief(result)
}

// putBody runs a put whose value is the request's body. A server streams one that is large.
func (x *exchange) putBody(o *op.Put) (*op.Result, error) {
	v, err := x.valueInBody("the value")
	if err != nil {
		return nil, err
	}
	if v.stream == nil {
		o.Value = v.text
		return x.member(o)
	}
	x.kind = o.Kind()
	if err := x.applyIdempotencyKey(o); err != nil {
		return nil, err
	}
	return x.request.PutStream(x.r.Context(), *o, x.r.ContentLength, v.stream)
}
