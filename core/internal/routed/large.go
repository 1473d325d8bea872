package routed

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// DownloadLife is how long the signed URL in a reply works.
const DownloadLife = 5 * time.Minute

// A Detail is how much of its value an entry in a reply has.
type Detail int

const (
	// WithValue refuses a large value, so that no program takes it for an empty one.
	WithValue Detail = iota
	// WithValueOrURL gives a large value a signed URL.
	WithValueOrURL
	WithoutValue
)

// DetailOf returns the detail for a request's "values" and "urls".
func DetailOf(values, urls bool) Detail {
	switch {
	case !values:
		return WithoutValue
	case urls:
		return WithValueOrURL
	}
	return WithValue
}

// Loads returns how many bytes of an entry's value a reply with this detail holds.
func (d Detail) Loads(e *store.Entry) int {
	if d == WithoutValue || e.IsLarge() {
		return 0
	}
	return e.Size
}

// LargeValue returns the refusal of a request that would have to hold a large value.
func LargeValue() error {
	return op.Errorf(op.ErrLargeValue, `the value is above 4 MiB, so it can only be read or replaced whole; `+
		`read it with "urls":true, or GET /KEY?raw&redirect, or a newer client, and touch it with "values":false`)
}

// Streamer returns the engine's objects, if it can hold large values.
func (s *Store) Streamer() (store.Streamer, bool) {
	streamer, ok := s.engine.(store.Streamer)
	return streamer, ok
}

// WithSmallValue is WithValue, but returns a large entry as it is.
func (v *View) WithSmallValue(ctx context.Context, it catalog.Item, e *store.Entry) (*store.Entry, error) {
	if e.IsLarge() {
		return e, nil
	}
	return v.WithValue(ctx, it, e)
}

// Show is Reply, with some detail. If that includes a value that is not large, e must have it.
func (s *Store) Show(ctx context.Context, key string, e *store.Entry, detail Detail) (op.Entry, error) {
	shown := Reply(key, e)
	if detail != WithoutValue && !e.IsLarge() {
		return shown, nil
	}
	shown.Value = ""
	shown.ValueOmitted = true
	if detail == WithoutValue {
		return shown, nil
	}
	streamer, ok := s.Streamer()
	if detail == WithValue || !ok {
		return op.Entry{}, LargeValue()
	}
	permit := store.Permit{Object: e.Object, Size: int64(e.Size), Type: e.Type, Lifetime: DownloadLife}
	signed, err := streamer.Storage().Sign(ctx, permit)
	shown.URL = signed.URL
	return shown, err
}

// UseFormat shuts out the releases that do not know a format, before the first entry that needs it.
func (s *Store) UseFormat(ctx context.Context, format int) error {
	l, err := s.Layout(ctx)
	if err != nil || l.Format >= format {
		return err
	}
	return NotTheCallers(s.EditCatalog(ctx, func(c *catalog.Catalog) error {
		c.RaiseFormat(format)
		return nil
	}))
}
