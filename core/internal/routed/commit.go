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
	if len(d.endings) > 0 {
		return d.commitInTurn(ctx)
	}
	return d.conclude(d, d.send(ctx))
}

func (d *Draft) send(ctx context.Context) error {
	return d.commit(ctx, store.Commit{Writes: d.writes(), Loose: d.mayWaiveAtomicity(), Frees: d.frees()})
}

func (d *Draft) frees() bool { return d.Frees || d.onlyDeletesRecords() }

// conclude turns the engine's answer to the draft that was sent into d's. That is d, or has d's cells.
func (d *Draft) conclude(sent *Draft, err error) error {
	if partial, ok := errors.AsType[*store.PartialError](err); ok {
		return sent.partialError(partial)
	}
	if failure, ok := errors.AsType[*store.ConditionError](err); ok {
		return d.conditionError(sent, failure)
	}
	if err == nil {
		d.committed()
	}
	return err
}

func (d *Draft) committed() {
	for _, f := range d.onCommit {
		f()
	}
}

func (d *Draft) partialError(partial *store.PartialError) error {
	errs := map[catalog.Item]error{}
	for i, c := range d.cells {
		errs[c.Item] = partial.Errs[i]
	}
	return &PartialError{errs}
}

// conditionError tells a condition that the caller has set from one that a read has.
func (d *Draft) conditionError(sent *Draft, failure *store.ConditionError) error {
	found := map[*Cell]*store.Entry{}
	for i, e := range failure.Failed {
		if c := sent.cells[i]; !c.WasRead && slices.Contains(d.cells, c) {
			found[c] = e
		}
	}
	if len(found) > 0 {
		return &UnmetError{found}
	}
	d.retry.learn(sent, failure)
	return ErrRetry
}

// writes returns a write for each cell's home, in order, and then those for second homes.
// So the place of a failed condition is that of its cell.
func (d *Draft) writes() []store.Write {
	writes := make([]store.Write, len(d.cells))
	for i, c := range d.cells {
		writes[i] = d.writeOf(c)
	}
	for i, c := range d.cells {
		second, has := d.SecondHome(c.Item)
		if !has || writes[i].Action == store.Check {
			continue
		}
		w := writes[i]
		w.Address = second
		w.If = store.Condition{}
		if d.Step == catalog.DeleteOnly {
			w.Action = store.Delete
			w.Entry = nil
		}
		writes = append(writes, w)
	}
	return writes
}

// writeOf returns what the commit does at a cell's home.
func (d *Draft) writeOf(c *Cell) store.Write {
	w := store.Write{Address: d.Home(c.Item), If: c.If}
	// A commit that relies on an item's absence also removes what has expired there.
	// Otherwise a touch that left another process in time could land later, and revive it.
	clearsExpired := c.If.Kind == store.Absent && d.Store.Traits.Shared
	if c.Written || clearsExpired {
		w.Action = actionFor(c.After)
		w.Entry = c.After
		w.Kept = c.After != nil && !slices.Contains(d.newVersions, c.After.Version)
	}
	return w
}

// mayWaiveAtomicity reports whether the draft's writes can go as a plain batch, which is cheaper.
func (d *Draft) mayWaiveAtomicity() bool {
	needsAtomicity := func(c *Cell) bool { return !c.Written || c.If.Kind != store.Always || !d.HasOneHome(c.Item) }
	return d.Independent && !slices.ContainsFunc(d.cells, needsAtomicity)
}

func (d *Draft) onlyDeletesRecords() (deletes bool) {
	for _, c := range d.cells {
		if !c.Written || c.Space != keyspace.Records {
			continue
		}
		if c.After != nil {
			return false
		}
		deletes = true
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
		if err := v.checkLease(ctx); err != nil {
			return err
		}
		defer v.Store.warm.drop(c.Writes...)
	}
	c.Call = v.call
	c.Now = v.Store.Now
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
