package routed

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

const maxWarmValue = 32 << 10

// warmStores are per-node memory stores in front of a shared engine, for reads
// that allow an age. A nil *warmStores keeps nothing.
// Every other read goes to the engine. A process's own commit removes the entries that it changes.
type warmStores struct {
	// stores holds entries whose Note is the time at which they were asked for.
	// One with no version says that there was none.
	stores    *memory.Store
	pageBytes int64

	mu    sync.Mutex
	pages map[Listing]warmPage
	// writes counts this process's commits. A read that overlaps one is not kept:
	// it could bring back what the commit replaced.
	writes int64
}

func newWarmStores(maxBytes int64) *warmStores {
	pageBytes := maxBytes / pagesShare
	return &warmStores{
		stores:    memory.New(memory.Options{MaxBytes: maxBytes - pageBytes, Evict: true}),
		pageBytes: pageBytes,
		pages:     map[Listing]warmPage{},
	}
}

// ageAt returns the age of an answer, and whether that is allowed.
func ageAt(now, asked int64, maxAge time.Duration) (age time.Duration, young bool) {
	age = time.Duration(now-asked) * time.Millisecond
	return age, age >= 0 && age < maxAge
}

// ReadAged is ReadWhole for a caller that allows an answer up to maxAge old. It also returns its age.
func (v *View) ReadAged(ctx context.Context, it catalog.Item, maxAge time.Duration) (*store.Entry, time.Duration, error) {
	w := v.Store.warm
	if w == nil {
		e, err := v.ReadWhole(ctx, it)
		return e, 0, err
	}
	at := v.Home(it)
	if e, age, ok := w.find(ctx, at, v.Now, maxAge); ok {
		return e, age, nil
	}
	writes := w.writeCount()
	e, err := v.ReadWhole(ctx, it)
	if err != nil {
		return nil, 0, err
	}
	w.keep(at, e, v.Now, writes)
	return e, 0, nil
}

// find returns the kept answer for an address, which is an entry or nil, if it is young enough.
func (w *warmStores) find(ctx context.Context, at store.Address, now int64, maxAge time.Duration) (e *store.Entry, age time.Duration, ok bool) {
	found, _ := w.stores.Get(ctx, store.Read{Addresses: []store.Address{at}}) // a memory store's read never fails
	kept := found[0]
	if !kept.Live(now) {
		return nil, 0, false
	}
	asked, _ := strconv.ParseInt(kept.Note, 10, 64)
	age, young := ageAt(now, asked, maxAge)
	if kept.Version == "" {
		return nil, age, young
	}
	return kept, age, young
}

func (w *warmStores) writeCount() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writes
}

// keep replaces the kept answer for an address. writes is the count from before the read that gave e, or nil.
func (w *warmStores) keep(at store.Address, e *store.Entry, asked, writes int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.set(at, nil)
	kept := *cmp.Or(e, &store.Entry{})
	if kept.Size <= maxWarmValue && writes == w.writes {
		kept.Note = strconv.FormatInt(asked, 10)
		w.set(at, &kept)
	}
}

// drop forgets what the writes may have changed.
func (w *warmStores) drop(writes ...store.Write) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes++
	for _, write := range writes {
		if write.Space == keyspace.Records && write.Action != store.Check {
			w.set(write.Address, nil)
			w.dropPages(write.Key)
		}
	}
}

func (w *warmStores) set(at store.Address, e *store.Entry) {
	// Only a put can fail, for want of space, and the entry is then simply not kept.
	_ = w.stores.Commit(context.Background(), store.Commit{
		Now: func() int64 { return 0 }, Writes: []store.Write{{Address: at, Action: actionFor(e), Entry: e}},
	})
}
