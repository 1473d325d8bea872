package op

import (
	"cmp"
	"time"
)

var listOps = []Op{&List{}}

// List returns entries in byte order of their keys. Its reply is a *Page.
//
// A listing is not a snapshot: it shows, once and in order, every key that
// exists throughout it.
type List struct {
	// Prefix selects the keys that start with it. Start and End narrow that range.
	Prefix string `op:"prefix,bytes,notnull"`
	// Start is the lowest key of the range, and is included, in either direction.
	Start string `op:"start,bytes"`
	// End is the first key above the range, and is not included, in either direction.
	End string `op:"end,bytes"`
	// Reverse lists in descending order.
	Reverse bool `op:"reverse"`
	// Limit is the most entries on a page, 100 by default.
	Limit int `op:"limit,notempty"`
	// Cursor is the previous page's.
	Cursor string `op:"cursor"`
	// Values asks for the entries' values.
	Values bool `op:"values"`
	// Delimiter, if set, groups the keys that hold it after the prefix into folders. A folder is named up to and
	// including the delimiter, and appears once among the prefixes. Its keys are skipped without being read.
	Delimiter string `op:"delimiter,bytes"`
	// URLs, with Values, gives each value above 4 MiB as a url. Without it, such a value gets large_value.
	URLs bool `op:"urls"`
	// MaxAge allows an answer that old, as on a Get.
	MaxAge time.Duration
}

// Kind implements Op.
func (*List) Kind() string { return "list" }

// Validate implements Op.
func (o *List) Validate() error {
	return cmp.Or(validateRange(o.Prefix, o.Start, o.End, o.Delimiter), validateLimit(o.Limit))
}

func validateRange(prefix, start, end, delimiter string) error {
	return cmp.Or(
		within(`"prefix"`, len(prefix), MaxKey),
		within(`"start"`, len(start), MaxKey+1),
		within(`"end"`, len(end), MaxKey+1),
		within(`"delimiter"`, len(delimiter), MaxKey),
	)
}

func (*List) describe() description {
	return description{reply: Page{}, access: AccessRead, largeReply: true}
}

func validateLimit(limit int) error {
	switch {
	case limit < 0:
		return Errorf(ErrInvalid, `"limit" must be from 1 to %d`, MaxPage)
	case limit > MaxPage:
		return Errorf(ErrTooLarge, `"limit" is %d, and a page holds at most %d entries`, limit, MaxPage)
	}
	return nil
}

// A Page is part of a listing. It may be short, or even empty, before the end.
type Page struct {
	Entries []Entry `json:"entries" jsonschema:"maxItems=1000"`
	// Cursor asks for the next page. The last page has none.
	Cursor string `json:"cursor,omitempty"`
	// Prefixes is the folders of a listing with a delimiter. Each counts as one toward the limit. If one is not UTF-8,
	// JSON has the whole list in base64.
	Prefixes []string `json:"prefixes,omitzero" op:",bytes"`
	// Age is how old the answer to a List with MaxAge is.
	Age time.Duration `json:"-"`
}

// MarshalJSON implements json.Marshaler.
func (p Page) MarshalJSON() ([]byte, error) { return marshalReply(&p) }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Page) UnmarshalJSON(data []byte) error { return unmarshalReply(data, p) }
