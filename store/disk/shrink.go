package disk

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/ringkv/ringkv/internal/base/sleep"
)

// A delete only adds a marker, and Pebble drops the entry when later writes make
// it merge their tables. A store that is idle or full gets no such writes, so the
// shrinker asks for the merges, and then gives back the space of the logs.

const (
	// Merging pays once a quarter of the tables' size has been deleted, and no less than minGarbage.
	garbageShare = 4
	minGarbage   = 8 << 20
	// sliceBytes of tables are merged at a time. Their old copies go before the
	// next slice starts, so a nearly full disk has the space.
	sliceBytes = 32 << 20
	// shrinkPause lets a burst of deletes gather.
	shrinkPause = time.Second
)

type shrinker struct {
	// garbage is the bytes that were deleted since the last merge began.
	garbage atomic.Int64
	wake    signal
}

func (sh *shrinker) deleted(bytes int) {
	if bytes > 0 {
		sh.garbage.Add(int64(bytes))
		sh.wake.send()
	}
}

// shrink runs until ctx ends. Unless the disk is full, it merges for at most half of the time.
func (s *Store) shrink(ctx context.Context) {
	merged := false
	for s.shrinker.wake.await(ctx) && sleep.For(ctx, shrinkPause) == nil {
		if !s.mayMerge() {
			continue
		}
		garbage := s.shrinker.garbage.Load()
		nearlyFull := s.freeBytes() < reserve+memtableSize
		worthMerging := garbage >= max(minGarbage, s.db.Metrics().Total().TablesSize/garbageShare)
		if worthMerging || nearlyFull && garbage > 0 {
			s.shrinker.garbage.Add(-garbage)
			began := time.Now()
			s.logFailure(ctx, s.mergeDeletes(ctx))
			merged = true
			if !nearlyFull {
				_ = sleep.For(ctx, time.Since(began))
			}
		}
		// Used logs sync faster than new ones, so they stay while deletes go on.
		moreDeletes := len(s.shrinker.wake) > 0
		if merged && (nearlyFull || !moreDeletes) {
			s.logFailure(ctx, s.replaceLogs())
			merged = false
		}
	}
}

// mergeDeletes compacts every range of keys that holds the marker of a delete.
//
// It goes through the tables of all levels by their first keys, and keeps a range from start to end
// that covers the markers seen so far. The range is compacted when the next table lies beyond it.
// If its tables reach sliceBytes before that, the part before the next table is.
func (s *Store) mergeDeletes(ctx context.Context) error {
	if err := s.db.Flush(); err != nil {
		return err
	}
	levels, err := s.db.SSTables(pebble.WithProperties())
	if err != nil {
		return err
	}
	tables := slices.Concat(levels...)
	slices.SortFunc(tables, func(a, b pebble.SSTableInfo) int { return bytes.Compare(a.Smallest.UserKey, b.Smallest.UserKey) })
	var start, end []byte // start is nil while there is no range
	var size uint64
	for _, table := range tables {
		first := table.Smallest.UserKey
		beyond := bytes.Compare(end, first) < 0
		if start != nil && (beyond || size >= sliceBytes) {
			if err := s.compact(ctx, start, minKey(end, first)); err != nil {
				return err
			}
			size = 0
			start = first
			if beyond {
				start = nil
			}
		}
		if table.Properties.NumDeletions > 0 {
			if start == nil {
				start = first
			}
			end = maxKey(end, table.Largest.UserKey)
		}
		if start != nil {
			size += table.Size
		}
	}
	if start == nil {
		return nil
	}
	return s.compact(ctx, start, end)
}

// replaceLogs puts an empty file in place of each log that Pebble keeps for
// reuse, at the size of a memtable. Each flush moves on to the next of them.
func (s *Store) replaceLogs() error {
	s.smallLogs.Store(true)
	defer s.smallLogs.Store(false)
	for range s.db.Metrics().WAL.ObsoleteFiles + 2 {
		if err := s.db.Flush(); err != nil {
			return err
		}
	}
	return nil
}
