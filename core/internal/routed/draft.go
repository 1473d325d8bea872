package routed

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// A Draft gathers one attempt's reads and writes into one commit, with one
// action per item. Whatever it has read must be unchanged when it commits.
// Neither it nor its View is safe for concurrent use.
type Draft struct {
	*View
	// Independent says that the writes need not apply together.
	Independent bool
	// Frees says that the draft serves to free space, though it deletes no record.
	Frees bool

	// cellOf indexes cells, once there are more than fewCells. Only add changes them.
	cells  []*Cell
	cellOf map[catalog.Item]*Cell
	// newVersions is the versions that this draft made.
	newVersions []string
	endings     []Ending
	// locked is the draft's own items that it holds, and turn the shared ones.
	locked, turn []catalog.Item
	retry        *retryState
	// ahead is the items that were read along with others, and that have no cell yet.
	ahead map[catalog.Item]*store.Entry
	// commitsBeforeRead tells which of the line's commits came after that read.
	commitsBeforeRead int64
	onCommit          []func()
}

// Draft starts a draft that learns nothing from earlier attempts and takes no locks.
func (v *View) Draft() *Draft { return &Draft{View: v, retry: &retryState{}} }

// A Cell is what a draft knows of an item.
type Cell struct {
	catalog.Item
	// WasRead is set if Before is the live entry that the store held, or nil for none.
	WasRead bool
	Before  *store.Entry
	// Written is set if the commit replaces the item with After, or deletes it for nil.
	Written bool
	After   *store.Entry
	// If is the commit's condition. Reading the item sets it. Otherwise it is the
	// caller's to set, and Commit tells of its failure with an *UnmetError.
	If store.Condition
}

// Known reports whether Current can tell what the item holds.
func (c *Cell) Known() bool { return c.WasRead || c.Written }

// Current returns the live entry as of the draft's writes so far, or nil.
func (c *Cell) Current(now int64) *store.Entry {
	switch {
	case !c.Written:
		return c.Before
	case c.After.Live(now):
		return c.After
	}
	return nil
}

// Write replaces the item with e, or deletes it for nil.
func (c *Cell) Write(e *store.Entry) {
	c.Written = true
	c.After = e
}

// Cells returns the cells in the order in which they were first asked for.
func (d *Draft) Cells() []*Cell { return d.cells }

// Cell returns an item's cell.
func (d *Draft) Cell(it catalog.Item) *Cell {
	c := d.find(it)
	if c == nil {
		c = &Cell{Item: it}
		d.add(c)
	}
	return c
}

// fewCells is how many cells are quicker to search than to index. Most drafts have one.
const fewCells = 8

func (d *Draft) find(it catalog.Item) *Cell {
	if d.cellOf != nil {
		return d.cellOf[it]
	}
	if i := slices.IndexFunc(d.cells, func(c *Cell) bool { return c.Item == it }); i >= 0 {
		return d.cells[i]
	}
	return nil
}

func (d *Draft) add(c *Cell) {
	d.cells = append(d.cells, c)
	if len(d.cells) <= fewCells {
		return
	}
	if d.cellOf == nil {
		d.cellOf = map[catalog.Item]*Cell{}
	}
	for _, unindexed := range d.cells[len(d.cellOf):] {
		d.cellOf[unindexed.Item] = unindexed
	}
}

// NewEntry returns an entry with a new version.
func (d *Draft) NewEntry(value string) *store.Entry {
	e := newEntry(value, d.Now)
	d.newVersions = append(d.newVersions, e.Version)
	return e
}

// Lock waits until no other draft of this process holds any of the items, and
// holds them until the attempt ends. It may be called once, before any read.
func (d *Draft) Lock(ctx context.Context, items []catalog.Item) (err error) {
	d.locked, err = d.Store.locks.lock(ctx, items)
	d.Now = d.Store.Now()
	return err
}

// Unlock lets the items go before the attempt ends.
func (d *Draft) Unlock() {
	d.Store.locks.unlock(d.locked)
	d.Store.locks.unlock(d.turn)
	d.locked = nil
	d.turn = nil
}

// OnCommit has a function called once the draft is known to have been committed.
func (d *Draft) OnCommit(f func()) { d.onCommit = append(d.onCommit, f) }

// Fetch reads distinct items into their cells. Unless it is asked for a
// snapshot, it makes do with what a failed commit has just shown of them.
func (d *Draft) Fetch(ctx context.Context, how store.Read, items ...catalog.Item) error {
	return d.FetchAhead(ctx, how, items, nil)
}

// FetchAhead is Fetch, and reads along some items that a later Fetch may ask for, such as a
// journal's head. Until then the commit does not depend on them. That spares a call to a shared
// engine. A snapshot leaves them out.
//
// So does the retry of a write with large values. By its commit, a steady writer of small
// ones would have changed those items every time, so it reads them as late as it can.
func (d *Draft) FetchAhead(ctx context.Context, how store.Read, items, ahead []catalog.Item) error {
	if len(ahead) > 0 && d.Store.Traits.Shared { // no other engine reads ahead, and the line has a lock
		d.commitsBeforeRead = d.Store.line.commitsSoFar()
	}
	if d.retry.hasLargeValues() {
		for _, it := range ahead {
			delete(d.retry.entries, it)
		}
		ahead = nil
	}
	if !how.Snapshot {
		items = d.assumeKnown(items)
	}
	if len(items) == 0 {
		return nil
	}
	if how.Snapshot || !d.Store.Traits.Shared || len(items)+len(ahead) > MaxRead {
		ahead = nil
	}
	entries, err := d.Read(ctx, how, slices.Concat(items, ahead)...)
	if err != nil {
		return err
	}
	for i, it := range items {
		d.Assume(it, entries[i])
	}
	if len(ahead) > 0 {
		d.ahead = map[catalog.Item]*store.Entry{}
	}
	for i, it := range ahead {
		d.ahead[it] = entries[len(items)+i]
	}
	return nil
}

// assumeKnown fills the cells of the items that were read ahead or that a failed commit has shown, and returns the others.
func (d *Draft) assumeKnown(items []catalog.Item) (unknown []catalog.Item) {
	for _, it := range items {
		e, known := d.ahead[it]
		if !known {
			e, known = d.retry.recall(it, d.Now)
		}
		if known {
			d.Assume(it, e)
		} else {
			unknown = append(unknown, it)
		}
	}
	return unknown
}

// Assume records the live entry that the store holds for an item, or nil.
func (d *Draft) Assume(it catalog.Item, e *store.Entry) *Cell {
	c := d.Cell(it)
	c.WasRead = true
	c.Before = e
	c.If = store.StillIs(e)
	return c
}

// Confirm returns ErrRetry unless all that the draft has read, perhaps at
// several times, holds at one instant. A refusal has no commit to check that.
func (d *Draft) Confirm(ctx context.Context) error {
	var items []catalog.Item
	for _, c := range d.cells {
		if c.WasRead {
			items = append(items, c.Item)
		}
	}
	entries, err := d.Read(ctx, store.Read{Snapshot: true, NoValues: true}, items...)
	if err != nil {
		return err
	}
	for i, e := range entries {
		if !d.Cell(items[i]).If.Holds(e, d.Now) {
			return ErrRetry
		}
	}
	return nil
}

// MaxJointBytes bounds the Bytes of independent writes that share a commit. DynamoDB
// charges double for a transaction, and a partition takes 1,000 KiB a second.
const MaxJointBytes = 256 << 10

// Bytes returns how many bytes of values an atomic commit of the draft would
// check or write, less those that the engine keeps apart. It is 0 if there is no such commit.
func (d *Draft) Bytes() (total int) {
	if !d.writesAny() || d.mayWaiveAtomicity() {
		return 0
	}
	for _, c := range d.cells {
		for _, e := range [...]*store.Entry{c.Before, c.After} {
			if e != nil {
				total += d.Store.Inline(e.Size) + len(e.Meta)
			}
		}
	}
	return total
}

func (d *Draft) writesAny() bool {
	return slices.ContainsFunc(d.cells, func(c *Cell) bool { return c.Written })
}
