package routed

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// These are maintenance's commits, which name a home themselves.

// Mirror sets the items' new homes to the sources, or to nothing for nil, if that
// is still what their old homes hold, and else returns ErrRetry. A large value's object is shared.
func (v *View) Mirror(ctx context.Context, items []catalog.Item, sources []*store.Entry) error {
	c := store.Commit{Frees: true} // until a source turns out to be there
	for i, it := range items {
		c.Writes = append(c.Writes,
			store.Write{Address: it.On(v.From), If: store.StillIs(sources[i])},
			store.Write{Address: it.On(v.To), Action: actionFor(sources[i]), Entry: sources[i], Kept: true})
		if sources[i] != nil {
			c.Frees = false
		}
	}
	err := v.commit(ctx, c)
	if _, changed := errors.AsType[*store.ConditionError](err); changed {
		return ErrRetry
	}
	return err
}

// Sweep deletes up to 100 entries from a shard, which nobody reads or writes there any more.
func (v *View) Sweep(ctx context.Context, shard store.Shard, entries []*store.Entry) error {
	c := store.Commit{Loose: true}
	for _, e := range entries {
		c.Writes = append(c.Writes, store.Write{Address: store.Address{Shard: shard, Key: e.Key}, Action: store.Delete})
	}
	err := v.commit(ctx, c)
	if partial, ok := errors.AsType[*store.PartialError](err); ok {
		return errors.Join(partial.Errs...)
	}
	return err
}
