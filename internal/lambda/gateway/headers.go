package gateway

import (
	"errors"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// header returns every header of the request. A REST event has them twice, and
// only the second form keeps repeated ones, so there the first is not decoded.
func (e *event) header() (http.Header, error) {
	all := e.MultiHeaders
	if len(all) == 0 && len(e.Headers) > 0 {
		if err := wire.Unmarshal(e.Headers, &all); err != nil {
			return nil, op.Errorf(op.ErrInvalid, `the event's "headers" must be an object of strings`)
		}
	}
	return http.Header(all), nil
}

// headers is an http.Header that decodes without reflection, which would be a
// third of a warm request's work.
type headers http.Header

var errNotHeaders = errors.New("headers must be an object of strings, or of lists of them")

// UnmarshalJSONFrom takes null, or an object of strings or of lists of them.
func (h *headers) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	const usual = 14
	start, err := d.ReadToken()
	if err != nil || start.Kind() == 'n' {
		return err
	}
	if start.Kind() != '{' {
		return errNotHeaders
	}
	*h = make(headers, usual)
	values := make([]string, 0, usual) // all the headers' values, one after another
	for d.PeekKind() == '"' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		name := http.CanonicalHeaderKey(token.String())
		first := len(values)
		values = append(values, (*h)[name]...) // the name may have come before, in another case
		values, err = appendValues(values, d)
		if err != nil {
			return err
		}
		(*h)[name] = slices.Clip(values[first:])
	}
	_, err = d.ReadToken()
	return err
}

// appendValues reads a string, or a list of them. A null counts as an empty string.
func appendValues(values []string, d *jsontext.Decoder) ([]string, error) {
	depth := d.StackDepth()
	for {
		token, err := d.ReadToken()
		switch kind := token.Kind(); {
		case err != nil:
			return nil, err
		case kind == '"':
			values = append(values, token.String())
		case kind == 'n':
			values = append(values, "")
		case kind != '[' && kind != ']':
			return nil, errNotHeaders
		}
		if d.StackDepth() == depth {
			return values, nil
		}
	}
}
