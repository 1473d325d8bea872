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
	if _, known := d.carried.recall(it, d.Now); known {
		return nil, nil
	}
	u.Call, u.Address, u.Now, u.If.Kind = d.call, d.Home(it), d.Store.Now, store.Present
	defer d.Store.warm.drop(store.Write{Address: u.Address, Action: store.Put})
	e, err := updater.Update(ctx, u)
	if failure, ok := errors.AsType[*store.ConditionError](err); ok {
		// An entry that has expired during the call has to be read again.
		asked, found := d.Now, failure.Failed[0]
		if d.Now = d.Store.Now(); found.Live(d.Now) {
			d.Assume(it, found)
		} else if !found.Live(asked) {
			d.Assume(it, nil)
		}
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
