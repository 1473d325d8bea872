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
		found, err := keysOfEntry(ctx, v, []*catalog.Index{x}, e.Key, e)
		if routed.IsLost(err) {
			found[0].err = errors.New("the value's object is missing from the bucket; put or delete the key, and create the index again")
		} else if err != nil {
			return err
		}
		if found[0].keys == nil && found[0].err == nil {
			continue
		}
		c := d.Assume(catalog.Record(e.Key), e)
		if found[0].err != nil {
			if err := d.Confirm(ctx); err != nil {
				return err
			}
			return &BuildError{fmt.Sprintf("in key %q, %v", e.Key, found[0].err)}
		}
		for _, key := range found[0].keys {
			edits = append(edits, edit{index: x, record: c, key: key, entry: entryOf(x, e.Key, e)})
		}
	}
	err := apply(ctx, d, edits)
	if r, ok := errors.AsType[*Refusal](err); ok {
		return &BuildError{fmt.Sprintf("keys %q and %q have the same %s; change or delete one, and create the index again", r.holder, r.Key, strings.Join(x.Paths(), " and "))}
	} else if err != nil {
		return err
	}
	return d.Commit(ctx)
}
