// Package routed is the only holder of the engine, and builds every commit.
//
// A Store leases the catalog and routes by its layout. Work on it runs as
// attempts, which are made afresh until nothing gets in their way. An attempt
// that reads gets a View: reads of items, and Walks that merge the nodes' scans.
// One that writes gets a Draft, which gathers reads and writes and becomes one
// commit. The warm stores answer reads that allow an age.
//
// A commit is atomic, but a shared engine makes its items visible one by one. Two plain reads, in
// either order, can see one item new and another old. So whatever concludes something about one
// item from another must either make its commit conditional on both, or read them in one snapshot.
// These are read together for that reason:
//
//   - A record and its journal's head. Otherwise a get at a revision returns a later value, and the
//     collector removes an object that a new change refers to.
//   - The head and the records of the newest changes. Otherwise a mirror that starts from "now" misses a
//     change, and a revert leaves one.
//   - A unique claim and a record that seems not to hold it. Otherwise two keys take one value.
//   - Both homes of a moving key, at the step "read". Otherwise one process shows a write, and the next
//     does not.
//   - A receipt and its keys, and all items of a commit whose reply was lost. Otherwise an acknowledged
//     write cannot be read yet.
package routed

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/store"
)

// Options configure a Store.
type Options struct {
	Engine store.Store
	Clock  func() time.Time
	Log    *slog.Logger
	// Wanted is the nodes that this process was given. It routes by the catalog's.
	Wanted []string
	// Warm turns the warm stores on, and WarmBytes caps them.
	Warm      bool
	WarmBytes int64
}

// A Store is an engine and the catalog by which to use it. It is safe for concurrent use.
type Store struct {
	Traits store.Traits
	Clock  func() time.Time
	// Now is the clock in Unix milliseconds.
	Now    func() int64
	Log    *slog.Logger
	Wanted []string

	engine store.Store
	lease  atomic.Pointer[lease]
	// renewing holds one token while the lease is being replaced. It is a lock that a request can stop waiting for.
	renewing chan struct{}
	// readingWithCatalog is set while a request reads the catalog along with its own items.
	readingWithCatalog atomic.Bool
	// inFlight is held for reading by each attempt on an engine that is not shared.
	inFlight sync.RWMutex
	locks    itemLocks
	line     line
	warm     *warmStores
}

// New makes no call to the engine.
func New(o Options) *Store {
	s := &Store{
		Traits:   o.Engine.Traits(),
		Clock:    o.Clock,
		Now:      func() int64 { return o.Clock().UnixMilli() },
		Log:      o.Log,
		Wanted:   o.Wanted,
		engine:   o.Engine,
		renewing: make(chan struct{}, 1),
	}
	if o.Warm && s.Traits.Shared {
		s.warm = newWarmStores(o.WarmBytes)
	}
	return s
}

// Reclaim has the engine remove some expired entries, if it must be asked to,
// and reports whether that was all of them.
func (s *Store) Reclaim(ctx context.Context) (done bool, err error) {
	if reclaimer, ok := s.engine.(store.Reclaimer); ok {
		return reclaimer.Reclaim(ctx, s.Now())
	}
	return true, nil
}

// Objects returns the engine's large values, if it keeps them apart.
func (s *Store) Objects() (store.Offloader, bool) {
	offloader, ok := s.engine.(store.Offloader)
	return offloader, ok
}

// Inline returns how many bytes of a value of this size the engine keeps with its entry.
func (s *Store) Inline(size int) int {
	if s.Traits.MaxInline > 0 && size > s.Traits.MaxInline {
		return 0
	}
	return size
}

// NotTheCallers is for the error of a write that the caller did not ask for, such as creating the
// catalog. It turns an unknown outcome into a plain failure, since the caller's own write has not been sent.
func NotTheCallers(err error) error {
	if errors.Is(err, store.ErrOutcomeUnknown) {
		return errors.New(err.Error())
	}
	return err
}
