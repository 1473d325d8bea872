package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/engines"
)

var journalChanges = flag.Int("journal-changes", 1_000_000, "how many changes the larger journal of BenchmarkJournalBySize has")

// changesPerKey is the length of each key's history.
const changesPerKey = 10

// A journaled is a manager with a journal on the keys that key returns.
type journaled struct {
	b       *testing.B
	manager *core.Manager
}

func newJournaled(b *testing.B, engine store.Store, options ...core.Option) journaled {
	m, err := core.NewManager([]string{"node-a", "node-b", "node-c"}, append(options, core.WithStore(engine))...)
	if err != nil {
		b.Fatal(err)
	}
	j := journaled{b, m}
	j.do(&op.JournalCreate{Name: "users", Prefix: "users:"})
	return j
}

// do may be called from any goroutine. A failure ends that one.
func (j journaled) do(o op.Op) any {
	reply, err := j.manager.Do(j.b.Context(), core.Owner(), o)
	if err != nil {
		j.b.Error(err)
		runtime.Goexit()
	}
	return reply
}

func (j journaled) putAll(first, n int) {
	batch := &op.Batch{}
	for i := range n {
		batch.Ops = append(batch.Ops, smallPut(key(first+i)))
	}
	for _, outcome := range j.do(batch).(*op.Outcomes).Results {
		if outcome.Err != nil {
			j.b.Fatal(outcome.Err)
		}
	}
}

func smallPut(key string) *op.Put {
	return &op.Put{Key: key, Value: fmt.Sprintf(`{"seen":%d,"plan":"free"}`, rand.Uint32())}
}

func (f *figure) addTime(since time.Time) {
	f.samples = append(f.samples, time.Since(since).Seconds()*1e6)
}

// BenchmarkJournalWatch times a put, and a waiting watcher's reply, from the put's start.
func BenchmarkJournalWatch(b *testing.B) {
	waiting := make(chan struct{})
	j := newJournaled(b, engines.Disk(b), core.WithWaiting(func(ctx context.Context) (context.Context, func()) {
		waiting <- struct{}{}
		return ctx, func() {}
	}))
	put, heard := figure{name: "the put", unit: "µs"}, figure{unit: "µs"}
	for i := range 1000 {
		var start time.Time
		var watcher sync.WaitGroup
		watcher.Go(func() {
			page := j.do(&op.Changes{Prefix: new("users:"), Values: true, Wait: op.MaxWait}).(*op.ChangesPage)
			if heard.addTime(start); len(page.Changes) != 1 || page.Changes[0].Key != key(i) {
				b.Errorf("the watcher heard of %+v", page.Changes)
			}
		})
		<-waiting
		start = time.Now()
		j.do(smallPut(key(i)))
		put.addTime(start)
		watcher.Wait()
	}
	compare(b, "A watcher hears of a put", heard, put)
}

// BenchmarkJournalBySize reads from random places in a journal of a million changes, and in one of a hundredth of that, in turn.
func BenchmarkJournalBySize(b *testing.B) {
	type side struct {
		journaled
		keys, revisions int
		history, page   figure
	}
	var sides []*side
	for _, changes := range []int{*journalChanges, *journalChanges / 100} {
		s := &side{journaled: newJournaled(b, engines.Disk(b)), keys: changes / changesPerKey, history: figure{unit: "µs"}, page: figure{unit: "µs"}}
		for range changesPerKey {
			for first := 0; first < s.keys; first += op.MaxMembers {
				s.putAll(first, min(op.MaxMembers, s.keys-first))
			}
		}
		s.revisions, sides = int(s.do(&op.JournalList{}).(*op.Journals).Journals[0].Revision), append(sides, s)
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		for _, s := range sides {
			start := time.Now()
			history := s.do(&op.History{Key: key(random.IntN(s.keys)), Values: true}).(*op.HistoryPage)
			s.history.addTime(start)
			start = time.Now()
			page := s.do(&op.Changes{Prefix: new("users:"), After: op.AtRevision(int64(random.IntN(s.revisions - 10))), Values: true}).(*op.ChangesPage)
			if s.page.addTime(start); len(history.Changes) != changesPerKey || len(page.Changes) < pageSize {
				b.Fatalf("a history of %d, and a page of %d", len(history.Changes), len(page.Changes))
			}
		}
	}
	compare(b, "A key's history of 10 among a million changes", sides[0].history, sides[1].history.named("10,000 changes"))
	compare(b, "A page of 100 among a million changes", sides[0].page, sides[1].page.named("10,000 changes"))
}

// BenchmarkJournalWrites counts the puts that 32 writers make under one journal, and outside it, in turn.
func BenchmarkJournalWrites(b *testing.B) {
	for name, open := range map[string]engines.Opener{"memory": engines.Memory, "disk": engines.Disk} {
		j := newJournaled(b, open(b))
		inside, outside, batched := figure{unit: "a second"}, figure{name: "no journal", unit: "a second"}, figure{unit: "a second"}
		for range 5 {
			inside.samples = append(inside.samples, rateOf(32, func(i int) { j.do(smallPut(key(i % 10_000))) }))
			outside.samples = append(outside.samples, rateOf(32, func(i int) { j.do(smallPut("other:" + key(i%10_000))) }))
			batched.samples = append(batched.samples, op.MaxMembers*rateOf(1, func(int) { j.putAll(0, op.MaxMembers) }))
		}
		compare(b, "Puts under one journal, "+name, inside, outside)
		report(b, "Puts under one journal in batches, "+name, batched)
	}
}

// rateOf returns how often in a second some writers together run work, which gets a new number each time.
func rateOf(writers int, work func(int)) float64 {
	var done atomic.Int64
	var all sync.WaitGroup
	start := time.Now()
	for range writers {
		all.Go(func() {
			for time.Since(start) < 300*time.Millisecond {
				work(int(done.Add(1)))
			}
		})
	}
	all.Wait()
	return float64(done.Load()) / time.Since(start).Seconds()
}
