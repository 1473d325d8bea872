// Package site is the fixture for tests of a whole store.
//
// A Site is an empty store with a manager on it, and a clock that moves only when told to. New
// makes one on any engine, OnTable one on an emulated table behind the fault proxy, and Serve one
// that is a running server. A suite that every engine must pass is a Cases: core runs it on the
// local engines, and the suite's own folder on the emulator.
//
// To keep a test quick, let time pass on the site's clock or in testing/synctest, and give its loops a
// Size.
package site

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Site is one test's store. Its methods fail the test where they return no error.
type Site struct {
	*testing.T
	// Engine is what the site's managers use.
	Engine store.Store
	// Manager runs the site's operations, as Caller.
	Manager *core.Manager
	Caller  core.Caller

	Emulated
	Served

	millis *atomic.Int64
}

// Nodes returns the nodes of a site's first manager.
func Nodes() []string { return []string{"a", "b", "c"} }

// New returns a site on an engine. The options are for its first manager.
func New(t *testing.T, engine store.Store, options ...core.Option) *Site {
	s := &Site{T: t, Engine: engine, Caller: core.Owner(), millis: new(atomic.Int64)}
	// An emulator removes expired items by the real time, so this clock is far ahead.
	s.SetClock(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC))
	s.Manager = s.NewManager(Nodes(), options...)
	return s
}

// NewManager returns another manager on the site's engine and clock, as another container has.
func (s *Site) NewManager(nodes []string, options ...core.Option) *core.Manager {
	s.Helper()
	m, err := core.NewManager(nodes, append([]core.Option{core.WithStore(s.Engine), core.WithClock(s.Now)}, options...)...)
	s.Must(err)
	return m
}

// Via returns the site as another manager serves it.
func (s *Site) Via(m *core.Manager) *Site {
	other := *s
	other.Manager = m
	return &other
}

// As creates a token, and returns the site as that token's holder sees it.
func (s *Site) As(o op.TokenCreate) *Site {
	s.Helper()
	other := *s
	if s.Client != nil {
		token, err := s.Client.CreateToken(s.Context(), o)
		s.Must(err)
		other.Token = token.Token
		return &other
	}
	var err error
	other.Token = s.Do(&o).(*op.Token).Token
	other.Caller, err = s.Manager.Authenticate(s.Context(), other.Token)
	s.Must(err)
	return &other
}

// Now reads the site's clock.
func (s *Site) Now() time.Time { return time.UnixMilli(s.millis.Load()).UTC() }

// SetClock sets the site's clock.
func (s *Site) SetClock(now time.Time) { s.millis.Store(now.UnixMilli()) }

// Advance moves the site's clock on, and returns the new time.
func (s *Site) Advance(d time.Duration) time.Time {
	return time.UnixMilli(s.millis.Add(d.Milliseconds())).UTC()
}

// Must ends the test on an error.
func (s *Site) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Try runs an operation.
func (s *Site) Try(o op.Op) (any, error) { return s.Manager.Do(s.Context(), s.Caller, o) }

// Err runs an operation, and drops its reply.
func (s *Site) Err(o op.Op) error {
	_, err := s.Try(o)
	return err
}

// Do runs an operation that must succeed.
func (s *Site) Do(o op.Op) any {
	s.Helper()
	reply, err := s.Try(o)
	if err != nil {
		s.Fatalf("%s %.200s: %v (%v)", o.Kind(), fmt.Sprint(o), err, op.AsError(err).Cause)
	}
	return reply
}

// Refuses runs an operation that must fail with a code.
func (s *Site) Refuses(o op.Op, code op.Code) op.Error {
	s.Helper()
	err := s.Err(o)
	if !errors.Is(err, code) {
		s.Fatalf("%s %.200s: got %v, want %s", o.Kind(), fmt.Sprint(o), err, code)
	}
	return *op.AsError(err)
}

// Fill puts pairs of key and value, one by one.
func (s *Site) Fill(pairs ...string) {
	s.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		s.Do(&op.Put{Key: pair[0], Value: pair[1]})
	}
}

// DoAll runs any number of members in batches. Each must succeed.
func (s *Site) DoAll(members []op.Member) {
	s.Helper()
	for batch := range slices.Chunk(members, op.MaxMembers) {
		for _, outcome := range s.Do(&op.Batch{Ops: batch}).(*op.Outcomes).Results {
			if outcome.Err != nil {
				s.Fatal(outcome.Err)
			}
		}
	}
}

// Holds checks a key's value.
func (s *Site) Holds(key, want string) {
	s.Helper()
	if got, err := s.Manager.Get(s.Context(), key); err != nil || got != want {
		s.Errorf("%s holds %d bytes %.20q (%v), want %d bytes %.20q", key, len(got), got, err, len(want), want)
	}
}

// Step runs maintenance a minute later, and reports whether it has finished.
func (s *Site) Step() bool {
	s.Helper()
	s.Advance(time.Minute)
	progress, err := s.Manager.Maintain(s.Context(), 0)
	s.Must(err)
	return progress.Done
}

// Settle runs maintenance until nothing is pending.
func (s *Site) Settle() {
	s.Helper()
	for range 1000 {
		if s.Step() {
			return
		}
	}
	s.Fatal("maintenance never finishes")
}

// Stored returns a shard's entries as the engine holds them, expired ones too.
func (s *Site) Stored(shard store.Shard) (entries []*store.Entry) {
	s.Helper()
	r := store.Range{Shard: shard, Limit: 1000}
	for more := true; more; {
		page, err := s.Engine.Scan(s.Context(), r)
		s.Must(err)
		for _, e := range page.Entries {
			entries, r = append(entries, e), r.After(e.Key)
		}
		more = page.More
	}
	return entries
}

// Same checks that got is want. Empty and nil count as the same.
func Same[T any](s *Site, what string, got, want T) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}
