package routed

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// ReadBytes is how many bytes of values a read of several entries brings along.
// The others are loaded one by one, once it is known that they are wanted.
const ReadBytes = 256 << 10

// MaxRead is how many items one read takes.
const MaxRead = 100

// Lanes is how many calls one request has in flight.
const Lanes = 16

// A View is the store as one attempt sees it, through one layout.
type View struct {
	*catalog.Layout
	Store *Store
	// Now is taken before any scan, so that no later commit can extend an entry
	// that this attempt has found expired.
	Now  int64
	call store.Call
	// loaded is nil, except in the view of a write.
	loaded *valueCache
}

func (s *Store) newView(l *catalog.Layout) *View {
	v := &View{Layout: l, Store: s, Now: s.Now()}
	if s.Traits.Shared {
		v.call.Gate = v.checkLease
	}
	return v
}

// InBackground makes the view's calls give up, rather than compete, when the engine throttles.
func (v *View) InBackground() { v.call.Background = true }

// checkLease lets a store call go ahead only while the view's layout is leased.
func (v *View) checkLease(ctx context.Context) error {
	l, err := v.Store.Layout(ctx)
	if err == nil && l != v.Layout {
		return ErrRetry
	}
	return err
}

// withinLease runs a read between two checks of the lease: an answer that came late
// may be from a home that has since been swept.
func withinLease[T any](ctx context.Context, v *View, read func() (T, error)) (none T, err error) {
	if !v.Store.Traits.Shared {
		return read()
	}
	if err = v.checkLease(ctx); err != nil {
		return none, err
	}
	found, err := read()
	if err != nil {
		return none, err
	}
	if err := v.checkLease(ctx); err != nil {
		return none, err
	}
	return found, nil
}

// ReadStored returns each distinct item's entry, expired or not, or nil.
func (v *View) ReadStored(ctx context.Context, how store.Read, items ...catalog.Item) ([]*store.Entry, error) {
	how.Call = v.call
	how.Addresses = make([]store.Address, len(items))
	for i, it := range items {
		how.Addresses[i] = v.Home(it)
	}
	return withinLease(ctx, v, func() ([]*store.Entry, error) {
		if v.Step == catalog.Read && v.Store.Traits.Shared {
			return v.getWithOldHomes(ctx, how, items)
		}
		return v.Store.engine.Get(ctx, how)
	})
}

// getWithOldHomes is the read of the step at which a process one step behind still reads a moving
// item's old home. A commit reaches the two homes one after the other, so that process and this
// one could show a write and then not show it. A snapshot of both waits until it has reached both.
func (v *View) getWithOldHomes(ctx context.Context, how store.Read, items []catalog.Item) ([]*store.Entry, error) {
	var entries []*store.Entry
	for chunk := range slices.Chunk(items, MaxRead/2) { // no caller needs one instant for more
		part := how
		part.Addresses = slices.Clone(how.Addresses[len(entries):][:len(chunk)])
		for _, it := range chunk {
			if oldHome, isMoving := v.SecondHome(it); isMoving {
				part.Addresses = append(part.Addresses, oldHome)
				part.Snapshot = true
			}
		}
		found, err := v.Store.engine.Get(ctx, part)
		if err != nil {
			return nil, err
		}
		entries = append(entries, found[:len(chunk)]...)
	}
	return entries, nil
}

// AwaitCommit returns once a commit that has been seen at one item is visible at the others too.
func (v *View) AwaitCommit(ctx context.Context, seen catalog.Item, others []catalog.Item) error {
	if !v.Store.Traits.Shared {
		return nil
	}
	for chunk := range slices.Chunk(others, MaxRead-1) {
		// DynamoDB refuses a snapshot of an item while a transaction has yet to apply it.
		if _, err := v.ReadStored(ctx, store.Read{Snapshot: true, NoValues: true}, append([]catalog.Item{seen}, chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

// Read returns each distinct item's live entry, or nil.
//
// The engine answers as of some instant during the call. So if an entry expires
// during a snapshot, nobody can tell whether it was live beside the others, and
// the snapshot is taken again.
func (v *View) Read(ctx context.Context, how store.Read, items ...catalog.Item) ([]*store.Entry, error) {
	for {
		asked := v.Store.Now()
		entries, err := v.ReadStored(ctx, how, items...)
		if err != nil {
			return nil, err
		}
		dropExpired(entries, asked)
		if !how.Snapshot || !expiredBy(entries, v.Store.Now()) {
			return entries, nil
		}
	}
}

// dropExpired sets the entries that have expired to nil.
func dropExpired(entries []*store.Entry, now int64) {
	for i, e := range entries {
		if !e.Live(now) {
			entries[i] = nil
		}
	}
}

func expiredBy(entries []*store.Entry, now int64) bool {
	return slices.ContainsFunc(entries, func(e *store.Entry) bool { return e != nil && !e.Live(now) })
}

// ReadWhole returns an item's live entry, with its value unless that is large, or nil.
func (v *View) ReadWhole(ctx context.Context, it catalog.Item) (*store.Entry, error) {
	entries, err := v.Read(ctx, store.Read{}, it)
	if err != nil || entries[0] == nil {
		return nil, err
	}
	return entries[0], v.Store.loadObject(ctx, entries[0])
}

// Scan returns the first entries of a range of one shard, expired or not.
func (v *View) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	r.Call = v.call
	return withinLease(ctx, v, func() (store.Page, error) { return v.Store.engine.Scan(ctx, r) })
}

// WithValue returns an item's entry e with its value, and leaves e as it is. It
// returns store.ErrGone if the value's object is gone, and ErrRetry if a value
// that a read left out has been replaced since.
func (v *View) WithValue(ctx context.Context, it catalog.Item, e *store.Entry) (*store.Entry, error) {
	if HasValue(e) {
		return e, nil
	}
	if e.IsLarge() {
		return nil, LargeValue()
	}
	value, err := v.loaded.get(it, e, func() (string, error) { return v.loadValue(ctx, it, *e) })
	if err != nil {
		return nil, err
	}
	whole := *e
	whole.Value = value
	return &whole, nil
}

// loadValue gets an entry's value from its object, or else by reading the item again.
func (v *View) loadValue(ctx context.Context, it catalog.Item, e store.Entry) (string, error) {
	if e.Object.Name != "" {
		err := v.Store.loadObject(ctx, &e)
		return e.Value, err
	}
	found, err := v.ReadStored(ctx, store.Read{}, it)
	if err != nil {
		return "", err
	}
	if found[0] == nil || found[0].Version != e.Version {
		return "", ErrRetry
	}
	return found[0].Value, nil
}

// Writable is WithValue for an entry that is only to be written elsewhere,
// where a reference to its object will do.
func (v *View) Writable(ctx context.Context, it catalog.Item, e *store.Entry) (*store.Entry, error) {
	if e == nil || e.Object.Name != "" {
		return e, nil
	}
	return v.WithValue(ctx, it, e)
}

func (s *Store) loadObject(ctx context.Context, e *store.Entry) error {
	if objects, ok := s.Objects(); ok && e.Object.Name != "" && !HasValue(e) && !e.IsLarge() {
		return s.download(ctx, objects, e)
	}
	return nil
}
