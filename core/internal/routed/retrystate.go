package routed

import (
	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// retryState is what the attempts of one write pass on to each other, to spare calls.
//
// A commit that loses a race is told what the store holds instead. The next attempt follows
// at once and builds on that, with no read. If it loses too, the one after it pauses and reads afresh.
type retryState struct {
	// entries is what the store held when the last commit failed. asOf is when that attempt began.
	entries map[catalog.Item]*store.Entry
	asOf    int64
	// immediate is set while the current attempt followed the last one without a pause.
	immediate bool
	// alone is set once a commit that was shared with other drafts has been refused.
	alone bool

	// uploads is the large values that have been sent to the bucket, by the record that they are for.
	uploads map[catalog.Item]upload
	loaded  valueCache
}

// learn keeps what a commit that lost a race has shown: the entries that failed
// their conditions, and that the others which were read are unchanged.
func (r *retryState) learn(d *Draft, failure *store.ConditionError) {
	if r.immediate || !d.Store.Traits.Shared {
		return
	}
	r.entries = map[catalog.Item]*store.Entry{}
	r.asOf = d.Now
	for i, c := range d.cells {
		if e, failed := failure.Failed[i]; failed {
			r.entries[c.Item] = e
		} else if c.WasRead {
			r.entries[c.Item] = c.Before
		}
	}
}

// mayRetryAtOnce is called between attempts, and reports whether the next can use what the last has learnt.
func (r *retryState) mayRetryAtOnce() bool {
	if r.immediate {
		r.entries = nil
	}
	r.immediate = r.entries != nil
	return r.immediate
}

// recall returns an item's live entry or nil, as the last commit found it. An entry that has
// expired since counts as unknown, because a touch may have extended it.
func (r *retryState) recall(it catalog.Item, now int64) (e *store.Entry, known bool) {
	e, known = r.entries[it]
	if !known || e.Live(now) != e.Live(r.asOf) {
		return nil, false
	}
	if !e.Live(now) {
		return nil, true
	}
	return e, true
}

// hasLargeValues reports whether an earlier attempt had to fetch or send a value by itself.
// Such a write takes long from its first read to its commit.
func (r *retryState) hasLargeValues() bool { return len(r.uploads) > 0 || len(r.loaded.values) > 0 }

// A valueCache holds the values that a write has loaded last, up to the size of the largest.
// It is never out of date, since a version always has the same value. A nil one holds nothing.
type valueCache struct {
	values map[versionOf]string
	bytes  int
}

type versionOf struct {
	item    catalog.Item
	version string
}

// get returns the value of an item's entry, and calls load for it unless it is held.
func (c *valueCache) get(it catalog.Item, e *store.Entry, load func() (string, error)) (string, error) {
	if c == nil {
		return load()
	}
	id := versionOf{it, e.Version}
	if value, held := c.values[id]; held {
		return value, nil
	}
	if c.values == nil || c.bytes+e.Size > op.MaxValue {
		*c = valueCache{values: map[versionOf]string{}}
	}
	value, err := load()
	if err != nil {
		return "", err
	}
	c.values[id] = value
	c.bytes += len(value)
	return value, nil
}
