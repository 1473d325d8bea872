package memory

import "context"

// reclaimStride bounds how long Reclaim holds one shard's lock.
const reclaimStride = 1000

// Reclaim implements store.Reclaimer.
func (s *Store) Reclaim(_ context.Context, now int64) (bool, error) {
	return s.reclaim(now) < reclaimStride, nil
}

func (s *Store) reclaim(now int64) (removed int) {
	for _, sh := range *s.shards.Load() {
		sh.mu.Lock()
		for range reclaimStride {
			first, ok := sh.expiring.Min()
			if !ok || first.expires > now {
				break
			}
			s.used.Add(-first.cost())
			sh.remove(first.key)
			removed++
		}
		sh.mu.Unlock()
	}
	return removed
}

// evict removes one entry of each shard, picked by the order of its map.
func (s *Store) evict() (removed int) {
	for _, sh := range *s.shards.Load() {
		sh.mu.Lock()
		for key, victim := range sh.slots {
			s.used.Add(-victim.cost())
			sh.remove(key)
			removed++
			break
		}
		sh.mu.Unlock()
	}
	return removed
}
