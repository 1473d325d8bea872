package transfer

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// partSize is the bytes of a large value on one line: 1 MiB in base64.
const partSize = 768 << 10

// JSONLines writes an entry per line, between a line that names the format and one that counts
// the entries, by which a reader knows a file that was cut short.
type JSONLines struct {
	To io.Writer
	// WithDefinitions makes it format 2, where the Definitions come before the entries.
	WithDefinitions bool
	Definitions     []op.Op
}

// A line leaves out what the store assigns, so that the same data gives the same bytes.
type line struct {
	Key     *string         `json:"key,omitempty"`
	Key64   *string         `json:"key64,omitempty"`
	Value   *string         `json:"value,omitempty"`
	Value64 *string         `json:"value64,omitempty"`
	Large   int             `json:"ringkv_large,omitempty"`
	Expires time.Time       `json:"expires,omitzero"`
	Type    string          `json:"type,omitempty"`
	Meta    json.RawMessage `json:"meta,omitempty"`
}

// Begin implements Writer.
func (w JSONLines) Begin() error {
	text := []byte(`{"ringkv_export":1}` + "\n")
	if w.WithDefinitions {
		text = []byte(`{"ringkv_export":2}` + "\n")
	}
	for _, definition := range w.Definitions {
		form, err := op.Marshal(definition)
		if err != nil {
			return err
		}
		text = append(append(text, form...), '\n')
	}
	_, err := w.To.Write(text)
	return err
}

// Write implements Writer.
func (w JSONLines) Write(e op.Entry) error {
	l := lineOf(e)
	l.Value, l.Value64 = spell(e.Value)
	return w.writeLine(l)
}

// WriteLarge implements Writer. It first names format 3, at which an earlier release stops and
// asks for an upgrade. An export with no large value thus stays readable for those.
func (w JSONLines) WriteLarge(e op.Entry, value io.Reader) error {
	if _, err := io.WriteString(w.To, `{"ringkv_export":3}`+"\n"); err != nil {
		return err
	}
	l := lineOf(e)
	l.Large = e.Size
	if err := w.writeLine(l); err != nil {
		return err
	}
	buffer := make([]byte, partSize)
	var text []byte
	for offset := 0; offset < e.Size; offset += partSize {
		part := buffer[:min(partSize, e.Size-offset)]
		if _, err := io.ReadFull(value, part); err != nil {
			return err
		}
		text = fmt.Appendf(text[:0], `{"ringkv_part":%d,"value64":"`, offset)
		text = base64.StdEncoding.AppendEncode(text, part)
		text = append(text, "\"}\n"...)
		if _, err := w.To.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// lineOf leaves the value out.
func lineOf(e op.Entry) line {
	l := line{Expires: e.Expires.UTC(), Type: e.Type, Meta: e.Meta}
	l.Key, l.Key64 = spell(e.Key)
	return l
}

func (w JSONLines) writeLine(l line) error {
	text, err := wire.Marshal(l)
	if err == nil {
		_, err = w.To.Write(append(text, '\n'))
	}
	return err
}

// End implements Writer.
func (w JSONLines) End(count int) error {
	_, err := fmt.Fprintf(w.To, "{\"ringkv_end\":%d}\n", count)
	return err
}

// spell also takes base64 for the control characters that JSON does not escape, since a
// terminal would obey them, and for U+FFFD, which a reader takes for a sign of damage.
func spell(s string) (text, encoded *string) {
	if strings.ContainsFunc(s, func(r rune) bool { return r > '~' && (unicode.IsControl(r) || r == unicode.ReplacementChar) }) {
		return nil, new(wire.Base64(s))
	}
	return wire.Split(s, op.MaxValue)
}
