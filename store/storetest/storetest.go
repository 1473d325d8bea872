// Package storetest is the one suite that every engine passes.
//
// Run is for every engine, RunShared for those on storage that several processes use, and
// RunObjects for object stores. Each is a table of tests, which get a new, empty store.
package storetest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/store"
)

// now is the time of every commit in the suite. It lies far ahead, so that no
// engine removes an entry by a clock of its own.
const now = 4_000_000_000_000

func clock() int64 { return now }

// Run tests the engine of which open returns a new, empty instance.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for name, test := range map[string]func(subject){
		"RoundTrip":   roundTrip,
		"Conditions":  conditions,
		"Atomicity":   atomicity,
		"Loose":       loose,
		"Scans":       scans,
		"Contention":  contention,
		"Snapshots":   snapshots,
		"Emptiness":   emptiness,
		"Reclamation": reclamation,
		"ByteBudget":  byteBudget,
	} {
		t.Run(name, func(t *testing.T) { test(subject{t, open(t)}) })
	}
}

type subject struct {
	*testing.T
	store store.Store
}

func at(node, key string) store.Address {
	return store.Address{Shard: store.Shard{Space: "data", Node: node}, Key: key}
}

func entry(value, version string) *store.Entry {
	return &store.Entry{Value: value, Size: len(value), Version: version, Modified: now}
}

func expiring(e *store.Entry, expires int64) *store.Entry {
	e.Expires = expires
	return e
}

func put(a store.Address, e *store.Entry) store.Write {
	return store.Write{Address: a, Action: store.Put, Entry: e}
}

func (s subject) try(writes ...store.Write) error {
	return s.store.Commit(s.Context(), store.Commit{Writes: writes, Now: clock})
}

func (s subject) commit(writes ...store.Write) {
	s.Helper()
	s.must(s.try(writes...))
}

func (s subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) get(a store.Address) *store.Entry {
	s.Helper()
	entries, err := s.store.Get(s.Context(), store.Read{Addresses: []store.Address{a}})
	s.must(err)
	if e := entries[0]; e != nil && e.Object.Name != "" {
		s.must(s.store.(store.Offloader).Load(s.Context(), e))
		e.Object = store.Object{}
	}
	return entries[0]
}

func (s subject) expect(a store.Address, want *store.Entry) {
	s.Helper()
	if want != nil {
		keyed := *want
		keyed.Key = a.Key
		want = &keyed
	}
	if got := s.get(a); !cmp.Equal(want, got) {
		s.Errorf("%q holds %.300s, want %.300s", a, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func failedWrites(err error) map[int]*store.Entry {
	if failure, ok := errors.AsType[*store.ConditionError](err); ok {
		return failure.Failed
	}
	return nil
}
