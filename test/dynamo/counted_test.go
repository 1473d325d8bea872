package dynamo

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
)

// One call serves a small incr or touch of a live key, or a txn of puts, deletes and checks on distinct keys. It
// must have no idempotency key, and its keys must not be moving or under an index or a journal.
func TestAnUpdateOrABlindTxnIsOneCall(t *testing.T) {
	c := newContainer(site.OnOwnEmulator(t))
	post := func(status int, kind, body string) func() {
		return func() { c.send(status, "POST", "/_/"+kind, body) }
	}
	c.put("count", "0")
	version := c.put("session?ttl=60", "v")
	c.costs("incr", post(200, "incr", `{"key":"count"}`), "UpdateItem")
	c.costs("incr with bounds", post(200, "incr", `{"key":"count","by":-1,"min":-9,"max":9,"ttl":60}`), "UpdateItem")
	c.costs("touch", post(200, "touch", `{"key":"session","ttl":900}`), "UpdateItem")
	c.costs("touch if it matches", post(200, "touch", `{"key":"session","ttl":"never","if":`+version+`}`), "UpdateItem")
	c.costs("txn", post(200, "txn", `{"ops":[{"op":"put","key":"a","value":"v"},{"op":"put","key":"count","value":"0","if":"present"},
		{"op":"delete","key":"b"},{"op":"check","key":"session","if":`+version+`},{"op":"check","key":"c","if":"absent"}]}`), "TransactWriteItems")
	c.costs("txn with one key twice", post(200, "txn", `{"ops":[{"op":"check","key":"a","if":"present"},
		{"op":"put","key":"a","value":"w"},{"op":"delete","key":"b"}]}`), "TransactWriteItems")
	c.costs("refused txn", post(412, "txn", `{"ops":[{"op":"delete","key":"a"},{"op":"check","key":"session","if":"absent"}]}`), "TransactWriteItems")
}

// overlaps holds the first n calls of a kind until all have come, which calls made in turn never do.
func overlaps(s *site.Site, n int, kind string, request func()) {
	s.Helper()
	var arrived atomic.Int64
	all := make(chan struct{})
	release := sync.OnceFunc(func() { close(all) })
	defer time.AfterFunc(4*time.Second, release).Stop()
	s.Proxy.Reset()
	s.Proxy.Script(faults.Rule{Op: kind, Times: n, Before: func() {
		if arrived.Add(1) == int64(n) {
			release()
		}
		<-all
	}})
	if request(); s.Proxy.MaxInFlight() < n {
		s.Errorf("%d calls of %s were under way at once, want %d", s.Proxy.MaxInFlight(), kind, n)
	}
	s.Proxy.Heal()
}

func made(s *site.Site, want map[string]int) {
	s.Helper()
	got := map[string]int{}
	for _, call := range s.Proxy.Calls() {
		if onRecords(call) {
			got[call.Op]++
		}
	}
	if !maps.Equal(got, want) {
		s.Errorf("the calls were %v, want %v", got, want)
	}
}

// A page reads at most twice its limit plus two items per node, expired ones aside.
func TestAPageQueriesNodesTogetherAndReadsLittle(t *testing.T) {
	const nodes = 3
	s := site.OnOwnEmulator(t)
	m, keys := s.NewManager(site.Nodes()), numbered(150)
	// A run of keys on one node is the worst case for a merge.
	for _, key := range numbered(300)[150:] {
		if run[op.RingState](s, m, &op.Ring{Key: key}).Owner == "a" {
			keys = append(keys, key)
		}
	}
	onEach(s, m, keys, putting)
	overlaps(s, nodes, "Query", func() { run[op.Page](s, m, &op.List{}) })

	for _, list := range []op.List{{Limit: 1, End: keys[10]}, {Limit: 7}, {Limit: 20, Reverse: true}, {Limit: 100, Values: true}} {
		s.Proxy.Reset()
		total := 0
		got := walk(s, m, list, func() {
			read := 0
			for _, call := range s.Proxy.Calls() {
				if onRecords(call) {
					read += call.ItemsRead()
				}
			}
			if total += read; read > 2*list.Limit+2*nodes {
				t.Errorf("a page of %d read %d items", list.Limit, read)
			}
			s.Proxy.Reset()
		})
		if len(got) < 10 || total < len(got) {
			t.Errorf("%+v gave %d keys, and the proxy counted %d items", list, len(got), total)
		}
	}
}

func TestABatchUsesBatchCallsInParallel(t *testing.T) {
	s := site.OnOwnEmulator(t)
	m, keys := s.NewManager(site.Nodes()), numbered(200)
	hasKeys(s, m)
	overlaps(s, 8, "BatchWriteItem", func() { onEach(s, m, keys, putting) })
	made(s, map[string]int{"BatchWriteItem": 8})
	overlaps(s, 2, "BatchGetItem", func() { onEach(s, m, keys, getting) })
	made(s, map[string]int{"BatchGetItem": 2})

	// A batch call takes no condition, and keeps no order.
	overlaps(s, 8, "PutItem", func() {
		onEach(s, m, keys[:8], func(key string) op.Member { return &op.Put{Key: key, Value: "0", If: op.IfPresent()} })
	})
	made(s, map[string]int{"PutItem": 8})
	overlaps(s, 8, "UpdateItem", func() { onEach(s, m, keys[:8], counting) })
	made(s, map[string]int{"UpdateItem": 8})
	s.Proxy.Reset()
	onEach(s, m, slices.Repeat(keys[:1], 3), putting)
	made(s, map[string]int{"PutItem": 3})

	overlaps(s, 8, "BatchWriteItem", func() { onEach(s, m, keys, func(key string) op.Member { return &op.Delete{Key: key} }) })
	made(s, map[string]int{"BatchWriteItem": 8})
	hasKeys(s, m)
}
