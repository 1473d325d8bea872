package disk

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/record"
)

// pageBytes is the size of values at which a page ends.
const pageBytes = 1 << 20

// Get implements store.Store. The entries are always those of one instant.
func (s *Store) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	if err := s.enter(ctx); err != nil {
		return nil, err
	}
	defer s.leave()
	keys := make([][]byte, len(read.Addresses))
	for i, a := range read.Addresses {
		keys[i] = entryKey(a.Shard, a.Key)
	}
	unlock := s.stripes.lockForReading(keys)
	defer unlock()
	entries := make([]*store.Entry, len(keys))
	budget := record.Budget{NoValues: read.NoValues, MaxBytes: read.MaxBytes}
	for i, a := range read.Addresses {
		e, err := s.load(keys[i], a.Key, &budget)
		if err != nil {
			return nil, err
		}
		entries[i] = e
	}
	return entries, nil
}

// load returns the entry at key, if any, with name as its Key.
func (s *Store) load(key []byte, name string, budget *record.Budget) (e *store.Entry, err error) {
	err = s.ifPresent(key, func(packed []byte) (err error) {
		e, err = record.Decode(name, packed, budget)
		return err
	})
	return e, err
}

// ifPresent calls use with the value at key, if there is one. The value is valid only during the call.
func (s *Store) ifPresent(key []byte, use func(value []byte) error) error {
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	defer closer.Close()
	return use(value)
}

// Scan implements store.Store. A page ends once it has met 1 MiB of values that were asked for.
func (s *Store) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	if err := s.enter(ctx); err != nil {
		return store.Page{}, err
	}
	defer s.leave()
	if !r.Holds(r.Start) {
		return store.Page{}, nil
	}
	prefix := entryKey(r.Shard, "")
	end := prefixEnd(prefix)
	if r.End != "" {
		end = entryKey(r.Shard, r.End)
	}
	var page store.Page
	err := s.iterate(entryKey(r.Shard, r.Start), end, func(it *pebble.Iterator) (err error) {
		page, err = readPage(it, r, len(prefix))
		return err
	})
	if err != nil {
		return store.Page{}, err
	}
	return page, nil
}

// readPage reads from an iterator over the range. The first prefixSize bytes of its keys name the shard.
func readPage(it *pebble.Iterator, r store.Range, prefixSize int) (store.Page, error) {
	first, next := it.First, it.Next
	if r.Reverse {
		first, next = it.Last, it.Prev
	}
	var page store.Page
	budget := record.Budget{NoValues: r.NoValues, MaxBytes: r.MaxBytes}
	size := 0
	for first(); it.Valid(); next() {
		if len(page.Entries) >= r.Limit || size >= pageBytes {
			page.More = true
			break
		}
		packed, err := it.ValueAndErr()
		if err != nil {
			return page, err
		}
		e, err := record.Decode(string(it.Key()[prefixSize:]), packed, &budget)
		if err != nil {
			return page, err
		}
		page.Entries = append(page.Entries, e)
		if !r.NoValues {
			size += min(e.Size, len(packed)) // a large value is not in its record
		}
	}
	return page, nil
}

// Empty implements store.Store.
func (s *Store) Empty(ctx context.Context) (empty bool, err error) {
	if err := s.enter(ctx); err != nil {
		return false, err
	}
	defer s.leave()
	err = s.iterate([]byte{entryTag}, []byte{entryTag + 1}, func(it *pebble.Iterator) error {
		empty = !it.First()
		return nil
	})
	return empty && err == nil, err
}

// iterate calls use with an iterator from start up to end that shows only synced writes.
func (s *Store) iterate(start, end []byte, use func(*pebble.Iterator) error) (err error) {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, it.Close()) }()
	// The iterator's view is fixed, and all that it shows is in the log by now.
	if s.unsynced.Load() > 0 {
		if err := s.synced(func() error { return s.db.LogData(nil, pebble.Sync) }); err != nil {
			return err
		}
	}
	defer s.slowScans.observe(it, start, end)
	return use(it)
}
