package journal

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// EntryAt returns a key's entry, with its value unless that is large, as it was just after a revision, or nil if it had none or that
// has expired. It is the entry before the key's next change, or the record if there has been none.
func (r *Reader) EntryAt(ctx context.Context, v *routed.View, key string, revision int64) (*store.Entry, error) {
	if err := r.Check(revision); err != nil {
		return nil, err
	}
	// Only a snapshot shows the record as of its head. Plain reads can see either without the other.
	found, err := v.Read(ctx, store.Read{Snapshot: true, NoValues: true}, catalog.Record(key), headItem(r.Journal))
	if err != nil {
		return nil, err
	}
	record := found[0]
	latest, err := newReader(r.Journal, found[1])
	if err != nil {
		return nil, err
	}
	later, _, err := latest.keyRows(ctx, v, key, Span{After: revision, UpTo: latest.Head.Revision}, 1)
	if err != nil {
		return nil, err
	}
	if err := latest.Confirm(ctx, v, revision); err != nil {
		return nil, err
	}
	switch {
	case len(later) > 0:
		return later[0].LiveEntry(ctx, v)
	case record == nil:
		return nil, nil
	}
	return v.WithSmallValue(ctx, catalog.Record(key), record)
}

// LiveEntry returns the row's entry, with its value unless that is large, or nil if it has none or that has expired.
func (r *Row) LiveEntry(ctx context.Context, v *routed.View) (*store.Entry, error) {
	e := r.Entry()
	if !e.Live(v.Now) {
		return nil, nil
	}
	if r.Erased {
		return nil, valueGone()
	}
	whole, err := v.WithSmallValue(ctx, r.item, r.stored)
	if errors.Is(err, routed.ErrRetry) {
		return nil, r.explainRetry(ctx, v)
	}
	if err != nil {
		return nil, err
	}
	e.Value = whole.Value
	return e, nil
}

// explainRetry tells why a row's value could not be read. Either the lease ran out, and another
// attempt will do, or the row has changed, which only erasing and trimming do.
func (r *Row) explainRetry(ctx context.Context, v *routed.View) error {
	found, err := v.Read(ctx, withoutValues, r.item)
	if err != nil {
		return err
	}
	if found[0] != nil && found[0].Version == r.stored.Version {
		return routed.ErrRetry
	}
	return valueGone()
}

func valueGone() error {
	return op.Errorf(op.ErrGone, "the value that the key had then has been erased or trimmed")
}
