package routed_test

import (
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

// sharedMemory is a memory engine that several stores may use, as they do a table.
type sharedMemory struct{ store.Store }

func (sharedMemory) Traits() store.Traits { return store.Traits{Shared: true} }

// A fleet is processes on one engine, and their clock.
type fleet struct {
	*testing.T
	engine store.Store
	now    time.Time
}

func newFleet(t *testing.T) *fleet {
	return &fleet{T: t, engine: sharedMemory{memory.New(memory.Options{})}, now: time.Unix(1e9, 0)}
}

func (f *fleet) process() *routed.Store {
	clock := func() time.Time { return f.now }
	return routed.New(routed.Options{Engine: f.engine, Clock: clock, Log: slog.New(slog.DiscardHandler), Wanted: []string{"a", "b", "c"}})
}

func (f *fleet) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fleet) put(key, value string, ttl time.Duration) {
	f.Helper()
	f.must(f.process().Write(f.Context(), func(d *routed.Draft) error {
		e := d.NewEntry(value)
		if ttl > 0 {
			e.Expires = d.Now + ttl.Milliseconds()
		}
		d.Cell(catalog.Record(key)).Write(e)
		return d.Commit(f.Context())
	}))
}

func TestAWriteIsMadeAgainIfWhatItReadHasChanged(t *testing.T) {
	f := newFleet(t)
	f.put("source", "first", 0)
	var seen []string
	f.must(f.process().Write(t.Context(), func(d *routed.Draft) error {
		source := catalog.Record("source")
		f.must(d.Fetch(t.Context(), store.Read{}, source))
		seen = append(seen, d.Cell(source).Before.Value)
		if len(seen) == 1 {
			f.put("source", "second", 0)
		}
		d.Cell(catalog.Record("copy")).Write(d.NewEntry(d.Cell(source).Before.Value))
		return d.Commit(t.Context())
	}))
	if want := []string{"first", "second"}; !slices.Equal(seen, want) {
		t.Errorf("the attempts saw %q, want %q", seen, want)
	}
}

func TestTheCallersOwnConditionIsNotTriedAgain(t *testing.T) {
	f := newFleet(t)
	f.put("k", "taken", 0)
	var cell *routed.Cell
	err := f.process().Write(t.Context(), func(d *routed.Draft) error {
		if cell != nil {
			t.Fatal("a second attempt was made")
		}
		cell = d.Cell(catalog.Record("k"))
		cell.If.Kind = store.Absent
		cell.Write(d.NewEntry("mine"))
		return d.Commit(t.Context())
	})
	if unmet, ok := errors.AsType[*routed.UnmetError](err); !ok || unmet.Found[cell].Value != "taken" {
		t.Errorf("got %v, want the entry that failed the condition", err)
	}
}

func TestAViewOutlivesItsLeaseOnlyIfTheCatalogIsUnchanged(t *testing.T) {
	f := newFleet(t)
	f.must(f.process().ViewOnce(t.Context(), func(v *routed.View) error {
		read := func() error {
			_, err := v.Read(t.Context(), store.Read{}, catalog.Record("k"))
			return err
		}
		f.now = f.now.Add(time.Minute)
		f.must(read())

		f.must(f.process().EditCatalog(t.Context(), func(c *catalog.Catalog) error {
			c.Epoch++
			return nil
		}))
		f.must(read()) // within the lease that the first read has renewed
		f.now = f.now.Add(time.Minute)
		if err := read(); !errors.Is(err, routed.ErrRetry) {
			t.Errorf("a read by an outdated layout got %v", err)
		}
		return nil
	}))
}

func TestAWalkMergesTheNodesInOrderAndSkipsWhatHasExpired(t *testing.T) {
	f := newFleet(t)
	for _, key := range []string{"e", "a", "d", "f", "c"} {
		f.put(key, "", 0)
	}
	f.put("b", "", time.Second)
	f.now = f.now.Add(time.Second)
	f.must(f.process().View(t.Context(), func(v *routed.View) error {
		entries, last, err := v.Walk(keyspace.Records, store.Range{Limit: 4}).Take(t.Context(), 4, 0)
		var keys []string
		for _, e := range entries {
			keys = append(keys, e.Key)
		}
		if want := []string{"a", "c", "d", "e"}; !slices.Equal(keys, want) || last != "e" {
			t.Errorf("got %q, to go on after %q; want %q", keys, last, want)
		}
		return err
	}))
}
