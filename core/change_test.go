package core_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/history"
	"github.com/ringkv/ringkv/test/site"
)

func forEachPlan(t *testing.T, test func(*testing.T, plan)) {
	one, two := []string{"a"}, []string{"a", "b"} // few, since each node adds calls and each call a run
	for _, p := range []plan{
		{"add a node", one, two, nil},
		{"remove a node", two, one, nil},
		{"add and remove", two, []string{"b", "c"}, nil},
		{"build a clustered index", two, two, &op.IndexCreate{Name: indexName, Field: "serial", Clustered: true}},
		{"build a unique index", two, two, &op.IndexCreate{Name: indexName, Field: "serial", Unique: true}},
		{"drop an index", two, two, &op.IndexDrop{Name: indexName}},
	} {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

// stride is how far apart the calls or steps are that a test tries. Only -short passes any over.
func stride() int { return site.Size(1, 11) }

// atEveryCall makes the change once per call of the maintainers that picks accepts, and
// has disturb handle that call. Runs are alike up to there, so no call is passed over.
func atEveryCall(t *testing.T, picks func(storeCall) bool, disturb func(f *fleet, who int, c storeCall) error) {
	forEachPlan(t, func(t *testing.T, p plan) {
		for target := 1; ; target += stride() {
			f, calls := newFleet(t, p), 0
			f.disturb = func(who int, c storeCall) error {
				if picks(c) {
					if calls++; calls == target {
						return disturb(f, who, c)
					}
				}
				return c.send()
			}
			if err := f.run(); err != nil {
				t.Fatalf("at call %d of %d: %.1500v", target, calls, err)
			}
			if calls == 0 {
				t.Fatal("the change made no call to disturb")
			}
			if calls < target {
				t.Logf("the change makes %d such calls", calls)
				return
			}
		}
	})
}

func anyCall(storeCall) bool { return true }

func TestAChangeSurvivesAFailureBeforeEveryCall(t *testing.T) {
	atEveryCall(t, anyCall, func(*fleet, int, storeCall) error { return errInjected })
}

func TestAChangeSurvivesAFailureAfterEveryCall(t *testing.T) {
	atEveryCall(t, anyCall, func(_ *fleet, _ int, c storeCall) error {
		if _ = c.send(); c.writes == nil { // the answer is lost, whatever it was
			return errInjected
		}
		return fmt.Errorf("%w: %w", store.ErrOutcomeUnknown, errInjected)
	})
}

func TestAMaintainerThatThawsAfterTheChangeDoesNoHarm(t *testing.T) {
	atEveryCall(t, func(c storeCall) bool { return c.placed || c.writes != nil }, func(f *fleet, who int, c storeCall) error {
		f.finish(1 - who)
		f.wait()
		return c.send()
	})
}

// If the step were dated from before the freeze, the next could follow it at once.
func TestAMaintainerFrozenAsItTakesAStepDoesNotShortenIt(t *testing.T) {
	atEveryCall(t, storeCall.writesCatalog, func(f *fleet, _ int, c storeCall) error {
		f.wait()
		return c.send()
	})
}

func TestTwoMaintainersMayOvertakeEachOther(t *testing.T) {
	forEachPlan(t, func(t *testing.T, p plan) {
		for period := 1; period <= site.Size(7, 2); period++ {
			f, calls := newFleet(t, p), 0
			f.begin()
			f.disturb = func(who int, c storeCall) error {
				if calls++; calls%period == 0 {
					f.turn(1 - who)
				}
				return c.send()
			}
			f.finish(0, 1)
			if err := f.verdict(); err != nil {
				t.Fatalf("overtaken at one call in %d: %.1500v", period, err)
			}
		}
	})
}

func TestARequestFrozenPastItsLeaseFollowsTheNewLayout(t *testing.T) {
	requests := map[string]func(*fleet, string){
		"get":    func(f *fleet, key string) { f.get(f.sleeper, key) },
		"put":    func(f *fleet, key string) { f.put(f.sleeper, op.Put{Key: key}) },
		"delete": func(f *fleet, key string) { f.remove(f.sleeper, key) },
	}
	forEachPlan(t, func(t *testing.T, p plan) {
		for name, request := range requests {
			for step, over := 0, false; !over; step += stride() {
				f := newFleet(t, p)
				key := f.newKey()
				f.put(f.behind, op.Put{Key: key})
				for f.begin(); f.steps < step && !over; {
					over = f.turn(0)
				}
				f.ask(f.sleeper, &op.Ring{})
				f.sleeper.link.around = func(c storeCall) error {
					if name == "get" || c.writes != nil {
						f.sleeper.link.around = nil
						f.finish(0, 1)
						f.wait()
					}
					return c.send()
				}
				request(f, key)
				f.get(f.ahead, key)
				if err := f.verdict(); err != nil {
					t.Fatalf("a %s frozen after %d steps: %.1500v", name, step, err)
				}
			}
		}
	})
}

func TestLeavingOutAStepBreaksTheChange(t *testing.T) {
	forEachPlan(t, func(t *testing.T, p plan) {
		harm := map[string]error{
			"delete-only": nil, // the backfill removes what has no source
			"write":       errLost,
			"backfill":    errLost,
			"read":        history.ErrNotLinearizable,
			"new-only":    errStray,
			"sweep":       errStray,
		}
		if p.builds() {
			harm = map[string]error{"delete-only": errStray, "write": errLost, "backfill": errLost}
		} else if p.drops() {
			harm = map[string]error{"write": errAnswer, "delete-only": errStray, "sweep": errStray}
		}
		for step, want := range harm {
			if err := newFleet(t, p, core.WithoutStep(step)).run(); !errors.Is(err, want) {
				t.Errorf("without %s: want %v, got %.1500v", step, want, err)
			}
		}
	})
}
