package journals

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/site"
)

func costs(s *site.Site, o op.Op, want ...string) {
	s.Helper()
	s.Proxy.Reset()
	s.Do(o)
	site.Same(s, "the calls of "+o.Kind(), s.Proxy.Ops(), want)
}

// A small put is two calls, and an idle poll one. Keys outside the journal cost what they did.
func TestCallsWithinALease(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	s.Fill("f:a", "1")
	costs(s, put("f:a", "2"), "BatchGetItem", "TransactWriteItems")
	costs(s, &op.Delete{Key: "f:a"}, "BatchGetItem", "TransactWriteItems")
	costs(s, put("f:a", large("a")), "BatchGetItem", "PutObject", "TransactWriteItems")
	costs(s, put("f:a", "3"), "BatchGetItem", "TransactWriteItems")
	costs(s, &op.Get{Key: "f:a"}, "GetItem")

	costs(s, put("outside", "1"), "PutItem")
	costs(s, &op.Incr{Key: "outside"}, "UpdateItem")
	costs(s, &op.Delete{Key: "outside"}, "DeleteItem")

	cursor := page(s, op.Changes{Prefix: new("f:")}).Cursor
	costs(s, &op.Changes{Prefix: new("f:"), Cursor: cursor}, "GetItem")
	costs(s, &op.Changes{Key: "f:a", Cursor: cursor, Values: true}, "GetItem")
	s.Fill("f:a", "4")
	// The head, the cursor's own revision, the log, and the entry before.
	costs(s, &op.Changes{Prefix: new("f:"), Cursor: cursor}, "GetItem", "GetItem", "Query", "GetItem")
	costs(s, &op.Changes{Prefix: new("f:"), Cursor: cursor, Values: true}, "GetItem", "GetItem", "Query", "GetItem")
}

func TestAThousandPutsShareCommits(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	s.Proxy.Reset()
	// On a slow emulator a batch runs out of time, and says which members to send again.
	for members := puts("f:", 1000, "v"); len(members) > 0; {
		results := s.Do(&op.Batch{Ops: members}).(*op.Outcomes).Results
		var again []op.Member
		for i, outcome := range results {
			if outcome.Err != nil && outcome.Err.Code.Status() < 500 {
				t.Fatal(outcome.Err)
			} else if outcome.Err != nil {
				again = append(again, members[i])
			}
		}
		if len(again) == len(members) {
			t.Fatal(results[0].Err)
		}
		members = again
	}
	if commits := len(slices.DeleteFunc(s.Proxy.Calls(), func(c faults.Call) bool { return !c.Writes() })); commits < 63 || commits > 100 {
		t.Errorf("%d commits, want 63 to 100", commits)
	}
}

func TestWatchersOfOneProcessShareAPoll(t *testing.T) {
	const watchers = 20
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	var answered sync.WaitGroup
	defer answered.Wait()
	waiting := make(chan struct{}, 100*watchers)
	watching := s.Via(s.NewManager(nil, core.WithWaiting(func(ctx context.Context) (context.Context, func()) {
		waiting <- struct{}{}
		return ctx, func() {}
	})))
	for range watchers {
		answered.Go(func() {
			if reply, err := watching.Try(&op.Changes{Prefix: new("f:"), Wait: op.MaxWait}); err != nil {
				t.Error(err)
			} else {
				are(s, "another process's write", reply.(*op.ChangesPage).Changes, "1 put f:a")
			}
		})
	}
	await(t, "the watchers to wait", waiting, watchers)
	s.Proxy.Reset()
	began, polled := time.Now(), make(chan struct{}, 2)
	s.Proxy.Script(faults.Rule{Op: "GetItem", Times: 2, After: func() { polled <- struct{}{} }})
	await(t, "two polls", polled, 2)
	if polls, most := len(s.Proxy.Calls()), 2+int(time.Since(began)/(500*time.Millisecond)); polls > most || s.Proxy.MaxInFlight() > 1 {
		t.Errorf("%d polls, and %d at once; want at most %d, one at a time", polls, s.Proxy.MaxInFlight(), most)
	}
	s.Fill("f:a", "")
}

// await takes n signals. Its time-out only ends a test that would otherwise hang.
func await(t *testing.T, what string, signals <-chan struct{}, n int) {
	t.Helper()
	for range n {
		select {
		case <-signals:
		case <-time.After(time.Minute):
			t.Fatal("waited in vain for", what)
		}
	}
}
