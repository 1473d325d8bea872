package memory

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/record"
)

// A commit that serves to free space may pass the cap by a sixteenth, or by 1 MiB if that is more.
// One that only rewrites an entry may pass it by twice that.
const (
	reserveShare = 16
	minReserve   = 1 << 20
)

// Commit implements store.Store. It removes expired entries before it gives
// up with store.ErrFull.
func (s *Store) Commit(_ context.Context, c store.Commit) error {
	records := make([]string, len(c.Writes))
	for i, w := range c.Writes {
		if w.Action == store.Put {
			records[i] = pack(w.Entry)
		}
	}
	for {
		err := s.apply(c, records)
		if !errors.Is(err, store.ErrFull) {
			return err
		}
		if !s.freeSpace(c.Now()) {
			return s.apply(c, records) // another writer may have just freed some
		}
	}
}

// pack returns an entry's record, without a second copy of a value that may have 4 MiB.
func pack(e *store.Entry) string {
	b := record.Append(make([]byte, 0, record.Size(e)), e)
	return unsafe.String(unsafe.SliceData(b), len(b)) // b is never written again
}

// freeSpace removes some entries that may go, and reports whether there were any.
func (s *Store) freeSpace(now int64) bool {
	if s.reclaim(now) > 0 {
		return true
	}
	return s.options.Evict && s.evict() > 0
}

// apply makes one attempt at a commit. records has the record of each put.
func (s *Store) apply(c store.Commit, records []string) error {
	shards := make([]*shard, len(c.Writes))
	for i, w := range c.Writes {
		shards[i] = s.shard(w.Shard)
	}
	for _, sh := range lockOrder(shards) {
		sh.mu.Lock()
		defer sh.mu.Unlock()
	}
	current := func(i int) *slot { return shards[i].slots[c.Writes[i].Key] }
	if err := c.Judge(func(i int) *store.Entry { return current(i).entry(&record.Budget{}) }); err != nil {
		return err
	}
	var growth int64
	for i, w := range c.Writes {
		if w.Action != store.Check {
			growth -= current(i).cost()
		}
		if w.Action == store.Put {
			growth += (&slot{key: w.Key, record: records[i]}).cost()
		}
	}
	var reserve int64
	if c.Frees {
		reserve = max(s.options.MaxBytes/reserveShare, minReserve)
		if len(c.Writes) == 1 && current(0) != nil {
			reserve *= 2
		}
	}
	if err := s.grow(growth, reserve); err != nil {
		return err
	}
	for i, w := range c.Writes {
		switch w.Action {
		case store.Put:
			shards[i].put(w.Key, records[i], w.Entry.Expires)
		case store.Delete:
			shards[i].remove(w.Key)
		}
	}
	return nil
}

// grow counts so many more bytes as used, or fewer, unless that takes the store past its cap by more than reserve.
func (s *Store) grow(bytes, reserve int64) error {
	limit := s.options.MaxBytes
	used := s.used.Add(bytes)
	if bytes > 0 && limit > 0 && used > limit+reserve {
		s.used.Add(-bytes)
		return fmt.Errorf("%w: it is capped at %d MiB; delete keys or raise KV_MEMORY_MB", store.ErrFull, limit>>20)
	}
	return nil
}
