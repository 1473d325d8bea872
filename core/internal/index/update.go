package index

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// An edit removes one entry of a record from an index, or writes one.
type edit struct {
	index  *catalog.Index
	record *routed.Cell
	key    string
	// entry is nil to remove.
	entry *store.Entry
	// held is set if the record had this entry before.
	held bool
}

func (e edit) item() catalog.Item { return itemIn(e.index, e.key) }

// A Refusal is a record that an index cannot take.
type Refusal struct {
	Key string
	// Err is for the writer. It names no other key, which might lie outside their prefix.
	Err error
	// holder is the key that has the same value in a unique index, if that is the cause.
	holder string
}

func (r *Refusal) Error() string { return r.Err.Error() }

// RefusedKey returns Key.
func (r *Refusal) RefusedKey() string { return r.Key }

// Unwrap returns Err.
func (r *Refusal) Unwrap() error { return r.Err }

// heldBy is the cause of a duplicate. Its text leaves the key out, as logs must.
type heldBy string

func (heldBy) Error() string { return "the value is claimed" }

// Holder returns the key that has the unique value for which a write was refused. refusal may be nil.
func Holder(refusal *op.Error) (key string, ok bool) {
	if refusal == nil {
		return "", false
	}
	holder, ok := refusal.Cause.(heldBy)
	return string(holder), ok
}

// update adds to a draft what its written records change in the indexes, or
// returns a *Refusal. It judges their net effect, so a duplicate midway is none.
// Of two records that take one unique value, the later in the list is refused.
// Each record's old entry must have been read.
func update(ctx context.Context, d *routed.Draft, records []*routed.Cell) error {
	var edits []edit
	for _, c := range records {
		if indexes := d.IndexesOf(c.Key); len(indexes) > 0 {
			more, err := editsOf(ctx, d, c, indexes)
			if err != nil {
				return err
			}
			edits = append(edits, more...)
		}
	}
	return apply(ctx, d, edits)
}

// editsOf returns the removal of a written record's old entries, and the addition of its new ones.
func editsOf(ctx context.Context, d *routed.Draft, c *routed.Cell, indexes []*catalog.Index) (edits []edit, err error) {
	// If the old value is lost, its entries cannot be found, and the key must be
	// replaceable even so. Readers know such leftovers by their version.
	before, err := keysOfEntry(ctx, d.View, indexes, c.Key, c.Before)
	if err != nil && !routed.IsLost(err) {
		return nil, err
	}
	current := c.Current(d.Now)
	keepsValue := current != nil && c.Before != nil && current.Version == c.Before.Version
	after := before
	if !keepsValue {
		after, err = keysOfEntry(ctx, d.View, indexes, c.Key, current)
	}
	if err != nil { // a value that is kept must not be a lost one
		return nil, err
	}
	for i, x := range indexes {
		for _, key := range before[i].keys {
			edits = append(edits, edit{index: x, record: c, key: key})
		}
		if x.Step == catalog.DeleteOnly {
			continue
		}
		if after[i].err != nil && !x.IsBeingRemoved() {
			return nil, &Refusal{Key: c.Key, Err: after[i].err}
		}
		for _, key := range after[i].keys {
			held := slices.Contains(before[i].keys, key)
			edits = append(edits, edit{index: x, record: c, key: key, entry: entryOf(x, c.Key, current), held: held})
		}
	}
	return edits, nil
}

// keysOfEntry is keysOf for an entry, or nil, whose value may have to be loaded.
// With an error it still returns an element for each index, which has no keys.
func keysOfEntry(ctx context.Context, v *routed.View, indexes []*catalog.Index, key string, e *store.Entry) ([]entryKeys, error) {
	none := make([]entryKeys, len(indexes))
	if e == nil {
		return none, nil
	}
	if e.IsLarge() { // leaving it out would let it break a unique index unseen
		refusal := entryKeys{err: op.Errorf(op.ErrTooLarge, "the value is above 4 MiB, which an index cannot take")}
		return slices.Repeat([]entryKeys{refusal}, len(indexes)), nil
	}
	whole, err := v.WithValue(ctx, catalog.Record(key), e)
	if err != nil {
		return none, err
	}
	return keysOf(indexes, key, whole.Value), nil
}

// apply adds edits to the draft. All removals come before any addition, so that a
// transaction can swap two unique values, and a record that keeps its value claims it first.
func apply(ctx context.Context, d *routed.Draft, edits []edit) error {
	var claims []catalog.Item
	var removals, kept, added []edit
	for _, e := range edits {
		if e.index.Unique && !slices.Contains(claims, e.item()) {
			claims = append(claims, e.item())
		}
		switch {
		case e.entry == nil:
			removals = append(removals, e)
		case e.held:
			kept = append(kept, e)
		default:
			added = append(added, e)
		}
	}
	if err := d.Fetch(ctx, store.Read{NoValues: true}, claims...); err != nil {
		return err
	}
	for _, e := range removals {
		remove(d, e)
	}
	for _, e := range slices.Concat(kept, added) {
		if err := add(ctx, d, e); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes an entry. Only its own record may free a claim.
func remove(d *routed.Draft, e edit) {
	c := d.Cell(e.item())
	ownsClaim := c.Before != nil && c.Before.Note == e.record.Key
	if !e.index.Unique || ownsClaim {
		c.Write(nil)
	}
}

// add writes an entry, unless another record holds that claim.
func add(ctx context.Context, d *routed.Draft, e edit) error {
	c := d.Cell(e.item())
	claim := c.Current(d.Now)
	if claim == nil || claim.Note == e.record.Key {
		c.Write(e.entry)
		return nil
	}
	if e.index.IsBeingRemoved() { // it promises nothing any more
		return nil
	}
	if c.Written { // an earlier record of this draft has taken it
		return refuseDuplicate(ctx, d, e, claim)
	}
	held, err := isHeld(ctx, d.View, c.Item, claim)
	if err != nil {
		return err
	}
	if held {
		return refuseDuplicate(ctx, d, e, claim)
	}
	c.Write(e.entry)
	return nil
}

// isHeld reports whether a stored claim has its record's version. If not, the record has left it behind.
func isHeld(ctx context.Context, v *routed.View, it catalog.Item, claim *store.Entry) (bool, error) {
	holds := func(record *store.Entry) bool { return record != nil && record.Version == claim.Version }
	found, err := v.Read(ctx, store.Read{NoValues: true}, catalog.Record(claim.Note))
	if err != nil {
		return false, err
	}
	if holds(found[0]) {
		return true, nil
	}
	// The commit that made the claim may not have reached the record yet. Only a snapshot can tell.
	found, err = v.Read(ctx, store.Read{NoValues: true, Snapshot: true}, catalog.Record(claim.Note), it)
	return err == nil && holds(found[0]), err
}

// refuseDuplicate returns a *Refusal, or routed.ErrRetry if what the draft has read no longer holds.
func refuseDuplicate(ctx context.Context, d *routed.Draft, e edit, claim *store.Entry) error {
	if err := d.Confirm(ctx); err != nil {
		return err
	}
	duplicate := op.Errorf(op.ErrDuplicate, "another key has the same value in the unique index %q", e.index.Name)
	duplicate.Index = e.index.Name
	duplicate.Cause = heldBy(claim.Note)
	return &Refusal{Key: e.record.Key, Err: duplicate, holder: claim.Note}
}
