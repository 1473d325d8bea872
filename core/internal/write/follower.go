package write

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// A Follower keeps data that follows from the records, such as the indexes, in the records' own commits.
//
// A new one joins the list in core/members.go, which is all that the write path knows of it. If users
// define what it keeps, the catalog's checkWeights must count its weight too.
type Follower interface {
	// Covers reports whether anything follows from a write of the key. Such a write reads the old entry first.
	Covers(l *catalog.Layout, key string) bool
	// Weight returns what it adds, toward op.MaxTxn, to a commit that writes these distinct keys.
	Weight(l *catalog.Layout, keys []string) int
	// SharedItems returns the items that writes of other keys replace too, such as a journal's head.
	// They are read with the records, and written by a routed.Ending.
	SharedItems(l *catalog.Layout, keys []string) []catalog.Item
	// Follow adds to the draft what follows from its written records, which are in the order of their
	// last writers. It may be given records that it does not cover. It refuses one with a KeyRefusal.
	Follow(ctx context.Context, d *routed.Draft, records []*routed.Cell, author string) error
}

// A KeyRefusal is a follower's refusal of one record.
type KeyRefusal interface {
	error
	RefusedKey() string
	// Unwrap returns the error for the writer.
	Unwrap() error
}

// Followers is the list of all that follows from a write, in the order in which it is added.
type Followers []Follower

func (list Followers) cover(l *catalog.Layout, key string) bool {
	return slices.ContainsFunc(list, func(f Follower) bool { return f.Covers(l, key) })
}

// allowShortcut reports whether a member's write is that of one address and no more.
// Only such a write may be done in place, or share a commit that is not atomic.
func (list Followers) allowShortcut(l *catalog.Layout, m Member) bool {
	return len(m.Items) == 0 && l.HasOneHome(m.record()) && !list.cover(l, m.Key)
}

func (list Followers) weight(l *catalog.Layout, keys []string) (total int) {
	for _, f := range list {
		total += f.Weight(l, keys)
	}
	return total
}

func (list Followers) sharedItems(l *catalog.Layout, keys ...string) (items []catalog.Item) {
	for _, f := range list {
		items = append(items, f.SharedItems(l, keys)...)
	}
	return items
}
