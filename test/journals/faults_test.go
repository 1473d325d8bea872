package journals

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/site"
)

func TestAnOldLeaseWritesNothingUnrecorded(t *testing.T) {
	s := site.OnOwnEmulator(t)
	for i, write := range []func(key string) op.Op{
		func(key string) op.Op { return put(key, "2") },
		func(key string) op.Op { return &op.Incr{Key: key} },
		func(key string) op.Op { return &op.Touch{Key: key, TTL: op.TTL(time.Hour)} },
		func(key string) op.Op { return &op.Delete{Key: key} },
		func(key string) op.Op { return &op.Batch{Ops: []op.Member{put(key, "2"), put("outside", "")}} },
	} {
		idle, frozen, prefix := s.Via(s.NewManager(nil)), s.Via(s.NewManager(nil)), fmt.Sprint(i, ":")
		idle.Fill(prefix+"idle", "1")
		frozen.Fill(prefix+"frozen", "1")
		// The container's write is throttled, and the journal is made and ready before it can send that again.
		ready := make(chan struct{})
		var written sync.WaitGroup
		s.Proxy.Script(faults.Rule{Match: faults.WritesOf(prefix + "frozen"), Fault: faults.Throttle, Before: func() { ready <- struct{}{}; <-ready }})
		written.Go(func() {
			if err := frozen.Err(write(prefix + "frozen")); err != nil {
				t.Error(err)
			}
		})
		<-ready
		s.Do(&op.JournalCreate{Name: prefix, Prefix: prefix})
		s.Step()
		state := listed(s, prefix).State
		ready <- struct{}{}
		written.Wait()
		site.Same(s, "the state", state, op.JournalReady)

		idle.Do(write(prefix + "idle"))
		var keys []string
		for _, c := range since(s, prefix, 0) {
			keys = append(keys, c.Key)
		}
		site.Same(s, "the keys recorded by "+write("").Kind(), keys, []string{prefix + "frozen", prefix + "idle"})
	}
}

func TestADroppedJournalIsWrittenWhileALeaseMayReadIt(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	reader := s.Via(s.NewManager(nil))
	cursor := page(reader, op.Changes{Key: "f:a"}).Cursor
	s.Do(&op.JournalDrop{Name: "f:"})
	s.Fill("f:a", "")
	are(s, "the changes within the lease", follow(reader, op.Changes{Key: "f:a", Cursor: cursor}), "1 put f:a")
	s.Advance(10 * time.Second)
	reader.Refuses(&op.Changes{Key: "f:a", Cursor: cursor}, op.ErrGone)
}

func TestSixteenContainersWriteOneJournal(t *testing.T) {
	const containers, each = 16, 3
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	var writers sync.WaitGroup
	for i := range containers {
		container := s.Via(s.NewManager(nil))
		writers.Go(func() {
			for n := range each {
				if err := container.Err(put(fmt.Sprint("f:", i), fmt.Sprint(n))); err != nil {
					t.Errorf("%v (%v)", err, errors.Unwrap(err))
				}
			}
		})
	}
	writers.Wait()
	changes := since(s, "f:", 0)
	site.Same(s, "the number of changes", len(changes), containers*each)
	s.Must(replay(changes, contents(s, "f:")))
}

func TestARevertGoesOnAfterAFailure(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	s.DoAll(puts("f:", 20, ""))
	s.Proxy.Script(faults.Rule{Match: faults.WritesOf("f:00000"), Fault: faults.LoseRequest, Times: faults.Always})
	o := op.Revert{Prefix: new("f:"), To: op.AtRevision(0)}
	var log strings.Builder
	logging := s.Via(s.NewManager(nil, core.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
	first := logging.Do(&o).(*op.Reverted)
	if !strings.Contains(log.String(), "code=outcome_unknown") {
		t.Errorf("the log does not tell of the failure: %q", log.String())
	}
	if len(first.Reverted) != 16 || len(first.Refused) != 4 || first.Refused[0].Code != op.ErrOutcomeUnknown || first.Cursor == "" {
		t.Fatalf("got %+v, want 16 keys reverted, 4 in doubt, and a cursor", first)
	}
	s.Proxy.Heal()
	o.Cursor = first.Cursor
	reverts(s, o, []string{"f:00000", "f:00001", "f:00002", "f:00003"})
	site.Same(s, "the contents", contents(s, "f:"), nil)
}

func TestARevertInDoubtIsNotAlsoADuplicate(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Do(&op.IndexCreate{Name: "id", Field: "id", Unique: true})
	s.Do(&op.IndexCreate{Name: "heavy", Field: "tags", Each: true}) // so that no two keys share a commit
	start(s, "f:", 0)
	s.Fill("f:owner", `{"id":1}`, "f:owner", "{}", "f:taker", `{"id":1}`, "f:owner", `{"id":2}`)
	s.Proxy.Script(faults.Rule{Match: faults.WritesOf("f:owner"), Fault: faults.LoseRequest, Times: faults.Always})
	o := op.Revert{Prefix: new("f:"), To: op.AtRevision(1)}
	first := s.Do(&o).(*op.Reverted)
	site.Same(s, "the keys reverted", first.Reverted, []string{"f:taker"})
	site.Same(s, "the keys refused", first.Refused, []op.Refused{{Key: "f:owner", Code: op.ErrOutcomeUnknown}})
	if o.Cursor = first.Cursor; o.Cursor == "" {
		t.Fatal("no cursor comes to the key in doubt again")
	}
	s.Proxy.Heal()
	reverts(s, o, []string{"f:owner"})
}
