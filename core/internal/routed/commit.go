package routed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// An UnmetError means that a commit changed nothing, because a condition failed that the
// caller had set in Cell.If, such as a user's "if". Trying again would not help, unlike after ErrRetry.
type UnmetError struct {
	// Found holds the entry that each of those cells turned out to have, or nil.
	Found map[*Cell]*store.Entry
}

func (*UnmetError) Error() string { return "a condition failed" }

// A PartialError is the failure of some writes of an independent draft.
type PartialError struct {
	// Errs holds the error of each item that is not known to have been written.
	Errs map[catalog.Item]error
}

func (*PartialError) Error() string { return "some writes failed" }

// Commit sends the draft, if it writes. Beside an engine's errors it returns an
// *UnmetError, a *PartialError, or ErrRetry if only something that was read has changed.
func (d *Draft) Commit(ctx context.Context) error {
	if !d.writesAny() {
		return nil
	}
	if err := d.upload(ctx); err != nil {
		return err
	}
	err := d.commit(ctx, store.Commit{Writes: d.writes(), Loose: d.mayBeLoose(), Frees: d.Frees || d.onlyDeletesRecords()})
	if err == nil {
		for _, f := range d.onCommit {
			f()
		}
		return nil
	}
	if partial, ok := errors.AsType[*store.PartialError](err); ok {
		errs := map[catalog.Item]error{}
		for i, c := range d.cells {
			errs[c.Item] = partial.Errs[i]
		}
		return &PartialError{errs}
	}
	failure, ok := errors.AsType[*store.ConditionError](err)
	if !ok {
		return err
	}
	found := map[*Cell]*store.Entry{}
	for i, e := range failure.Failed {
		if !d.cells[i].WasRead {
			found[d.cells[i]] = e
		}
	}
	if len(found) > 0 {
		return &UnmetError{found}
	}
	d.carried.learn(d, failure)
	return ErrRetry
}

// writes returns a write for each cell's home, in order, and then those for second homes.
func (d *Draft) writes() []store.Write {
	writes := make([]store.Write, len(d.cells))
	for i, c := range d.cells {
		w := store.Write{Address: d.Home(c.Item), If: c.If}
		// A commit that relies on an item's absence also removes what has expired there.
		// Otherwise a touch that left another process in time could land later, and revive it.
		if c.Written || c.If.Kind == store.Absent && d.Store.Traits.Shared {
			w.Action, w.Entry = actionFor(c.After), c.After
			w.Kept = c.After != nil && !slices.Contains(d.minted, c.After.Version)
		}
		writes[i] = w
	}
	for i, c := range d.cells {
		if second, has := d.SecondHome(c.Item); has && writes[i].Action != store.Check {
			w := writes[i]
			if w.Address, w.If = second, (store.Condition{}); d.Step == catalog.DeleteOnly {
				w.Action, w.Entry = store.Delete, nil
			}
			writes = append(writes, w)
		}
	}
	return writes
}

// mayBeLoose reports whether the draft can waive atomicity, which is cheaper.
func (d *Draft) mayBeLoose() bool {
	return d.Independent && !slices.ContainsFunc(d.cells, func(c *Cell) bool {
		return !c.Written || c.If.Kind != store.Always || !d.HasOneHome(c.Item)
	})
}

func (d *Draft) onlyDeletesRecords() (deletes bool) {
	for _, c := range d.cells {
		if c.Written && c.Space == keyspace.Records {
			if deletes = c.After == nil; !deletes {
				break
			}
		}
	}
	return deletes
}

func actionFor(e *store.Entry) store.Action {
	if e == nil {
		return store.Delete
	}
	return store.Put
}

// commit is the one way to the engine for a commit that goes by a layout.
func (v *View) commit(ctx context.Context, c store.Commit) error {
	for _, w := range c.Writes {
		if w.Action == store.Put && w.Entry.Object.Name == "" && !HasValue(w.Entry) {
			return fmt.Errorf("an entry in %s was about to be written without its value", w.Space)
		}
	}
	if v.Store.Traits.Shared {
		if err := v.gate(ctx); err != nil {
			return err
		}
		defer v.Store.warm.drop(c.Writes...)
	}
	c.Call, c.Now = v.call, v.Store.Now
	return v.Store.explainFull(v.Store.engine.Commit(ctx, c))
}

// explainFull tells of receipts where they take much of a full store, since no listing shows them.
func (s *Store) explainFull(err error) error {
	const largePart = 0.2
	if measurer, ok := s.engine.(store.Measurer); ok && errors.Is(err, store.ErrFull) {
		if share := measurer.Share(keyspace.Receipts); share >= largePart {
			return fmt.Errorf(`%w; about %.0f%% of it is receipts of idempotency keys, which purge with "receipts":true forgets`, err, 100*share)
		}
	}
	return err
}
