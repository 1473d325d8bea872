package core_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/newbucket"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/site"
)

// The other tests show that nothing wrong happens. These show that work ends: each draws a store
// that is slow in some ways and has a fault that never heals, and demands that every call gets
// further, until the work ends or fails with its cause.

var livenessSeeds = flag.Int("liveness.seeds", 24, "how many stores each simulation draws")

// A simulation is a site on a slowTable, whose clock is that of a synctest bubble.
type simulation struct {
	*site.Site
	random *rand.Rand
	table  *slowTable
	nodes  []string
	// deadline is how long each call has. If warm is false, each is made in a new container.
	deadline time.Duration
	warm     bool
	keys     []string
}

func pick[T any](s *simulation, choices ...T) T { return choices[s.random.IntN(len(choices))] }

func simulate(t *testing.T, run func(*simulation)) {
	t.Parallel()
	for seed := range site.Size(*livenessSeeds, 6) {
		t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				table := newSlowTable(t)
				s := &simulation{Site: site.New(t, table, core.WithClock(time.Now)), random: rand.New(rand.NewPCG(uint64(seed), 0)), table: table, nodes: site.Nodes()}
				run(s)
			})
		})
	}
}

// fill stores records of one drawn size, while the table is still fast.
func (s *simulation) fill(sizes ...int) {
	size, count := pick(s, sizes...), pick(s, 40, 160)
	if size < 1<<10 {
		count *= 10
	}
	for i := range count {
		s.keys = append(s.keys, fmt.Sprintf("record:%04d", i))
		s.Fill(s.keys[i], fmt.Sprintf(`{"pad":"%s","n":%d}`, strings.Repeat("p", size), i))
	}
	s.Logf("%d records of %d bytes", count, size)
}

func (s *simulation) slowDown() {
	const ms = time.Millisecond
	s.table.callTime, s.table.objectTime, s.table.units = pick(s, 2*ms, 25*ms, 100*ms), pick(s, 20*ms, 180*ms, 700*ms), pick(s, 1000, 300, 100)
	s.deadline, s.warm = pick(s, 6*time.Second, 14*time.Second, 28*time.Second), pick(s, true, false)
	s.Logf("calls of %v and %v, %d units, a deadline of %v, warm: %t", s.table.callTime, s.table.objectTime, s.table.units, s.deadline, s.warm)
}

func (s *simulation) newContainer() { s.Manager = s.NewManager(s.nodes, core.WithClock(time.Now)) }

// call runs an operation a minute after the last, as the schedule and a queue's redeliveries do.
func (s *simulation) call(o op.Op) (any, error) {
	if time.Sleep(time.Minute); !s.warm {
		s.newContainer()
	}
	ctx, cancel := context.WithTimeout(s.Context(), s.deadline)
	defer cancel()
	return s.Manager.Do(ctx, core.Owner(), o)
}

// position returns how far all work has come, by what it has saved.
func (s *simulation) position() (saved []map[string]any) {
	page, err := s.table.Store.Scan(s.Context(), store.Range{Shard: store.Shard{Space: "system"}, Limit: 10})
	s.Must(err)
	for _, e := range page.Entries {
		var fields map[string]any
		s.Must(json.Unmarshal([]byte(e.Value), &fields))
		if delete(fields, "stalls"); e.Key != "place" || fields["task"] != 0.0 || fields["scanned"] != 0.0 {
			saved = append(saved, fields)
		}
	}
	return saved
}

// maintainUntil calls maintain until ended, which may look at the call's error. Each call must get further.
func (s *simulation) maintainUntil(ended func(error) bool) (calls int) {
	for calls = 1; calls < 1000; calls++ {
		before := fmt.Sprint(s.position())
		reply, err := s.call(&op.Maintain{})
		if ended(err) {
			return calls
		}
		if fmt.Sprint(s.position()) == before {
			s.Fatalf("call %d got no further than %s, and said %+v, %v", calls, before, reply, err)
		}
	}
	s.Fatal("the work never ends")
	return calls
}

// failsFor demands that maintenance soon reports a cause, so that the alarm fires.
func (s *simulation) failsFor(cause error) {
	for idle := 0; idle <= 3; idle++ {
		before := fmt.Sprint(s.position())
		if _, err := s.call(&op.Maintain{}); errors.Is(err, cause) && strings.Contains(err.Error(), cause.Error()) {
			return
		}
		if fmt.Sprint(s.position()) != before {
			idle = 0
		}
	}
	s.Fatalf("maintenance stands still, and does not say that %v", cause)
}

// finishes runs maintenance under one drawn fault. done tells whether the work has ended well.
func (s *simulation) finishes(done func() bool, lostObject func(key string)) {
	fault := pick(s, "none", "none", "unlistable", "unlistable", "lost object", "full", "jammed")
	s.Log("fault:", fault)
	switch fault {
	case "unlistable":
		s.table.unlistable = true
	case "full":
		s.table.full = true
		s.failsFor(store.ErrFull)
		return
	case "jammed":
		s.table.jammed = true
		s.failsFor(store.ErrThrottled)
		return
	case "lost object":
		key := pick(s, s.keys...)
		s.Fill(key, `{"n":-1,"pad":"`+strings.Repeat("p", maxInline)+`"}`)
		delete(s.table.objects, fmt.Sprintf("%06d", s.table.made))
		time.Sleep(newbucket.SettlingTime)
		lostObject(key)
		return
	}
	calls := s.maintainUntil(func(err error) bool {
		if errors.Is(err, errBucket) != s.table.unlistable || err != nil && !s.table.unlistable {
			s.Fatalf("maintain: %v", err)
		}
		return done()
	})
	// The steps take some calls whatever the size. A call that has time for more than a page must do more.
	if most := 12 + len(s.keys)/500; s.table.callTime < 10*time.Millisecond && s.table.units == 1000 && s.table.made == 0 && calls > most {
		s.Errorf("a fast store took %d calls, want at most %d", calls, most)
	}
}

// An index is built, or fails and names the key, or maintain says what hinders it. It can be dropped from a
// full store.
func TestEveryBuildEnds(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.fill(100, 10<<10, 30<<10, 40<<10)
		s.Do(&op.IndexCreate{Name: "n", Field: "n", Unique: pick(s, false, true), Clustered: pick(s, false, true)})
		s.slowDown()
		index := func() op.Index { return s.Do(&op.IndexList{}).(*op.Indexes).Indexes[0] }
		s.finishes(func() bool { return index().State == op.IndexReady }, func(key string) {
			s.maintainUntil(func(error) bool { return index().State != op.IndexBuilding })
			if x := index(); x.State != op.IndexFailed || !strings.Contains(x.Error, key) {
				s.Errorf("the index is %s (%s), and %s has lost its object", x.State, x.Error, key)
			}
		})
		if index().State == op.IndexReady {
			site.Same(s.Site, "entries", len(s.indexEntries()), len(s.keys))
		} else if !s.table.jammed { // it can be given up, even in a full store
			s.Do(&op.IndexDrop{Name: "n"})
			s.maintainUntil(func(error) bool { return !strings.Contains(fmt.Sprint(s.position()), "field:n") })
			site.Same(s.Site, "entries", s.indexEntries(), nil)
		}
	})
}

func (s *simulation) indexEntries() (entries []*store.Entry) {
	for _, node := range s.nodes {
		entries = append(entries, s.Stored(store.Shard{Space: "index-1", Node: node})...)
	}
	return entries
}

func TestEveryMoveEnds(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.fill(100, 10<<10, 30<<10, 40<<10)
		s.nodes = pick(s, []string{"a", "b", "c", "d"}, []string{"a"}, []string{"x", "y"})
		s.newContainer()
		s.slowDown()
		moved := func() bool {
			ring := s.Do(&op.Ring{}).(*op.RingState)
			return ring.Change == nil && slices.EqualFunc(ring.Nodes, s.nodes, func(n op.Node, name string) bool { return n.Name == name })
		}
		s.finishes(moved, func(string) { s.maintainUntil(func(error) bool { return moved() }) })
		listed := 0
		for o := (&op.List{Limit: op.MaxPage}); listed == 0 || o.Cursor != ""; {
			page := s.Do(o).(*op.Page)
			listed, o.Cursor = listed+len(page.Entries), page.Cursor
		}
		site.Same(s.Site, "keys", listed, len(s.keys))
	})
}

// An object that cannot be removed does not hold up the removal of others.
func TestEveryCollectionEnds(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.fill(40 << 10)
		s.Do(&op.Purge{All: true})
		s.table.undeletable = fmt.Sprintf("%06d", 1+s.random.IntN(len(s.keys)))
		s.slowDown()
		time.Sleep(25 * time.Hour)
		reported := false
		s.maintainUntil(func(err error) bool {
			reported = reported || errors.Is(err, errBucket)
			return len(s.table.objects) == 1 && reported
		})
	})
}

// Each delivery of a batch gets further than the last.
func TestEveryRedeliveredBatchEnds(t *testing.T) {
	simulate(t, func(s *simulation) {
		batch, keys := &op.Batch{IdempotencyKey: "message"}, pick(s, 1, 1, 2, 40)
		for i := range pick(s, 200, 1000) {
			batch.Ops = append(batch.Ops, &op.Incr{Key: fmt.Sprint(i % keys)})
		}
		s.slowDown()
		for delivery, applied := 1, 0; applied < len(batch.Ops); delivery++ {
			reply, err := s.call(batch)
			s.Must(err)
			before := applied
			applied = len(slices.DeleteFunc(reply.(*op.Outcomes).Results, func(o op.Outcome) bool { return o.Err != nil }))
			if applied <= before {
				s.Fatalf("delivery %d stands at %d of %d, as the last did", delivery, applied, len(batch.Ops))
			}
		}
		for key := range keys {
			s.Holds(fmt.Sprint(key), strconv.Itoa(len(batch.Ops)/keys))
		}
	})
}

func TestAKeyWhoseObjectIsLostCanBeReplaced(t *testing.T) { synctest.Test(t, replaceLostObjects) }

func replaceLostObjects(t *testing.T) {
	for _, write := range []op.Op{
		&op.Put{Key: "k", Value: `{"n":1}`}, &op.Delete{Key: "k"}, &op.Purge{All: true}, &op.Batch{Ops: []op.Member{&op.Delete{Key: "k"}, &op.Delete{Key: "j"}}},
	} {
		table := newSlowTable(t)
		s := site.New(t, table)
		s.Do(&op.IndexCreate{Name: "n", Field: "n", Unique: true})
		s.Settle()
		s.Fill("k", `{"n":1,"pad":"`+strings.Repeat("p", maxInline)+`"}`)
		clear(table.objects)
		// While the object is young it may yet appear, so its claim on n=1 must not be left behind.
		s.Refuses(&op.Put{Key: "k", Value: `{"n":2}`}, op.ErrUnavailable)
		s.Advance(newbucket.SettlingTime)
		s.Refuses(&op.Get{Key: "k"}, op.ErrUnavailable)
		s.Do(write)
		s.Do(&op.Delete{Key: "k"})
		s.Fill("heir", `{"n":1}`)
	}
}
