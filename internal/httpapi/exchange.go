package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
)

// An exchange is one request and its reply.
type exchange struct {
	*Handler
	w http.ResponseWriter
	r *http.Request
	// request is its way through core. It is nil for a route that needs no token.
	request *core.Request
	// kind names the operation for the log, which never gets a key.
	kind string
	// received counts the bytes of the body that were read.
	received int64
}

// credential returns the token that was sent as Bearer, or as the password of Basic.
func (x *exchange) credential() core.Credential {
	scheme, token, _ := strings.Cut(x.header("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(token)
	} else {
		_, token, _ = x.r.BasicAuth()
	}
	if x.options.Open {
		return core.OpenBearer(token)
	}
	return core.Bearer(token)
}

// callerName is empty unless a token was accepted.
func (x *exchange) callerName() string {
	if x.request == nil {
		return ""
	}
	return x.request.Caller().Name()
}

// do is how a route runs an operation.
func (x *exchange) do(o op.Op) (any, error) {
	x.kind = o.Kind()
	if err := x.applyIdempotencyKey(o); err != nil {
		return nil, err
	}
	return x.request.Do(x.r.Context(), o)
}

func (x *exchange) applyIdempotencyKey(o op.Op) error {
	if _, given := x.r.Header["Idempotency-Key"]; !given {
		return nil
	}
	key := x.header("Idempotency-Key")
	field := op.IdempotencyKey(o)
	switch {
	case field == nil:
		return op.Errorf(op.ErrInvalid, "%s takes no Idempotency-Key", o.Kind())
	case key == "":
		return op.Errorf(op.ErrInvalid, "Idempotency-Key must not be empty")
	case *field != "" && *field != key:
		return op.Errorf(op.ErrInvalid, `Idempotency-Key differs from the body's "idempotency_key"`)
	}
	*field = key
	return nil
}

// header returns all lines of a request header as one. The name is in the form
// that http.CanonicalHeaderKey gives, as in Kv-Meta.
func (x *exchange) header(name string) string { return strings.Join(x.r.Header[name], ", ") }

func (x *exchange) allow(methods ...string) error {
	if slices.Contains(methods, x.r.Method) {
		return nil
	}
	allowed := strings.Join(methods, ", ")
	x.w.Header().Set("Allow", allowed+", OPTIONS")
	return op.Errorf(op.ErrMethodNotAllowed, "%.16s is not allowed here; use %s (a key's path is /my-key)", x.r.Method, allowed)
}

func (x *exchange) plainRead() error {
	if err := x.allow(http.MethodGet, http.MethodHead); err != nil {
		return err
	}
	return x.noQuery()
}

// query parses the query strictly: URL.Query would drop a malformed pair.
func (x *exchange) query() (url.Values, error) {
	if x.r.URL.RawQuery == "" {
		return nil, nil
	}
	query, err := url.ParseQuery(x.r.URL.RawQuery)
	if err != nil {
		return nil, op.Errorf(op.ErrInvalid, "bad query string: %v; write %% as %%25 and ; as %%3B", err)
	}
	return query, nil
}

func (x *exchange) noQuery() error {
	query, err := x.query()
	if err != nil {
		return err
	}
	return noParameters(query)
}

func noParameters(query url.Values) error {
	for name := range query {
		return op.Errorf(op.ErrInvalid, "unknown query parameter %.64q", name)
	}
	return nil
}
