package moves

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/disk"
	"github.com/ringkv/ringkv/test/rig"
)

// inFolder opens a folder that no server is using.
func inFolder(t *testing.T, dir string, look func(*site.Site)) {
	engine, err := disk.Open(disk.Options{Dir: dir})
	s := site.New(t, engine)
	s.Must(err)
	defer func() { s.Must(engine.Close()) }()
	look(s)
}

func storedStep(s *site.Site) string {
	entries, err := s.Engine.Get(s.Context(), store.Read{Addresses: []store.Address{catalogAddress}})
	s.Must(err)
	var catalog struct{ Step string }
	s.Must(json.Unmarshal([]byte(entries[0].Value), &catalog))
	return catalog.Step
}

func TestDiskGrowsAndShrinksThroughKills(t *testing.T) {
	if testing.Short() {
		t.Skip("it restarts a server again and again")
	}
	t.Parallel()
	const stable = 60_000 // enough to keep the mover busy until it is killed
	dir := t.TempDir()
	var before map[string]store.Entry
	inFolder(t, dir, func(s *site.Site) {
		fillStable(onRealClock(s, three), stable)
		before = contents(s, "data", three)
	})
	serve := func(nodes []string) *rig.Server { return rig.Serve(t, settings(nodes, "KV_DIR="+dir)...) }
	f := frontOf(t, serve(three))
	f.mortal = true
	restart := func(nodes []string) (killedAt string) {
		f.server.Load().Kill()
		inFolder(t, dir, func(s *site.Site) { killedAt = storedStep(s) })
		f.server.Store(serve(nodes))
		return killedAt
	}

	writers, spanning := startLoad(t, f), &listing{front: f}
	for _, nodes := range [][]string{four, two} {
		writers.awaitRounds()
		spanning.page(1000)
		restart(nodes)
		var kills []string
		for _, step := range []string{"backfill", "backfill", "sweep"} {
			f.await("step "+step, func() bool {
				state := f.ring()
				c := state.Change
				return restsOn(state, nodes) || c != nil && c.Moved > 0 && (c.Step == step || c.Step == "sweep")
			})
			kills = append(kills, restart(nodes))
			spanning.page(1000)
		}
		t.Logf("to %v, killed at %q", nodes, kills)
		if !slices.ContainsFunc(kills, func(step string) bool { return step != "" }) {
			t.Errorf("the change to %v ended before the first kill", nodes)
		}
		f.await("the change to end", func() bool { return restsOn(f.ring(), nodes) })
	}
	writers.awaitRounds()
	spanning.finish(stable)
	busy := writers.finish()
	f.server.Load().Kill()

	inFolder(t, dir, func(s *site.Site) {
		after := contents(s, "data", two)
		if len(after) != stable+busy {
			t.Errorf("the folder has %d records, want %d", len(after), stable+busy)
		}
		maps.DeleteFunc(after, func(key string, _ store.Entry) bool { return !strings.HasPrefix(key, stablePrefix) })
		if !maps.Equal(before, after) {
			t.Error("entries that nobody wrote have changed")
		}
		contents(s, "receipt", two)
	})
}
