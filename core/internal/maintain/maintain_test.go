package maintain_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/maintain"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

const keys = 100

// A table is a memory engine that several processes share, with their clock. Its keys start on the node "old".
type table struct {
	store.Store
	t   *testing.T
	now time.Time
	// throttles makes it refuse maintenance's commits.
	throttles bool
}

func (*table) Traits() store.Traits { return store.Traits{Shared: true} }

func (tb *table) Commit(ctx context.Context, c store.Commit) error {
	if tb.throttles && c.Background {
		return store.ErrThrottled
	}
	return tb.Store.Commit(ctx, c)
}

func newTable(t *testing.T) *table {
	tb := &table{Store: memory.New(memory.Options{}), t: t, now: time.Unix(1e9, 0)}
	tb.must(tb.process("old").Write(t.Context(), func(d *routed.Draft) error {
		for i := range keys {
			d.Cell(catalog.Record(fmt.Sprint(i))).Write(d.NewEntry("value"))
		}
		return d.Commit(t.Context())
	}))
	return tb
}

func (tb *table) must(err error) {
	tb.t.Helper()
	if err != nil {
		tb.t.Fatal(err)
	}
}

func (tb *table) process(wanted string) *routed.Store {
	clock := func() time.Time { return tb.now }
	return routed.New(routed.Options{Engine: tb, Clock: clock, Log: slog.New(slog.DiscardHandler), Wanted: []string{wanted}})
}

// slice runs the shortest slice a minute later, in a new process that wants the node "new".
func (tb *table) slice() (*op.Progress, error) {
	tb.now = tb.now.Add(time.Minute)
	m := &maintain.Maintainer{Store: tb.process("new")}
	return m.Run(tb.t.Context(), 0)
}

func (tb *table) step() catalog.Step {
	l, err := tb.process("new").Layout(tb.t.Context())
	tb.must(err)
	return l.Step
}

func (tb *table) keysOn(node string) int {
	page, err := tb.Scan(tb.t.Context(), store.Range{Shard: store.Shard{Space: keyspace.Records, Node: node}, Limit: keys})
	tb.must(err)
	return len(page.Entries)
}

func TestSlicesInManyProcessesFinishAChangeByTheirCheckpoint(t *testing.T) {
	tb := newTable(t)
	for range 100 {
		progress, err := tb.slice()
		tb.must(err)
		if progress.Done {
			break
		}
	}
	if tb.step() != catalog.NoStep || tb.keysOn("new") != keys || tb.keysOn("old") != 0 {
		t.Errorf("at step %q, %d keys are on the new node and %d on the old", tb.step(), tb.keysOn("new"), tb.keysOn("old"))
	}
}

func TestAStepWaitsUntilEveryProcessKnowsOfTheLast(t *testing.T) {
	tb := newTable(t)
	m := &maintain.Maintainer{Store: tb.process("new")}
	for _, c := range []struct {
		after time.Duration
		want  catalog.Step
	}{{0, catalog.DeleteOnly}, {49 * time.Second, catalog.DeleteOnly}, {time.Second, catalog.Write}} {
		tb.now = tb.now.Add(c.after)
		progress, err := m.Run(t.Context(), time.Hour)
		tb.must(err)
		if progress.Done || tb.step() != c.want {
			t.Errorf("%v later: %+v at step %q, want %q", c.after, progress, tb.step(), c.want)
		}
	}
}

func TestAPassiveMaintainerTakesNoStep(t *testing.T) {
	tb := newTable(t)
	m := &maintain.Maintainer{Store: tb.process("new"), Passive: true}
	progress, err := m.Run(t.Context(), time.Hour)
	if err != nil || progress.Done || tb.step() != catalog.NoStep {
		t.Errorf("got %+v (%v) at step %q, want the change pending and not begun", progress, err, tb.step())
	}
}

func TestTheThirdSliceWithoutProgressFailsWithTheCause(t *testing.T) {
	tb := newTable(t)
	tb.throttles = true
	for range 3 + 2 { // the steps up to the backfill, and two slices in vain
		_, err := tb.slice()
		tb.must(err)
	}
	if _, err := tb.slice(); !errors.Is(err, op.ErrUnavailable) || !strings.Contains(err.Error(), "throttling") {
		t.Errorf("got %v, want an error that names the throttle", err)
	}
}
