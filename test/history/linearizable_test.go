package history_test

import (
	"flag"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/history"
	"github.com/ringkv/ringkv/test/rig"
)

const patience = time.Minute

var seed = flag.Uint64("seed", 1, "the seed of the operations and the faults")

var nodes = []string{"red", "green", "blue"}

func manage(t *testing.T, s store.Store, options ...core.Option) *core.Manager {
	t.Helper()
	m, err := core.NewManager(nodes, append(options, core.WithStore(s))...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// verify demands a linearizable history in which each of the codes occurred.
func verify(t *testing.T, h *history.History, codes ...op.Code) {
	t.Helper()
	t.Logf("-seed %d: %d succeeded, %d refused, %d unavailable, %d unknown", *seed,
		h.Count(""), h.Count(op.ErrConditionFailed), h.Count(op.ErrUnavailable), h.Count(op.ErrOutcomeUnknown))
	if err := h.Check(patience); err != nil {
		t.Error(err)
	}
	for _, code := range append(codes, "", op.ErrNotFound, op.ErrConditionFailed) {
		if h.Count(code) == 0 {
			t.Errorf("no operation ended in %q", code)
		}
	}
}

func TestOneProcessIsLinearizable(t *testing.T) {
	for name, open := range map[string]engines.Opener{"memory": engines.Memory, "disk": engines.Disk} {
		t.Run(name, func(t *testing.T) {
			var h history.History
			history.Workload{Seed: *seed, Clients: 6, Operations: 300, Keys: 4, Expiring: true}.Run(t.Context(), &h, manage(t, open(t), core.WithClock(h.Now)))
			verify(t, &h)
			if failed := h.Count(op.ErrUnavailable) + h.Count(op.ErrOutcomeUnknown); failed > 0 {
				t.Errorf("%d operations failed on a healthy store", failed)
			}
		})
	}
}

// The faults are lost requests and replies, throttling and conflicts. Keys that expire meanwhile must obey
// the rule of expiry in docs/reference/guarantees.md.
func TestManagersOnAFaultyTableAreLinearizable(t *testing.T) {
	emulator := rig.StartEmulator(t)
	table, proxy := emulator.NewTable(t), faults.Start(t, emulator.URL)
	var h history.History
	managers := make([]*core.Manager, 3)
	for i := range managers {
		managers[i] = manage(t, dynamo.New(table.Options(proxy.URL)), core.WithClock(h.Now))
	}
	proxy.SetRates(*seed, faults.Losses())
	workload := history.Workload{Seed: *seed, Clients: 3, Operations: 100, Keys: 8, Expiring: true}
	workload.Run(t.Context(), &h, managers...)
	workload.ReadAll(t.Context(), &h, manage(t, dynamo.New(table.Options(emulator.URL)), core.WithClock(h.Now)))
	verify(t, &h, op.ErrOutcomeUnknown)
}
