package journal

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// Follower is the write.Follower that records changes in the journals.
type Follower struct {
	// Watchers hears of each commit to a journal.
	Watchers *Watchers
}

// Covers reports whether the key lies under a journal.
func (Follower) Covers(l *catalog.Layout, key string) bool { return len(l.JournalsOf(key)) > 0 }

// Weight counts the rows and heads that writes of the keys add.
func (Follower) Weight(l *catalog.Layout, keys []string) int { return l.JournalWeight(keys) }

// SharedItems returns the heads of the keys' journals.
func (Follower) SharedItems(l *catalog.Layout, keys []string) (heads []catalog.Item) {
	for _, j := range l.JournalsOfAll(keys...) {
		heads = append(heads, HeadOf(j))
	}
	return heads
}

// Follow adds a revision to each journal under which the records change.
func (f Follower) Follow(ctx context.Context, d *routed.Draft, records []*routed.Cell, author string) error {
	return Record(ctx, d, records, author, f.Watchers)
}
