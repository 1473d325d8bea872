package httpapi

import (
	"net/http"

	"github.com/ringkv/ringkv/core/op"
)

// operation serves POST /_/{kind}.
func (x *exchange) operation(kind string) error {
	o, err := op.New(kind)
	if err != nil {
		return op.Errorf(op.ErrNotFound, "no such route: %v. For a key that starts with _/, use /_/b64/", err)
	}
	x.kind = kind
	if err := x.allow(http.MethodPost); err != nil {
		return err
	}
	if err := x.noQuery(); err != nil {
		return err
	}
	if condition, err := x.writeCondition(); err != nil || !condition.IsZero() {
		return op.Errorf(op.ErrInvalid, `conditional headers apply only to /{key}; here, give the condition as "if"`)
	}
	body, err := x.body("the request body", op.MaxRequest)
	if err != nil {
		return err
	}
	if len(body) == 0 {
		body = []byte("{}")
	}
	form, err := op.ParseForm(body)
	if err != nil {
		return err
	}
	if named, found, _ := form.Take("op"); found && named != kind {
		return op.Errorf(op.ErrInvalid, `the body's "op" differs from the route's, %s`, kind)
	}
	if err := form.Fill(o); err != nil {
		return err
	}
	reply, err := x.do(o)
	if err != nil {
		return err
	}
	return x.data(reply)
}
