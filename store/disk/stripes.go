package disk

import (
	"hash/crc32"
	"slices"
	"sync"
)

// stripes lock entries by a hash of their keys. Pebble shows a batch before its
// sync ends, so a commit holds its stripes until then. Commits on different
// stripes run together and share a sync.
type stripes [1024]sync.RWMutex

func (s *stripes) lockForReading(keys [][]byte) (unlock func()) {
	return s.lock(keys, (*sync.RWMutex).RLock, (*sync.RWMutex).RUnlock)
}

func (s *stripes) lockForWriting(keys [][]byte) (unlock func()) {
	return s.lock(keys, (*sync.RWMutex).Lock, (*sync.RWMutex).Unlock)
}

// lock takes each stripe of keys once, in order so that callers cannot deadlock.
func (s *stripes) lock(keys [][]byte, take, release func(*sync.RWMutex)) (unlock func()) {
	indexes := make([]int, len(keys))
	for i, key := range keys {
		indexes[i] = int(crc32.ChecksumIEEE(key) % uint32(len(s)))
	}
	slices.Sort(indexes)
	indexes = slices.Compact(indexes)
	for _, i := range indexes {
		take(&s[i])
	}
	return func() {
		for _, i := range indexes {
			release(&s[i])
		}
	}
}
