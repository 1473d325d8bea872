package index

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

// A BuildError is stored data that an index cannot hold. Its text names the keys, for an admin.
type BuildError struct{ Reason string }

func (e *BuildError) Error() string { return e.Reason }

// Backfill writes live records' entries in an index, in one commit. It returns
// routed.ErrRetry if one of them has changed, and may return a *BuildError.
func Backfill(ctx context.Context, v *routed.View, x *catalog.Index, records []*store.Entry) error {
	d := v.Draft()
	var edits []edit
	for _, e := range records {
		more, err := backfillEdits(ctx, d, x, e)
		if err != nil {
			return err
		}
		edits = append(edits, more...)
	}
	err := apply(ctx, d, edits)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return &BuildError{fmt.Sprintf("keys %q and %q have the same %s; change or delete one, and create the index again",
			refusal.holder, refusal.Key, strings.Join(x.Paths(), " and "))}
	}
	if err != nil {
		return err
	}
	return d.Commit(ctx)
}

// backfillEdits returns the additions of a record's entries. If it has any, the draft comes to depend on the record.
func backfillEdits(ctx context.Context, d *routed.Draft, x *catalog.Index, e *store.Entry) (edits []edit, err error) {
	all, err := keysOfEntry(ctx, d.View, []*catalog.Index{x}, e.Key, e)
	found := all[0]
	switch {
	case routed.IsLost(err):
		found.err = errors.New("the value's object is missing from the bucket; put or delete the key, and create the index again")
	case err != nil:
		return nil, err
	case found.keys == nil && found.err == nil:
		return nil, nil
	}
	record := d.Assume(catalog.Record(e.Key), e)
	if found.err != nil {
		if err := d.Confirm(ctx); err != nil { // the record may have been mended since the scan
			return nil, err
		}
		return nil, &BuildError{fmt.Sprintf("in key %q, %v", e.Key, found.err)}
	}
	for _, key := range found.keys {
		edits = append(edits, edit{index: x, record: record, key: key, entry: entryOf(x, e.Key, e)})
	}
	return edits, nil
}
