package op

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// A Form is an operation's JSON object, with its fields not yet decoded.
type Form map[string]json.RawMessage

// ParseForm reads a JSON object.
func ParseForm(data []byte) (Form, error) {
	if err := within("the request", len(data), MaxRequest); err != nil {
		return nil, err
	}
	if err := checkUTF8(data); err != nil {
		return nil, err
	}
	var form Form
	err := wire.Unmarshal(data, &form)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		cause := "is not valid JSON" // the library's text would quote the caller's data
		if wire.IsTooDeep(err) {
			cause = "is nested too deeply"
		}
		return nil, Errorf(ErrInvalid, "the request %s, at byte %d", cause, syntax.ByteOffset)
	}
	if form == nil || err != nil {
		return nil, notAnObject()
	}
	return form, nil
}

func checkUTF8(data []byte) error {
	if !utf8.Valid(data) {
		return Errorf(ErrInvalid, "the JSON is not UTF-8; send other bytes in base64, as key64 or value64")
	}
	return nil
}

func notAnObject() error { return Errorf(ErrInvalid, "an operation must be a JSON object") }

// readNext is ParseForm for the next object in a list, whose whole JSON is data. It reuses the
// form, and points its fields into data, since a map and a copy for each member would slow a batch.
func (form Form) readNext(list *jsontext.Decoder, data []byte) error {
	clear(form)
	start := list.InputOffset()
	if token, err := list.ReadToken(); err != nil || token.Kind() != '{' {
		return notAnObject()
	}
	for list.PeekKind() == '"' {
		token, err := list.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		value, err := list.ReadValue()
		if err != nil {
			return err
		}
		end := int(list.InputOffset())
		form[name] = data[end-len(value) : end : end]
	}
	if _, err := list.ReadToken(); err != nil {
		return err
	}
	return checkUTF8(data[start:list.InputOffset()])
}

// Take removes a string field from the form and returns it.
func (form Form) Take(name string) (text string, found bool, err error) {
	raw, found := form[name]
	if !found {
		return "", false, nil
	}
	delete(form, name)
	text, err = wire.Unquote(raw)
	if err != nil {
		return "", true, Errorf(ErrInvalid, "%q %v", name, err)
	}
	return text, true, nil
}

// Op decodes the operation that the form's "op" names. It uses the form up.
func (form Form) Op() (Op, error) {
	o, err := form.blank()
	if err != nil {
		return nil, err
	}
	return o, form.Fill(o)
}

// blank takes "op" from the form, and returns an empty operation of that kind.
func (form Form) blank() (Op, error) {
	kind, found, err := form.Take("op")
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, Errorf(ErrInvalid, `"op" is missing; expected an operation such as {"op":"get","key":"my-key"}`)
	}
	return New(kind)
}

// errNotSet is for a null in a field that takes it for "not set".
var errNotSet = errors.New("is null")

// Fill decodes the form into o, and refuses any field that o does not have.
func (form Form) Fill(o Op) error {
	return fill(o.Kind(), "field", requestFields(o), form, setFromJSON)
}

func setFromJSON(f field, raw json.RawMessage, encoded bool) error {
	switch {
	case string(raw) == "null" && f.is(notNull|required):
		return errors.New("must not be null")
	case string(raw) == "null":
		return errNotSet
	case !encoded:
		return f.decode(raw)
	}
	text, err := wire.Unquote(raw)
	if err != nil {
		return err
	}
	return f.parseEncoded(text)
}

// FillFromQuery sets o's fields from query parameters. Only the named fields
// may be given, or all of them if none is named.
func FillFromQuery(o Op, query map[string][]string, only ...string) error {
	fields := requestFields(o)
	if len(only) > 0 {
		fields = slices.DeleteFunc(fields, func(f field) bool { return !slices.Contains(only, f.name) })
	}
	return fill(o.Kind(), "query parameter", fields, query, setFromQuery)
}

func setFromQuery(f field, texts []string, encoded bool) error {
	switch {
	case len(texts) != 1:
		return errors.New("must be given once")
	case encoded:
		return f.parseEncoded(texts[0])
	}
	return f.parse(texts[0])
}

func (f field) parseEncoded(encoded string) error {
	text, err := wire.FromBase64(encoded)
	if err != nil {
		return errors.New("is not base64")
	}
	return f.parse(text)
}

// fill sets fields from what was given, and refuses what is unknown, missing or malformed.
// Its errors call the fields' owner by its name, such as "put", and each field a noun.
func fill[V any](owner, noun string, fields []field, given map[string]V, set func(f field, v V, encoded bool) error) error {
	for name := range given {
		if !anyIsNamed(fields, name) {
			return Errorf(ErrInvalid, "unknown %s %.64q; %s takes %s", noun, name, owner, namesOf(fields))
		}
	}
	for _, f := range fields {
		name := f.name
		plain := has(given, name)
		encoded := f.is(anyBytes) && has(given, name+"64")
		rival, hasRival := rivalOf(f, fields, func(other field) bool { return has(given, other.name) })
		switch {
		case hasRival && (plain || encoded):
			return Errorf(ErrInvalid, "give %q or %q, not both", name, rival)
		case hasRival:
			continue
		case plain && encoded:
			return Errorf(ErrInvalid, "give %q or %q, not both", name, name+"64")
		case encoded:
			name += "64"
		case !plain && f.is(required):
			return Errorf(ErrInvalid, "%s needs %q", owner, name)
		case !plain:
			continue
		}
		if err := f.judge(name, set(f, given[name], encoded)); err != nil {
			return err
		}
	}
	return nil
}

func has[V any](given map[string]V, name string) bool {
	_, found := given[name]
	return found
}

// rivalOf returns the name of the choice that stands in for a required field, if there is one.
func rivalOf(f field, fields []field, isSet func(field) bool) (name string, found bool) {
	if !f.is(required) || !f.is(choice) {
		return "", false
	}
	for _, other := range fields {
		if other.name != f.name && other.is(choice) && isSet(other) {
			return other.name, true
		}
	}
	return "", false
}

// judge returns the refusal, if any, of a field that was given under a name, and whose setting returned err.
func (f field) judge(name string, err error) error {
	refusal, worded := errors.AsType[*Error](err)
	switch {
	case worded:
		return refusal
	case errors.Is(err, errNotSet):
		return nil
	case err != nil:
		return Errorf(ErrInvalid, "%q %v", name, err)
	case f.is(notEmpty) && f.isEmpty():
		return Errorf(ErrInvalid, "%q must not be empty or zero", name)
	}
	return nil
}

func anyIsNamed(fields []field, name string) bool {
	return slices.ContainsFunc(fields, func(f field) bool {
		matches, _ := f.isNamed(name)
		return matches
	})
}

func namesOf(fields []field) string {
	if len(fields) == 0 {
		return "none"
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

// Marshal returns o's JSON form, with its "op". Equal operations give equal bytes.
func Marshal(o Op) ([]byte, error) { return appendOp(nil, o) }

func appendOp(b []byte, o Op) (_ []byte, err error) {
	b = append(b, `{"op":`...)
	b = wire.AppendQuote(b, o.Kind())
	fields := requestFields(o)
	for _, f := range fields {
		if _, replaced := rivalOf(f, fields, func(other field) bool { return !other.isEmpty() }); replaced {
			continue
		}
		b, err = f.appendTo(b)
		if err != nil {
			return nil, err
		}
	}
	return append(b, '}'), nil
}
