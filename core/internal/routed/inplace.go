package routed

import (
	"context"
	"errors"
	"fmt"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// TryInPlace is for a draft whose whole work is to add to a live item's count or
// to set its expiry, with nothing to follow from that. Where the engine can, and the
// item has one home, that is done in one call with no read, and TryInPlace returns
// the new entry with its value. Otherwise it returns nil, and the draft goes on;
// if the engine refused, the item's cell holds what it found.
func (d *Draft) TryInPlace(ctx context.Context, it catalog.Item, u store.Update) (*store.Entry, error) {
	updater, ok := d.Store.engine.(store.Updater)
	if !ok || u.If.Kind == store.Absent || !d.HasOneHome(it) {
		return nil, nil
	}
	if _, known := d.retry.recall(it, d.Now); known {
		return nil, nil
	}
	u.Call = d.call
	u.Address = d.Home(it)
	u.Now = d.Store.Now
	u.If.Kind = store.Present
	defer d.Store.warm.drop(store.Write{Address: u.Address, Action: store.Put})
	e, err := updater.Update(ctx, u)
	if failure, ok := errors.AsType[*store.ConditionError](err); ok {
		d.assumeFound(it, failure.Failed[0])
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := d.Store.loadObject(ctx, e); err != nil { // "nothing was written" would be false
		return nil, fmt.Errorf("%w: %s", store.ErrOutcomeUnknown, err.Error())
	}
	return e, nil
}

// assumeFound records the entry, or nil, that a refused update has met. One that
// has expired during the call may or may not have been live then, and is left unknown.
func (d *Draft) assumeFound(it catalog.Item, found *store.Entry) {
	asked := d.Now
	d.Now = d.Store.Now()
	switch {
	case found.Live(d.Now):
		d.Assume(it, found)
	case !found.Live(asked):
		d.Assume(it, nil)
	}
}
