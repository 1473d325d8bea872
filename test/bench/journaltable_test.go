package bench

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

// BenchmarkJournalOnATable has many write, and then many watch, one journal on the emulator, at 10 ms a call.
func BenchmarkJournalOnATable(b *testing.B) {
	emulator := rig.StartEmulator(b)
	table, proxy := newTableForOne(b, emulator), faults.Start(b, emulator.URL)
	var waiting sync.WaitGroup
	j := newJournaled(b, dynamo.New(table.Options(proxy.URL)), core.WithWaiting(func(ctx context.Context) (context.Context, func()) {
		waiting.Done()
		return ctx, func() {}
	}))
	for j.do(&op.JournalList{}).(*op.Journals).Journals[0].State != op.JournalReady {
		j.do(&op.Maintain{})
	}
	proxy.SetDelay(10 * time.Millisecond)

	const watchers = 500
	heard := figure{unit: "ms"}
	for i := range 3 {
		cursor := j.do(&op.Changes{Prefix: new("users:")}).(*op.ChangesPage).Cursor
		var all sync.WaitGroup
		waiting.Add(watchers)
		for range watchers {
			all.Go(func() {
				page := j.do(&op.Changes{Prefix: new("users:"), Cursor: cursor, Values: true, Wait: op.MaxWait}).(*op.ChangesPage)
				if len(page.Changes) != 1 {
					b.Errorf("a watcher heard of %+v", page.Changes)
				}
			})
		}
		waiting.Wait()
		start := time.Now()
		j.do(smallPut(key(i)))
		all.Wait()
		heard.samples = append(heard.samples, time.Since(start).Seconds()*1e3)
	}
	report(b, "The last of 500 watchers hears of a put, DynamoDB", heard)

	many, one := figure{unit: "a second"}, figure{name: "one writer", unit: "a second"}
	put := func(i int) { j.do(smallPut(key(i))) }
	for range 5 {
		many.samples = append(many.samples, rateOf(32, put))
		one.samples = append(one.samples, rateOf(1, put))
	}
	compare(b, "Puts under one journal, DynamoDB", many, one)
}
