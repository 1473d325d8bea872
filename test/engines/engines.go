// Package engines gives a test or a benchmark an empty store of each kind.
package engines

import (
	"testing"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/disk"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/store/memory"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

// An Opener returns an empty store that lasts until the test ends.
type Opener func(testing.TB) store.Store

// A Set runs a subtest for each of some engines.
type Set func(*testing.T, func(*testing.T, Opener))

// Local is the Set of the engines that need only Go.
func Local(t *testing.T, run func(*testing.T, Opener)) {
	t.Run("memory", func(t *testing.T) { run(t, Memory) })
	t.Run("disk", func(t *testing.T) { run(t, Disk) })
}

// Emulated is the Set of the DynamoDB engine alone. Its stores share one emulator.
func Emulated(t *testing.T, run func(*testing.T, Opener)) {
	t.Run("dynamodb", func(t *testing.T) {
		emulator := rig.StartEmulator(t)
		run(t, func(t testing.TB) store.Store { return dynamo.New(emulator.NewTable(t).Options(emulator.URL)) })
	})
}

// ItemByItem is Emulated behind a proxy that applies a transaction's items one at a time, as DynamoDB does.
// It is slower, and differs only for cases in which requests overlap.
func ItemByItem(t *testing.T, run func(*testing.T, Opener)) {
	t.Run("dynamodb", func(t *testing.T) {
		emulator := rig.StartEmulator(t)
		run(t, func(t testing.TB) store.Store {
			proxy := faults.Start(t, emulator.URL)
			proxy.SetRates(1, faults.Rates{ItemByItem: 1})
			return dynamo.New(emulator.NewTable(t).Options(proxy.URL))
		})
	})
}

// Each is the Set of all engines.
func Each(t *testing.T, run func(*testing.T, Opener)) {
	Local(t, run)
	Emulated(t, run)
}

// Memory is an Opener.
func Memory(testing.TB) store.Store { return memory.New(memory.Options{}) }

// Disk is an Opener.
func Disk(t testing.TB) store.Store {
	t.Helper()
	s, err := disk.Open(disk.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}
