package routed

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// A lease is a layout, the entry that it was made from, and when that was asked for.
type lease struct {
	layout *catalog.Layout
	entry  *store.Entry
	asked  time.Time
	// ended is set once this process has changed the catalog.
	ended bool
}

// Age returns the time since then by the wall or the monotonic clock, whichever
// is more: a frozen container's monotonic clock may have stood still, and a
// wall clock may be set back.
func Age(then, now time.Time) time.Duration {
	wall := now.Round(0).Sub(then.Round(0))
	return max(now.Sub(then), wall, -wall)
}

// isValid reports whether a lease, or nil, may be used now.
func (s *Store) isValid(l *lease) bool {
	switch {
	case l == nil || l.ended:
		return false
	case !s.Traits.Shared: // the catalog changes only through this process
		return true
	}
	return Age(l.asked, s.Clock()) < time.Duration(l.layout.LeaseMS)*time.Millisecond
}

// Layout returns a layout that may be used now.
func (s *Store) Layout(ctx context.Context) (*catalog.Layout, error) {
	if l := s.lease.Load(); s.isValid(l) {
		return l.layout, nil
	}
	l, err := s.renew(ctx, false)
	return l.layout, err
}

// LatestLayout is Layout for callers that must see other processes' changes at once.
func (s *Store) LatestLayout(ctx context.Context) (*catalog.Layout, error) {
	l, err := s.renew(ctx, s.Traits.Shared)
	return l.layout, err
}

// endLease waits for a renewal under way, which may have read the old catalog.
func (s *Store) endLease() {
	s.renewing <- struct{}{}
	ended := *s.lease.Load()
	ended.ended = true
	s.lease.Store(&ended)
	<-s.renewing
}

// renew reads the catalog, unless the lease holds and force is not set.
func (s *Store) renew(ctx context.Context, force bool) (lease, error) {
	select {
	case s.renewing <- struct{}{}:
		defer func() { <-s.renewing }()
	case <-ctx.Done():
		return lease{}, ctx.Err()
	}
	for ctx.Err() == nil { // a slow answer may have outlasted its own lease
		if l := s.lease.Load(); !force && s.isValid(l) {
			return *l, nil
		}
		asked := s.Clock()
		e, err := s.catalogEntry(ctx)
		if err != nil {
			return lease{}, err
		}
		if err := s.adopt(ctx, e, asked); err != nil {
			return lease{}, err
		}
		force = false
	}
	return lease{}, ctx.Err()
}

// adopt leases the catalog in e. An unchanged catalog keeps its layout, so that
// comparing two layouts' pointers tells whether it has changed. The caller holds s.renewing.
func (s *Store) adopt(ctx context.Context, e *store.Entry, asked time.Time) error {
	var previous *catalog.Layout
	if old := s.lease.Load(); old != nil {
		if old.entry.Version == e.Version {
			s.lease.Store(&lease{layout: old.layout, entry: e, asked: asked})
			return nil
		}
		previous = old.layout
	}
	c := &catalog.Catalog{}
	if err := s.decodeSystem(ctx, catalogName, e, c); err != nil {
		return err
	}
	layout, err := catalog.NewLayout(c, s.Traits.Shared, previous)
	if err != nil {
		return err
	}
	hasNewNodes := previous == nil || !slices.Equal(previous.Nodes, c.Nodes)
	if hasNewNodes && c.Differs(s.Wanted) {
		s.Log.WarnContext(ctx, "KV_NODES differs from the store's nodes; keys are routed by the store's until maintenance has changed them",
			slog.Any("nodes", c.Nodes), slog.Any("wanted", s.Wanted))
	}
	s.lease.Store(&lease{layout: layout, entry: e, asked: asked})
	return nil
}

// Read is View for an attempt that begins by reading distinct items, and gets
// their live entries or nil. If the lease has run out, the same call renews it.
func (s *Store) Read(ctx context.Context, items []catalog.Item, try func(*View, []*store.Entry) error) error {
	return retry(ctx, nil, func() error {
		entries, readBy, err := s.readWithCatalog(ctx, items)
		if err != nil {
			return err
		}
		return s.ViewOnce(ctx, func(v *View) error {
			if v.Layout != readBy {
				entries, err = v.Read(ctx, store.Read{}, items...)
				if err != nil {
					return err
				}
			}
			return try(v, entries)
		})
	})
}

// readWithCatalog renews a lease that has run out, and in the same call reads the items from
// their homes in the old layout, which it returns. The entries may be used only if that layout
// is still the current one. It returns nothing if there is no such lease to renew.
//
// One throttled item can hold that call up for seconds. So nobody waits for it:
// meanwhile, other requests renew the lease by a read of the catalog alone.
func (s *Store) readWithCatalog(ctx context.Context, items []catalog.Item) ([]*store.Entry, *catalog.Layout, error) {
	old := s.lease.Load()
	if old == nil || old.ended || s.isValid(old) {
		return nil, nil, nil
	}
	// At the step "read", a moving item needs a snapshot of its homes.
	// And one request at a time is enough to ask for the catalog.
	if old.layout.Step == catalog.Read || s.readingWithCatalog.Swap(true) {
		return nil, nil, nil
	}
	defer s.readingWithCatalog.Store(false)
	read := store.Read{Addresses: []store.Address{systemAddress(catalogName)}}
	for _, it := range items {
		read.Addresses = append(read.Addresses, old.layout.Home(it))
	}
	asked := s.Clock()
	entries, err := s.engine.Get(ctx, read)
	if err != nil || entries[0] == nil {
		return nil, nil, err
	}
	catalogEntry, entries := entries[0], entries[1:]
	dropExpired(entries, asked.UnixMilli())
	return entries, old.layout, s.adoptInPlaceOf(ctx, old, catalogEntry, asked)
}

// adoptInPlaceOf is adopt, unless another request has replaced the old lease or is about to.
func (s *Store) adoptInPlaceOf(ctx context.Context, old *lease, e *store.Entry, asked time.Time) error {
	select {
	case s.renewing <- struct{}{}:
		defer func() { <-s.renewing }()
	default:
		return nil
	}
	if s.lease.Load() != old {
		return nil
	}
	return s.adopt(ctx, e, asked)
}
