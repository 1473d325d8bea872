package write

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A unit is members that share one commit. Its methods are the stages of every write: read what
// the members must see, apply each to the draft, and add what follows from the result.
// A transaction and a batch's group differ in what they do with a refusal.
type unit struct {
	store     *routed.Store
	followers Followers
	sender    Sender
	members   []Member
	budget    *reply.Budget
	// spent is what the results of the current attempt have taken from the budget.
	spent int
}

func (r Runner) newUnit(sender Sender, members []Member, budget *reply.Budget) unit {
	return unit{store: r.Store, followers: r.Followers, sender: sender, members: members, budget: budget}
}

// refund gives back what results took that will not be in the reply.
func (u *unit) refund() {
	u.budget.Give(u.spent)
	u.spent = 0
}

func (u *unit) writes() bool {
	return slices.ContainsFunc(u.members, func(m Member) bool { return m.Writes })
}

// onlyFrees reports whether all that the members write frees space.
func (u *unit) onlyFrees() bool {
	frees := func(m Member) bool { return m.Frees }
	takesSpace := func(m Member) bool { return m.Writes && !m.Frees }
	return slices.ContainsFunc(u.members, frees) && !slices.ContainsFunc(u.members, takesSpace)
}

// writtenKeys returns each key that a member writes, once.
func (u *unit) writtenKeys() (keys []string) {
	for _, m := range u.members {
		if m.Writes {
			keys = append(keys, m.Key)
		}
	}
	return distinct(keys)
}

// weight returns what the unit counts toward op.MaxTxn, less its receipts.
func (u *unit) weight(l *catalog.Layout) int {
	items := make([]catalog.Item, 0, len(u.members))
	for _, m := range u.members {
		items = append(items, m.record())
		items = append(items, m.Items...)
	}
	return len(distinct(items)) + u.followers.weight(l, u.writtenKeys())
}

// itemsToRead returns every item on which an answer could depend. needed is false
// if the commit's own conditions can do all the work, so that nothing has to be read.
func (u *unit) itemsToRead(l *catalog.Layout) (items []catalog.Item, needed bool) {
	needed = !u.writes() // there will be no commit
	for place, m := range u.members {
		mustRead := m.needsRead() || u.isFollowed(l, m) || u.judgesConditionItself(place)
		if mustRead {
			needed = true
		}
		if mustRead || m.isConditional() {
			items = append(items, m.record())
			items = append(items, m.Items...)
		}
	}
	return distinct(items), needed
}

// isFollowed reports whether the member writes a key that a follower covers.
func (u *unit) isFollowed(l *catalog.Layout, m Member) bool {
	return m.Writes && u.followers.cover(l, m.Key)
}

// judgesConditionItself reports whether a member's condition cannot be left to the commit,
// which takes one condition per key, and judges it before any write.
func (u *unit) judgesConditionItself(place int) bool {
	m := u.members[place]
	return m.isConditional() && slices.ContainsFunc(u.members[:place], func(earlier Member) bool {
		return earlier.Key == m.Key && (earlier.Writes || earlier.isConditional())
	})
}

// read fetches items into the draft. A unit that writes first locks them against this
// process's other writes, and reads the followers' shared items in the same call.
func (u *unit) read(ctx context.Context, d *routed.Draft, how store.Read, items []catalog.Item) error {
	if !u.writes() || len(items) == 0 {
		return d.Fetch(ctx, how, items...)
	}
	shared := u.followers.sharedItems(d.Layout, u.writtenKeys()...)
	if err := d.Lock(ctx, items); err != nil {
		return err
	}
	if slices.ContainsFunc(u.members, func(m Member) bool { return m.ReadsShared }) {
		if err := d.TakeTurn(ctx, shared); err != nil {
			return err
		}
	}
	return d.FetchAhead(ctx, how, items, shared)
}

// apply runs a member on its key's cell. If the cell has not been read, it leaves the condition to the commit.
func (u *unit) apply(ctx context.Context, d *routed.Draft, m Member) (*op.Result, error) {
	c := d.Cell(m.record())
	t := &Target{Cell: c, Draft: d, Live: c.Current(d.Now), sender: &u.sender}
	switch {
	case c.Known() && !m.condition().Holds(t.Live, d.Now):
		return nil, withCurrent(ctx, d, c, c.Before, m.conditionFailed())
	case !c.Known() && m.isConditional():
		c.If = m.condition()
	}
	result, entry, err := t.applyWithinSize(ctx, m)
	if refusal, ok := errors.AsType[*op.Error](err); ok && refusal.Code.Status() == http.StatusConflict {
		return nil, withCurrent(ctx, d, c, c.Before, refusal)
	}
	if entry == nil || u.sender.InMessage { // nobody reads a message's reply, so its size must refuse nothing
		return result, err
	}
	result.Entry, err = u.show(ctx, d, c.Item, entry, m.Detail)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// show returns an entry as a result shows it, and takes its size from the budget.
func (u *unit) show(ctx context.Context, d *routed.Draft, it catalog.Item, e *store.Entry, detail routed.Detail) (op.Entry, error) {
	// The value's own length is taken first, so that no more is loaded than a reply can hold.
	loaded := detail.Loads(e)
	if err := u.budget.Take(loaded); err != nil {
		return op.Entry{}, err
	}
	var shown op.Entry
	var err error
	if loaded > 0 {
		e, err = d.WithValue(ctx, it, e)
	}
	if err == nil {
		shown, err = d.Store.Show(ctx, it.Key, e, detail)
	}
	if err != nil {
		u.budget.Give(loaded)
		return op.Entry{}, err
	}
	size := u.budget.ResultSize(&shown)
	if err := u.budget.Take(size - loaded); err != nil {
		u.budget.Give(loaded)
		return op.Entry{}, err
	}
	u.spent += size
	return shown, nil
}

// withCurrent adds to a refusal what the store holds for the key, which is never
// what earlier members of a txn would have written.
func withCurrent(ctx context.Context, d *routed.Draft, c *routed.Cell, stored *store.Entry, refusal *op.Error) (err error) {
	if stored == nil {
		return refusal
	}
	if stored.Size <= op.MaxBriefValue {
		stored, err = d.WithValue(ctx, c.Item, stored)
		if err != nil {
			return err
		}
	}
	return refusal.WithCurrent(routed.Reply(c.Key, stored))
}

// follow adds to the draft what follows from its written records. It may return a KeyRefusal.
func (u *unit) follow(ctx context.Context, d *routed.Draft) error {
	var records []*routed.Cell
	for _, m := range slices.Backward(u.members) {
		if u.isFollowed(d.Layout, m) && d.Cell(m.record()).Written {
			records = append(records, d.Cell(m.record()))
		}
	}
	if len(records) == 0 {
		return nil
	}
	records = distinct(records)
	slices.Reverse(records) // into the order of their last writers
	for _, f := range u.followers {
		if err := f.Follow(ctx, d, records, u.sender.Author); err != nil {
			return err
		}
	}
	return nil
}

// distinct removes the repeats from a list, in place.
func distinct[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(e T) bool {
		isRepeat := seen[e]
		seen[e] = true
		return isRepeat
	})
}
