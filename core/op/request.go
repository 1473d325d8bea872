package op

import (
	"encoding/json"
	"errors"
	"reflect"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// This file reads and writes one field of a request, by its Go type. A type of any other
// kind than those named here brings its own MarshalJSON and UnmarshalJSON.

var (
	errBool    = errors.New("must be true or false")
	errInteger = errors.New("must be a whole number that fits 64 bits")
	errTime    = errors.New("must be an RFC 3339 time such as 2030-01-31T12:00:00Z (in a URL, + is %2B)")
)

// A putValue is the target of a put's value, which brings a default for the type that is read before it.
type putValue struct{ text, mediaType *string }

// requestFields returns the fields of an operation, or of a struct in one, each with a target that decode, parse and appendTo know.
func requestFields(o any) []field {
	fields := fieldsOf(o, inRequest)
	for i, f := range fields {
		switch target := f.target.(type) {
		case *Access:
			fields[i].target = (*string)(target)
		case *[]Member:
			fields[i].target = (*members)(target)
		}
		if f.is(anyJSON) {
			mediaType := reflect.ValueOf(o).Elem().FieldByName("Type").Addr().Interface()
			fields[i].target = putValue{f.target.(*string), mediaType.(*string)}
		}
	}
	return fields
}

// isEmpty reports whether the field of a request is not set.
func (f field) isEmpty() bool {
	if value, ok := f.target.(putValue); ok {
		return *value.text == ""
	}
	v := f.value()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

// decode reads raw, which is valid JSON and not null.
func (f field) decode(raw json.RawMessage) (err error) {
	switch target := f.target.(type) {
	case putValue:
		return target.decode(raw)
	case *any:
		*target, err = decodeBound(raw)
		return err
	case *string, **string, *time.Time:
		text, err := wire.Unquote(raw)
		if err != nil {
			return err
		}
		return f.parse(text)
	case *time.Duration:
		*target, err = decodeDelay(raw)
		return err
	case **time.Duration:
		*target = new(time.Duration)
		**target, err = decodeDelay(raw)
		return err
	case *members:
		return target.decode(raw)
	case **Grants:
		*target, err = decodeGrants(raw)
		return err
	case json.Unmarshaler:
		return target.UnmarshalJSON(raw)
	}
	if json.Unmarshal(raw, f.target) == nil {
		return nil
	}
	switch f.target.(type) {
	case *bool, **bool:
		return errBool
	}
	return errInteger
}

func (v putValue) decode(raw json.RawMessage) (err error) {
	if raw[0] == '"' {
		*v.text, err = wire.Unquote(raw)
		return err
	}
	*v.text = string(raw)
	if *v.mediaType == "" {
		*v.mediaType = "application/json"
	}
	return nil
}

// parse reads the field from text, such as a query parameter.
func (f field) parse(text string) (err error) {
	switch target := f.target.(type) {
	case putValue:
		*target.text = text
	case *string:
		*target = text
	case **string:
		*target = &text
	case *any:
		*target = text
	case *TTL:
		*target, err = ParseTTL(text)
	case *time.Time:
		*target, err = time.Parse(time.RFC3339, text)
		if err != nil || target.IsZero() {
			return errTime
		}
	case *bool:
		*target, err = parseBool(text)
	default:
		if text == "null" { // which decode would take for "not set"
			text = ""
		}
		return f.decode([]byte(text))
	}
	return err
}

// parseBool takes a query parameter with no value for true.
func parseBool(text string) (bool, error) {
	switch text {
	case "", "true", "1":
		return true, nil
	case "false", "0":
		return false, nil
	}
	return false, errBool
}

// appendTo adds the field to a request's JSON object, after a comma, if it is set.
func (f field) appendTo(b []byte) ([]byte, error) {
	if !f.is(required) && f.isEmpty() {
		return b, nil
	}
	b = append(b, `,"`...)
	b = append(b, f.name...)
	switch target := f.target.(type) {
	case putValue:
		return f.appendString(b, *target.text)
	case *string:
		return f.appendString(b, *target)
	case **string:
		return f.appendString(b, **target)
	case *TTL:
		return f.appendString(b, target.String())
	case *time.Duration:
		return f.appendString(b, target.String())
	case **time.Duration:
		return f.appendString(b, (*target).String())
	case *members:
		return target.appendTo(append(b, `":`...))
	}
	text, err := wire.Marshal(f.target)
	b = append(b, `":`...)
	return append(b, text...), err
}

// appendString ends the field's name, which b ends with, and adds its value.
func (f field) appendString(b []byte, s string) ([]byte, error) {
	// Text is easier to read, but long text must not outgrow its base64.
	escaped, _, isText := wire.EscapedSize(s)
	if f.is(anyBytes) && (!isText || escaped > len(s)*4/3+MaxKey) {
		return jsontext.AppendQuote(append(b, `64":`...), wire.Base64(s))
	}
	return jsontext.AppendQuote(append(b, `":`...), s)
}
