package dynamo

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// besideASteadyWriter runs work while another container puts small keys back to back.
func besideASteadyWriter(s *site.Site, work func()) {
	rival := s.Via(s.NewManager(nil))
	rival.Fill("steady", "0")
	var stop atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for !stop.Load() {
			rival.Fill("steady", "1")
		}
	})
	defer writer.Wait()
	defer stop.Store(true)
	work()
}

func TestASteadyWriterStarvesNoLargeValueInItsJournal(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	document := func(n, size int) string {
		return fmt.Sprintf(`{"email":"%d","text":"%s"}`, n, strings.Repeat("t", size))
	}
	add := func(key string) op.Member { return &op.Patch{Key: key, Add: map[string]int64{"n": 1}} }
	for name, c := range map[string]struct {
		write     op.Op
		downloads int
	}{
		"a patch":        {add("k"), 1},
		"an indexed put": {&op.Put{Key: "k", Value: document(3, 50_000)}, 1},
		"a revert":       {&op.Revert{Key: "k"}, 1},
		"a txn":          {&op.Txn{Ops: []op.Member{add("k"), add("k2")}}, 2},
		"a batch":        {&op.Batch{Ops: []op.Member{add("k"), add("k2")}}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := withJournal(withUniqueIndex(site.OnTable(t, emulator)))
			s.Fill("k", document(1, 50_001), "k", document(2, 50_000), "k2", document(4, 50_000))
			if name == "a revert" { // the index would load the value that it replaces as well
				s.Fill("k", document(1, 50_001), "k", "{}")
			}
			inFakeTime(s, func(s *site.Site) {
				s.Proxy.Reset()
				besideASteadyWriter(s, func() {
					if outcomes, ok := s.Do(c.write).(*op.Outcomes); ok && outcomes.Results[0].Err != nil {
						s.Error(outcomes.Results[0].Err)
					}
				})
				downloads := slices.DeleteFunc(s.Proxy.Ops(), func(name string) bool { return name != "GetObject" })
				site.Same(s, "the number of downloads", len(downloads), c.downloads)
			})
		})
	}
}

// The throttled get is the one that finds the lease run out, and so asks for the catalog with its key.
func TestAThrottledKeyHoldsUpNoOtherRequest(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Fill("hot", "1", "cold", "2")
	s.Advance(idle)
	s.Proxy.Script(faults.Rule{Op: "BatchGetItem", Fault: faults.Throttle, Before: func() {
		// The hot key's call cannot end before these have.
		s.Holds("cold", "2")
		if err := s.Err(&op.Put{Key: "cold", Value: "3"}); err != nil {
			t.Error(err)
		}
		if slices.Contains(s.Proxy.Ops()[1:], "BatchGetItem") {
			t.Errorf("the others waited until the hot key's call was given up: %v", s.Proxy.Ops())
		}
	}})
	s.Proxy.Reset()
	s.Holds("hot", "1")
	site.Same(s, "the throttled calls", s.Proxy.Count(faults.Throttle), 1)
}
