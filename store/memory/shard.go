package memory

import (
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/record"
)

// slotOverhead is what an entry costs beyond its key and record: the slot, and
// its places in the map and the trees.
const slotOverhead = 128

// A slot holds one entry. A nil slot is no entry, and costs nothing.
type slot struct {
	key     string
	record  string
	expires int64
}

func (s *slot) cost() int64 {
	if s == nil {
		return 0
	}
	return int64(slotOverhead + len(s.key) + len(s.record))
}

func (s *slot) entry(budget *record.Budget) *store.Entry {
	if s == nil {
		return nil
	}
	e, err := record.Decode(s.key, s.record, budget)
	if err != nil {
		panic(err) // this process wrote the record
	}
	return e
}

// A shard's methods expect the caller to hold mu.
type shard struct {
	mu       sync.RWMutex
	rank     int   // shards are locked in this order
	bytes    int64 // the cost of all slots
	slots    map[string]*slot
	ordered  *btree.BTreeG[*slot]
	expiring *btree.BTreeG[*slot]
}

func newShard(rank int) *shard {
	unlocked := btree.Options{NoLocks: true}
	return &shard{
		rank:    rank,
		slots:   map[string]*slot{},
		ordered: btree.NewBTreeGOptions(func(a, b *slot) bool { return a.key < b.key }, unlocked),
		expiring: btree.NewBTreeGOptions(func(a, b *slot) bool {
			if a.expires != b.expires {
				return a.expires < b.expires
			}
			return a.key < b.key
		}, unlocked),
	}
}

func (sh *shard) put(key, packed string, expires int64) {
	s := sh.slots[key]
	sh.bytes -= s.cost()
	if s == nil {
		s = &slot{key: strings.Clone(key)} // key may be a small part of a large request
		sh.slots[s.key] = s
		sh.ordered.Set(s)
	} else if s.expires != 0 {
		sh.expiring.Delete(s)
	}
	s.record = packed
	s.expires = expires
	sh.bytes += s.cost()
	if expires != 0 {
		sh.expiring.Set(s)
	}
}

func (sh *shard) remove(key string) {
	if s := sh.slots[key]; s != nil {
		sh.bytes -= s.cost()
		delete(sh.slots, key)
		sh.ordered.Delete(s)
		sh.expiring.Delete(s)
	}
}

func (sh *shard) scan(r store.Range) (page store.Page) {
	budget := record.Budget{MaxBytes: r.MaxBytes}
	visit := func(s *slot) bool {
		if !r.Holds(s.key) {
			return r.Reverse && s.key == r.End // a descent starts on its excluded bound
		}
		if len(page.Entries) == r.Limit {
			page.More = true
			return false
		}
		page.Entries = append(page.Entries, s.entry(&budget))
		return true
	}
	switch {
	case !r.Reverse:
		sh.ordered.Ascend(&slot{key: r.Start}, visit)
	case r.End == "":
		sh.ordered.Reverse(visit)
	default:
		sh.ordered.Descend(&slot{key: r.End}, visit)
	}
	return page
}
