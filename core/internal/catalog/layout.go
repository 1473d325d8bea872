package catalog

import (
	"cmp"
	"slices"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/ring"
	"github.com/ringkv/ringkv/store"
)

// An Item is a key in a key space, wherever the ring puts it.
type Item struct{ Space, Key string }

// Record returns the item of a user's key.
func Record(key string) Item { return Item{keyspace.Records, key} }

// On returns the item's address on a ring.
func (it Item) On(r *ring.Ring) store.Address {
	return store.Address{Shard: store.Shard{Space: it.Space, Node: r.Owner(it.Key)}, Key: it.Key}
}

// StandardSpaces returns the key spaces on the ring, less those of indexes.
func StandardSpaces() []string {
	return []string{keyspace.Records, keyspace.Tokens, keyspace.Receipts, keyspace.Access, keyspace.Uploads}
}

// SpacesToMove returns the key spaces that a change of nodes moves, in rounds. A checkpoint counts
// the tasks of all rounds in order. So the spaces that came with format 3 have a round of their own,
// after those of a move that an earlier release may have begun.
func (l *Layout) SpacesToMove() (rounds [][]string) {
	first := []string{keyspace.Records, keyspace.Tokens, keyspace.Receipts}
	for _, x := range l.Indexes {
		if x.Step != NoStep {
			first = append(first, x.Space())
		}
	}
	if l.Format < Format3 {
		return [][]string{first}
	}
	return [][]string{first, {keyspace.Access, keyspace.Uploads}}
}

// A Layout says where items live, by one state of the catalog. It is immutable.
type Layout struct {
	*Catalog
	// Ring is the one that reads and conditions use. From is that of Nodes, and
	// To that of NextNodes, during a change.
	Ring, From, To *ring.Ring
	// second is the one of From and To that is not Ring, for as long as it is written too.
	second *ring.Ring
	// indexes is those that writes must keep up.
	indexes []*Index
}

// NewLayout takes over the rings of the previous layout, if any, where it can.
// shared tells whether other processes use the store.
func NewLayout(c *Catalog, shared bool, previous *Layout) (*Layout, error) {
	l := &Layout{Catalog: c}
	var fromErr, toErr error
	l.From, fromErr = previous.ringOf(c.Nodes)
	if c.Step != NoStep {
		l.To, toErr = previous.ringOf(c.NextNodes)
	}
	if err := cmp.Or(fromErr, toErr); err != nil || c.LeaseMS <= 0 {
		return nil, &op.Error{Code: op.ErrInternal, Message: "the store's catalog lacks its nodes or its lease", Cause: err}
	}
	switch c.Step {
	case Read:
		l.Ring = l.To
		l.second = l.From
	case NewOnly, Sweep:
		l.Ring = l.To
	default:
		l.Ring = l.From
		l.second = l.To
	}
	for i := range c.Indexes {
		x := &c.Indexes[i]
		isWritten := x.Step != NoStep && x.Step != Sweep
		// With one process, nobody still relies on an index that is being removed.
		if isWritten && (shared || !x.IsBeingRemoved()) {
			l.indexes = append(l.indexes, x)
		}
	}
	return l, nil
}

// ringOf returns the ring of these nodes: the one that l, which may be nil, has for them, or else a new one.
func (l *Layout) ringOf(nodes []string) (*ring.Ring, error) {
	switch {
	case l != nil && slices.Equal(l.Nodes, nodes):
		return l.From, nil
	case l != nil && l.To != nil && slices.Equal(l.NextNodes, nodes):
		return l.To, nil
	}
	return ring.New(nodes)
}

// Home returns the address that reads and conditions use.
func (l *Layout) Home(it Item) store.Address {
	if keyspace.IsJournals(it.Space) {
		return store.Address{Shard: store.Shard{Space: it.Space}, Key: it.Key}
	}
	return it.On(l.Ring)
}

// SecondHome returns the address that a write must also reach, if there is one.
func (l *Layout) SecondHome(it Item) (store.Address, bool) {
	if l.second == nil || keyspace.IsJournals(it.Space) {
		return store.Address{}, false
	}
	second := it.On(l.second)
	return second, second != l.Home(it)
}

// HasOneHome reports whether a write of an item goes to one address only.
func (l *Layout) HasOneHome(it Item) bool {
	_, hasSecond := l.SecondHome(it)
	return !hasSecond
}

// IndexesOf returns the indexes that a write of a record must keep up.
func (l *Layout) IndexesOf(key string) (indexes []*Index) {
	for _, x := range l.indexes {
		if x.Covers(key) {
			indexes = append(indexes, x)
		}
	}
	return indexes
}

// JournalsOf returns the journals that a write of a record must keep up: at most one, and any that have just been dropped.
func (l *Layout) JournalsOf(key string) (journals []*Journal) {
	for i := range l.Journals {
		if j := &l.Journals[i]; (j.Step == Write || j.Step == Read) && j.Covers(key) {
			journals = append(journals, j)
		}
	}
	return journals
}

// JournalsOfAll returns the journals that a write of these records must keep up, each once.
func (l *Layout) JournalsOfAll(keys ...string) (journals []*Journal) {
	for _, key := range keys {
		for _, j := range l.JournalsOf(key) {
			if !slices.Contains(journals, j) {
				journals = append(journals, j)
			}
		}
	}
	return journals
}
