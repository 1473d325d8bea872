package transfer

import (
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// longestTTL is within what a put takes.
const longestTTL = 100 * 365 * 24 * time.Hour

// CSV writes a row per entry, with no cell that a spreadsheet would run as a formula.
type CSV struct {
	rows *csv.Writer
	now  func() time.Time
}

// NewCSV returns a writer that counts each entry's remaining life from now.
func NewCSV(w io.Writer, now func() time.Time) *CSV { return &CSV{csv.NewWriter(w), now} }

// Begin implements Writer.
func (w *CSV) Begin() error {
	return w.rows.Write([]string{"key", "value", "ttl", "type", "meta", "encoding"})
}

// Write implements Writer.
func (w *CSV) Write(e op.Entry) error {
	var ttl, encoding string
	if !e.Expires.IsZero() {
		left := min(max(e.Expires.Sub(w.now()), time.Second), longestTTL)
		ttl = strconv.FormatFloat(math.Ceil(left.Seconds()), 'f', 0, 64)
	}
	if !survivesCSV(e.Key) || !survivesCSV(e.Value) {
		e.Key, e.Value, encoding = wire.Base64(e.Key), wire.Base64(e.Value), "base64"
	}
	row := []string{e.Key, e.Value, ttl, e.Type, string(e.Meta)}
	for i, cell := range row {
		if needsApostrophe(cell) { // base64 too can start with a plus
			row[i], encoding = "'"+cell, cmp.Or(encoding, "quoted")
		}
	}
	return w.rows.Write(append(row, encoding))
}

// WriteLarge implements Writer.
func (*CSV) WriteLarge(e op.Entry, _ io.Reader) error {
	return op.Errorf(op.ErrTooLarge, "the value of %.64q has %d bytes, and a CSV file takes none above 4 MiB; leave out --format, or choose a --prefix without it", e.Key, e.Size)
}

// End implements Writer.
func (w *CSV) End(int) error {
	w.rows.Flush()
	return w.rows.Error()
}

// survivesCSV is false for what readers drop or replace: carriage returns and other control
// characters, byte order marks, and bytes that are not UTF-8, which range yields as U+FFFD.
func survivesCSV(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\uFEFF' || r == utf8.RuneError
	})
}

// needsApostrophe looks past white space, as some spreadsheets do, and knows the full-width
// signs that they take in East Asian locales.
func needsApostrophe(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	visible, _ := utf8.DecodeRuneInString(strings.TrimSpace(cell))
	return strings.ContainsRune("'\t\n", first) || strings.ContainsRune("=+-@＝＋－＠", visible)
}
