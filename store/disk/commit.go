package disk

import (
	"cmp"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/record"
)

// Commit implements store.Store, and returns once the writes are synced. One
// with a put gets store.ErrFull if it would leave under 256 MiB of the disk free,
// or less of a reserve if it serves to free space.
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	if err := s.enter(ctx); err != nil {
		return err
	}
	defer s.leave()
	keys := make([][]byte, len(c.Writes))
	for i, w := range c.Writes {
		keys[i] = entryKey(w.Shard, w.Key)
	}
	unlock := s.stripes.lockForWriting(keys)
	defer unlock()
	if err := s.judge(c, keys); err != nil {
		return err
	}
	batch := s.db.NewBatch()
	defer batch.Close()
	hasPuts := false
	garbage := 0
	for i, w := range c.Writes {
		switch w.Action {
		case store.Put:
			hasPuts = true
			if err := s.stagePut(batch, keys[i], w.Entry); err != nil {
				return err
			}
		case store.Delete:
			freed, err := s.stageDelete(batch, keys[i])
			if err != nil {
				return err
			}
			garbage += freed
		}
	}
	if hasPuts {
		replaced, err := s.checkSpace(c, keys, batch.Len())
		if err != nil {
			return err
		}
		garbage += replaced
	}
	return s.apply(batch, garbage)
}

// judge checks the commit's conditions. It copies the values of only those entries on which one fails.
func (s *Store) judge(c store.Commit, keys [][]byte) error {
	var unreadable error
	load := func(i int, budget record.Budget) *store.Entry {
		e, err := s.load(keys[i], c.Writes[i].Key, &budget)
		unreadable = cmp.Or(unreadable, err)
		return e
	}
	verdict := c.Judge(func(i int) *store.Entry { return load(i, record.Budget{NoValues: true}) })
	if failure, ok := errors.AsType[*store.ConditionError](verdict); ok {
		for i := range failure.Failed {
			failure.Failed[i] = load(i, record.Budget{})
		}
	}
	return cmp.Or(unreadable, verdict)
}

// stagePut packs the entry straight into the batch. It reads nothing for an entry without an expiry.
func (s *Store) stagePut(batch *pebble.Batch, key []byte, e *store.Entry) error {
	op := batch.SetDeferred(len(key), record.Size(e))
	copy(op.Key, key)
	record.Append(op.Value[:0], e)
	if err := op.Finish(); err != nil {
		return err
	}
	if e.Expires == 0 {
		return nil
	}
	return s.enqueue(batch, key, e.Expires)
}

// stageDelete returns the bytes that the delete frees. An absent key gets no marker.
func (s *Store) stageDelete(batch *pebble.Batch, key []byte) (size int, err error) {
	size, err = s.storedSize(key)
	if size > 0 {
		err = batch.Delete(key, nil)
	}
	return size, errors.Join(err, s.dequeue(batch, key))
}

// apply commits a batch that makes garbage of so many bytes. The caller holds
// the stripes of its entries.
func (s *Store) apply(batch *pebble.Batch, garbage int) error {
	if batch.Empty() {
		return nil
	}
	defer s.shrinker.deleted(garbage)
	s.unsynced.Add(1)
	defer s.unsynced.Add(-1)
	return s.synced(func() error { return batch.Commit(pebble.Sync) })
}

// synced runs a write to the log. A panic there leaves Pebble's locks held, so
// a caller that recovered from it would hang ever after.
func (s *Store) synced(write func() error) error {
	defer func() {
		if cause := recover(); cause != nil {
			s.failures.stop(cause)
		}
	}()
	return write()
}
