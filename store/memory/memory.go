// Package memory is the engine that keeps entries in this process alone.
// Each shard is a map and an ordered index under a lock of its own.
//
// A call locks all the shards that it touches, in a fixed order, so a commit is atomic and a
// read is a snapshot. A commit (commit.go) counts its bytes against the cap. If they do not
// fit, expired entries are removed first, and then others if the store is a cache (reclaim.go).
package memory

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/record"
)

// Options configure a Store.
type Options struct {
	// MaxBytes caps what all shards hold together. Zero is no cap.
	MaxBytes int64
	// Evict makes a full store drop entries at random to free space, as a cache may.
	Evict bool
}

// A Store is a store.Store in memory.
type Store struct {
	options Options
	used    atomic.Int64

	adding sync.Mutex
	shards atomic.Pointer[map[store.Shard]*shard] // replaced, never changed
}

// New returns an empty store.
func New(options Options) *Store {
	s := &Store{options: options}
	s.shards.Store(&map[store.Shard]*shard{})
	return s
}

// Traits implements store.Store.
func (s *Store) Traits() store.Traits { return store.Traits{Name: "memory"} }

// shard makes the shard if it is new. That copies the map of shards, so that finding one takes no lock.
func (s *Store) shard(name store.Shard) *shard {
	if sh := (*s.shards.Load())[name]; sh != nil {
		return sh
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	shards := maps.Clone(*s.shards.Load())
	if shards[name] == nil {
		shards[name] = newShard(len(shards))
		s.shards.Store(&shards)
	}
	return shards[name]
}

// lockOrder returns each of the shards once, in the order in which to lock them.
func lockOrder(shards []*shard) []*shard {
	if len(shards) == 1 {
		return shards
	}
	sorted := slices.SortedFunc(slices.Values(shards), func(a, b *shard) int { return a.rank - b.rank })
	return slices.Compact(sorted)
}

// Get implements store.Store. Every read is a snapshot.
func (s *Store) Get(_ context.Context, read store.Read) ([]*store.Entry, error) {
	shards := make([]*shard, len(read.Addresses))
	for i, a := range read.Addresses {
		shards[i] = s.shard(a.Shard)
	}
	for _, sh := range lockOrder(shards) {
		sh.mu.RLock()
		defer sh.mu.RUnlock()
	}
	entries := make([]*store.Entry, len(shards))
	budget := record.Budget{MaxBytes: read.MaxBytes}
	for i, a := range read.Addresses {
		entries[i] = shards[i].slots[a.Key].entry(&budget)
	}
	return entries, nil
}

// Scan implements store.Store.
func (s *Store) Scan(_ context.Context, r store.Range) (store.Page, error) {
	sh := s.shard(r.Shard)
	sh.mu.RLock()
	defer sh.mu.RUnlock()
	return sh.scan(r), nil
}

// Empty implements store.Store.
func (s *Store) Empty(context.Context) (bool, error) { return s.used.Load() == 0, nil }
