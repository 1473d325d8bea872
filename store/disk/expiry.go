package disk

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/ringkv/ringkv/store/internal/record"
)

// An entry with an expiry has a row in a queue ordered by time. Its timer
// finds that row again, so a key has at most one however often it is written.
// A put without an expiry leaves the row for Reclaim to clear.

// Reclaim works in small batches, because each holds up the stripes it touches.
const (
	reclaimBatch   = 128
	reclaimBatches = 8
)

// enqueue moves the queue row of the entry at key to its new expiry.
func (s *Store) enqueue(batch *pebble.Batch, key []byte, expires int64) error {
	instant := instantOf(expires)
	return errors.Join(
		s.dequeue(batch, key),
		batch.Set(timerKey(key), instant, nil),
		batch.Set(queueKey(instant, key), nil, nil),
	)
}

// dequeue removes the queue row of the entry at key, if it has one.
func (s *Store) dequeue(batch *pebble.Batch, key []byte) error {
	timer := timerKey(key)
	return s.ifPresent(timer, func(instant []byte) error {
		return errors.Join(batch.Delete(queueKey(instant, key), nil), batch.Delete(timer, nil))
	})
}

// Reclaim implements store.Reclaimer. It removes up to 1,024 entries.
func (s *Store) Reclaim(ctx context.Context, now int64) (done bool, err error) {
	if err := s.enter(ctx); err != nil {
		return false, err
	}
	defer s.leave()
	due, all, err := s.dueKeys(now)
	if err != nil {
		return false, err
	}
	for keys := range slices.Chunk(due, reclaimBatch) {
		if err := s.removeExpired(keys, now); err != nil {
			return false, err
		}
	}
	return all, nil
}

// dueKeys returns the keys of the first entries that are queued for now or earlier, and whether that is all of them.
func (s *Store) dueKeys(now int64) (due [][]byte, all bool, err error) {
	end := prefixEnd(queueKey(instantOf(now), nil))
	err = s.iterate([]byte{queueTag}, end, func(it *pebble.Iterator) error {
		for it.First(); it.Valid() && len(due) < reclaimBatch*reclaimBatches; it.Next() {
			due = append(due, bytes.Clone(queuedEntry(it.Key())))
		}
		all = !it.Valid()
		return nil
	})
	return due, all, err
}

// removeExpired reads each entry again, as it may have changed since it was found due.
func (s *Store) removeExpired(keys [][]byte, now int64) error {
	unlock := s.stripes.lockForWriting(keys)
	defer unlock()
	batch := s.db.NewBatch()
	defer batch.Close()
	garbage := 0
	for _, key := range keys {
		e, err := s.load(key, "", &record.Budget{NoValues: true})
		if err != nil {
			return err
		}
		switch {
		case !e.Live(now):
			var size int
			size, err = s.stageDelete(batch, key)
			garbage += size
		case e.Expires == 0:
			err = s.dequeue(batch, key)
		}
		if err != nil {
			return err
		}
	}
	return s.apply(batch, garbage)
}
