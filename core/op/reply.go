package op

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// Most replies are plain structs for encoding/json. One with a field of any bytes is not: that
// field is text if it can be, and otherwise base64, under its name plus "64". Such a reply has
// a MarshalJSON and an UnmarshalJSON that call the two functions here, which follow its tags.

// maxTextInChange is where a value in a change goes as base64, so that any one revision fits a reply.
const maxTextInChange = 64 << 10

// marshalReply writes the struct that reply points to.
func marshalReply(reply any) (b []byte, err error) {
	b = append(b, '{')
	for _, f := range fieldsOf(reply, inReply) {
		if !f.is(required) && f.isZero() {
			continue
		}
		if len(b) > len("{") {
			b = append(b, ',')
		}
		b, err = f.appendToReply(b)
		if err != nil {
			return nil, err
		}
	}
	return append(b, '}'), nil
}

func (f field) isZero() bool {
	if t, ok := f.target.(*time.Time); ok {
		return t.IsZero()
	}
	return f.value().IsZero()
}

func (f field) appendToReply(b []byte) ([]byte, error) {
	name := f.name
	spelled := f.target
	switch target := f.target.(type) {
	case *string:
		if f.is(anyBytes) {
			return wire.AppendField(b, name, *target, wire.ValueRoom), nil
		}
	case *[]string:
		// A whole list goes in base64 if any of it is not text.
		if f.is(anyBytes) && slices.ContainsFunc(*target, isNotText) {
			name += "64"
			spelled = encodeAll(*target)
		}
	case *TTL:
		spelled = target.short()
		if f.is(inSeconds) {
			spelled = time.Duration(*target).Seconds()
		}
	case **Entry:
		spelled = (&Result{Entry: **target}).json(maxTextInChange)
	case *[]Entry:
		spelled = spellEntries(*target)
	}
	b = append(wire.AppendQuote(b, name), ':')
	if v := f.value(); v.Kind() == reflect.Slice && v.Len() == 0 {
		return append(b, "[]"...), nil // never null
	}
	text, err := wire.Marshal(spelled)
	return append(b, text...), err
}

func isNotText(s string) bool { return !utf8.ValidString(s) }

func encodeAll(list []string) (encoded []string) {
	for _, s := range list {
		encoded = append(encoded, wire.Base64(s))
	}
	return encoded
}

// spellEntries spares a page a call of MarshalJSON for each entry, whose result would be scanned and copied.
func spellEntries(entries []Entry) []*resultJSON {
	spelled := make([]*resultJSON, len(entries))
	for i, e := range entries {
		spelled[i] = (&Result{Entry: e}).json(wire.ValueRoom)
	}
	return spelled
}

// newDecoder reads data in place. It takes any JSON in a raw field, since that may be a user's value.
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// unmarshalReply sets the struct that reply points to. It passes over the fields of later releases.
func unmarshalReply(data []byte, reply any) error {
	object := newDecoder(data)
	start, err := object.ReadToken()
	switch {
	case err != nil || start.Kind() == 'n':
		return err
	case start.Kind() != '{':
		return errors.New("a reply must be a JSON object")
	}
	reflect.ValueOf(reply).Elem().SetZero()
	fields := fieldsOf(reply, inReply)
	for object.PeekKind() == '"' {
		if err := readReplyField(object, fields); err != nil {
			return err
		}
	}
	_, err = object.ReadToken()
	return err
}

// readReplyField reads the next name and its value.
func readReplyField(object *jsontext.Decoder, fields []field) error {
	token, err := object.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	for _, f := range fields {
		matches, encoded := f.isNamed(name)
		if !matches {
			continue
		}
		if f.is(inSeconds) {
			var seconds float64
			err := jsonv2.UnmarshalDecode(object, &seconds)
			*f.target.(*TTL) = TTL(seconds * float64(time.Second))
			return err
		}
		err := jsonv2.UnmarshalDecode(object, f.target)
		if err == nil && encoded {
			return f.decodeBase64()
		}
		return err
	}
	return object.SkipValue()
}

// decodeBase64 replaces the field's string, or each of its strings, by the bytes that it spells.
func (f field) decodeBase64() (err error) {
	switch target := f.target.(type) {
	case *string:
		*target, err = wire.FromBase64(*target)
	case *[]string:
		for i, encoded := range *target {
			(*target)[i], err = wire.FromBase64(encoded)
			if err != nil {
				return err
			}
		}
	}
	return err
}
