package importfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// A record is a row, an object, an item or a setting. Its first fault stays in err.
type record struct {
	line   int
	fields []field
	err    error
	// anyCase lets a name match in any case, where no field is spelled just so.
	anyCase bool
	// exact is true if ringkv wrote the record, so that all is meant as it stands, also the lack of an expiry.
	exact bool
	// absent is true if the record says that its key did not exist.
	absent bool
	// laterDatabase is true if a Redis dump has another database before the record's.
	laterDatabase bool
	// definition is what the record is, if it is no entry.
	definition op.Op
	// largeSize is that of a value whose parts follow, and part is set if the record is one of them.
	largeSize int64
	part      *part
}

// A field has a value in JSON, which for a cell is a string.
type field struct {
	name string
	raw  jsontext.Value
	// base64 is true if the string stands for bytes.
	base64 bool
}

func (r *record) reset(line int) *record {
	*r = record{line: line, fields: r.fields[:0]}
	return r
}

func (r *record) add(name string, raw []byte) {
	r.fields = append(r.fields, field{name: name, raw: raw})
}

func (r *record) fail(err error) *record {
	if r.err == nil {
		r.err = err
	}
	return r
}

// check takes a fault whose words follow a field's name.
func (r *record) check(name string, err error) {
	if err != nil {
		r.fail(fmt.Errorf("%.64q %w", name, err))
	}
}

// get returns nil for a field that is missing or null.
func (r *record) get(name string) (found *field) {
	for i := range r.fields {
		switch f := &r.fields[i]; {
		case name == "" || f.raw.Kind() == 'n':
		case f.name == name && found != nil && found.name == name:
			r.check(name, errors.New("is given twice"))
		case f.name == name, found == nil && r.anyCase && strings.EqualFold(f.name, name):
			found = f
		}
	}
	return found
}

// text returns a string's text or bytes, or a number's digits, or "" if the field is missing.
func (r *record) text(name string) string {
	f := r.get(name)
	if f == nil {
		return ""
	}
	if f.raw.Kind() == '0' && !f.base64 {
		return string(f.raw)
	}
	text, err := unquote(f.raw)
	if err == nil && f.base64 {
		if text, err = wire.FromBase64(text); err != nil {
			err = errors.New("is not base64")
		}
	}
	r.check(name, err)
	return text
}

// markBase64 says that those of the fields that the record has stand for bytes.
func (r *record) markBase64(names ...string) {
	for _, name := range names {
		if f := r.get(name); f != nil {
			f.base64 = true
		}
	}
}

// object returns the record as a JSON object.
func (r *record) object() []byte {
	b := append(make([]byte, 0, 256), '{')
	for _, f := range r.fields {
		b = append(appendName(b, f.name), f.raw...)
	}
	return append(b, '}')
}

// load takes its fields from an object that a decoder has checked.
func (r *record) load(d *jsontext.Decoder, raw jsontext.Value) *record {
	d.Reset(bytes.NewBuffer(raw), lenient)
	return r.fail(r.readObject(d, raw))
}

// readObject takes its fields from the next object of text, which d reads. A value that
// breaks off is kept with all that follows it.
func (r *record) readObject(d *jsontext.Decoder, text []byte) error {
	return members(d, func(name string) error {
		start := d.InputOffset()
		value, err := d.ReadValue()
		if end := int(d.InputOffset()); err == nil {
			r.add(name, text[end-len(value):end])
		} else {
			r.add(name, bytes.TrimLeft(text[start:], ": \t\r\n"))
		}
		return err
	})
}

// compact returns a copy of a field's JSON, as it is spelled, less white space.
func (r *record) compact(name string, raw []byte) []byte {
	var b bytes.Buffer
	if json.Compact(&b, raw) != nil {
		r.check(name, errors.New("is not JSON"))
	}
	return b.Bytes()
}

// unquote is wire.Unquote for a value that a decoder has checked, which without escapes is its own text.
func unquote(raw jsontext.Value) (string, error) {
	if raw.Kind() == '"' && bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1]), nil
	}
	return wire.Unquote(raw)
}

// appendName starts a member of the object that is open in dst.
func appendName(dst []byte, name string) []byte {
	return append(wire.AppendQuote(appendComma(dst), name), ':')
}

func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}
