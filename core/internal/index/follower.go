package index

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// Follower is the write.Follower that keeps the indexes up.
type Follower struct{}

// Covers reports whether the key lies under an index.
func (Follower) Covers(l *catalog.Layout, key string) bool { return len(l.IndexesOf(key)) > 0 }

// Weight counts the index entries that writes of the keys may remove and add.
func (Follower) Weight(l *catalog.Layout, keys []string) int { return l.IndexWeight(keys) }

// SharedItems returns none: an index entry belongs to one record.
func (Follower) SharedItems(*catalog.Layout, []string) []catalog.Item { return nil }

// Follow adds the records' index entries to the draft, or returns a *Refusal.
func (Follower) Follow(ctx context.Context, d *routed.Draft, records []*routed.Cell, _ string) error {
	return update(ctx, d, records)
}
