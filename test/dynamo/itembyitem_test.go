package dynamo

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// midway runs a write, and other in another container while only the items that first picks have been applied.
func midway(s *site.Site, write op.Op, first func(key string) bool, other func(*site.Site)) {
	s.Helper()
	container := s.Via(s.NewManager(nil))
	s.Must(container.Manager.Prepare(s.Context()))
	ended := make(chan struct{})
	s.Proxy.Script(faults.Rule{Fault: faults.ItemByItem, First: first, Midway: func() {
		defer close(ended)
		other(container)
	}})
	s.Do(write)
	<-ended
}

func named(text string) func(key string) bool {
	return func(key string) bool { return strings.Contains(key, text) }
}

func isRecord(key string) bool    { return strings.Contains(key, `"data#`) }
func isNotRecord(key string) bool { return !isRecord(key) }

func withJournal(s *site.Site) *site.Site {
	s.Do(&op.JournalCreate{Name: "all"})
	s.Settle()
	return s
}

func TestAPartOfATransactionMisleadsNobody(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	for name, test := range map[string]func(*site.Site){
		"two plain gets do see it":             plainGetsSeeAPart,
		"a txn of gets":                        aTxnSeesNoPart,
		"a get at a revision":                  aGetAtARevision,
		"a mirror that starts":                 aMirrorThatStarts,
		"the same during a shared commit":      aMirrorThatStartsDuringASharedCommit,
		"a revert":                             aRevertOfTheNewestChange,
		"a claim whose record is not there":    aClaimAheadOfItsRecord,
		"a key with two homes":                 aKeyWithTwoHomes,
		"a repeat with an idempotency key":     aRepeat(&op.Put{Key: "k", Value: "new", IdempotencyKey: "once"}),
		"a repeat of a batch":                  aRepeat(&op.Batch{Ops: []op.Member{&op.Put{Key: "k", Value: "new"}}, IdempotencyKey: "once"}),
		"a commit whose reply is lost":         aCommitInDoubt,
		"the collector of unreferenced values": theCollector,
	} {
		t.Run(name, func(t *testing.T) { test(site.OnTable(t, emulator)) })
	}
}

func putBoth(value string) *op.Txn {
	return &op.Txn{Ops: []op.Member{&op.Put{Key: "one", Value: value}, &op.Put{Key: "two", Value: value}}}
}

// This is what the guarantees allow, and shows that the proxy does its part.
func plainGetsSeeAPart(s *site.Site) {
	s.Do(putBoth("old"))
	midway(s, putBoth("new"), named(`"one"`), func(other *site.Site) {
		other.Holds("one", "new")
		other.Holds("two", "old")
	})
	s.Holds("two", "new")
}

func aTxnSeesNoPart(s *site.Site) {
	s.Do(putBoth("old"))
	midway(s, putBoth("new"), named(`"one"`), func(other *site.Site) {
		results := other.Do(&op.Txn{Ops: []op.Member{getting("one"), getting("two")}}).(*op.Results).Results
		site.Same(s, "the values", []string{results[0].Value, results[1].Value}, []string{"new", "new"})
	})
}

func aGetAtARevision(s *site.Site) {
	withJournal(s).Fill("k", "first")
	midway(s, &op.Put{Key: "k", Value: "second"}, isRecord, func(other *site.Site) {
		site.Same(s, "the value at revision 1", other.Do(&op.Get{Key: "k", Revision: new(int64(1))}).(*op.Result).Value, "first")
	})
}

// A mirror takes a cursor, copies the keys, and follows the changes from that cursor.
func aMirrorThatStarts(s *site.Site) {
	withJournal(s).Fill("k", "old")
	var cursor, mirrored string
	midway(s, &op.Put{Key: "k", Value: "new"}, isNotRecord, func(other *site.Site) {
		cursor = other.Do(&op.Changes{Key: "k"}).(*op.ChangesPage).Cursor
		mirrored = other.Do(&op.Get{Key: "k"}).(*op.Result).Value
	})
	for _, change := range s.Do(&op.Changes{Key: "k", Cursor: cursor, Values: true}).(*op.ChangesPage).Changes {
		mirrored = change.Entry.Value
	}
	site.Same(s, "the mirror's value", mirrored, "new")
}

// Revisions 3 and 4 share a commit, of which all shows but the earlier one's record and log row.
func aMirrorThatStartsDuringASharedCommit(s *site.Site) {
	withJournal(s).Fill("earlier", "old")
	other := s.Via(s.NewManager(nil))
	other.Holds("earlier", "old")
	var writers sync.WaitGroup
	lineUp := func() {
		for _, key := range []string{"earlier", "later"} {
			writers.Go(func() { s.Fill(key, "new") })
			time.Sleep(500 * time.Millisecond)
		}
	}
	var cursor, mirrored string
	startMirror := func(patience time.Duration) {
		ctx, cancel := context.WithTimeout(s.Context(), patience)
		defer cancel()
		if reply, err := other.Manager.Do(ctx, other.Caller, &op.Changes{Key: "earlier"}); err == nil {
			cursor = reply.(*op.ChangesPage).Cursor
			mirrored = other.Do(&op.Get{Key: "earlier"}).(*op.Result).Value
		}
	}
	isNotOfTheEarlier := func(key string) bool { return !named(`"earlier"`)(key) && !named(`"000000000000000300"`)(key) }
	s.Proxy.Script(
		faults.Rule{Match: faults.WritesOf("first"), Before: lineUp},
		faults.Rule{Match: isJoint, Fault: faults.ItemByItem, First: isNotOfTheEarlier, Midway: func() { startMirror(time.Second) }},
	)
	s.Fill("first", "")
	writers.Wait()
	if cursor == "" {
		startMirror(time.Minute)
	}
	for _, change := range s.Do(&op.Changes{Key: "earlier", Cursor: cursor, Values: true}).(*op.ChangesPage).Changes {
		mirrored = change.Entry.Value
	}
	site.Same(s, "the mirror's value", mirrored, "new")
}

func aRevertOfTheNewestChange(s *site.Site) {
	withJournal(s).Fill("k", "old")
	midway(s, &op.Put{Key: "k", Value: "new"}, isNotRecord, func(other *site.Site) {
		other.Do(&op.Revert{Key: "k", To: op.AtRevision(1)})
	})
	s.Holds("k", "old")
}

// The rival reads the claim and its record, and its commit arrives once the first is whole.
func aClaimAheadOfItsRecord(s *site.Site) {
	const value = `{"email":"a@example.com"}`
	withUniqueIndex(s)
	midway(s, &op.Put{Key: "k1", Value: value}, isNotRecord, func(other *site.Site) {
		if err := other.Err(&op.Put{Key: "k2", Value: value}); !errors.Is(err, op.ErrDuplicate) {
			s.Errorf("the second key with the value got %v", err)
		}
	})
}

// One container already reads the new home, and one still the old. Once either has shown a value, the other must.
func aKeyWithTwoHomes(s *site.Site) {
	s.Fill("k", "old")
	mover := s.Via(s.NewManager([]string{"x"}))
	stepTo := func(step string) {
		for range 10 {
			if mover.Do(&op.Ring{}).(*op.RingState).Change != nil && mover.Do(&op.Ring{}).(*op.RingState).Change.Step == step {
				return
			}
			mover.Step()
		}
		s.Fatalf("the change never comes to %q", step)
	}
	stepTo("backfill")
	s.Advance(time.Minute)
	behind := s.Via(s.NewManager(nil))
	behind.Holds("k", "old")
	mover.Do(&op.Maintain{})
	site.Same(s, "the step", mover.Do(&op.Ring{}).(*op.RingState).Change.Step, "read")
	for value, first := range map[string]func(string) bool{"new home first": named(`#x"`), "old home first": func(key string) bool { return !named(`#x"`)(key) }} {
		midway(mover, &op.Put{Key: "k", Value: value}, first, func(ahead *site.Site) {
			var seen []bool
			for _, container := range []*site.Site{behind, ahead, behind} {
				seen = append(seen, container.Do(&op.Get{Key: "k"}).(*op.Result).Value == value)
			}
			if shown := slices.Index(seen, true); shown >= 0 && slices.Contains(seen[shown:], false) {
				s.Errorf("%s: whether three gets in a row saw the write: %v", value, seen)
			}
		})
	}
}

// A repeat overtakes its first send. Its answer acknowledges the write.
func aRepeat(write op.Op) func(*site.Site) {
	return func(s *site.Site) {
		s.Fill("k", "old")
		midway(s, write, named(`"`+keyspace.Receipts+`#`), func(other *site.Site) {
			other.Do(write)
			other.Holds("k", "new")
		})
	}
}

// Finding its version at one item proves that a commit stands, but not that the others show it yet.
func aCommitInDoubt(s *site.Site) {
	s.Proxy.Script(faults.Rule{Op: "TransactWriteItems", Fault: faults.LoseReply, Times: faults.Always})
	s.Must(s.Engine.Commit(s.Context(), commitOf(s, put("one", "new", store.Condition{}), store.Write{Address: at("two"), Action: store.Delete})))
	calls := s.Proxy.Calls()
	proof := calls[len(calls)-1]
	if proof.Op != "TransactGetItems" || !strings.Contains(string(proof.Request), `"two"`) {
		s.Errorf("the commit was proved by %s %s, want a snapshot of both items", proof.Op, proof.Request)
	}
}

// The value is older than the journal, so only the change that replaces it will refer to its object.
func theCollector(s *site.Site) {
	large := largeValue(1)[:64<<10]
	s.Fill("k", large)
	withJournal(s).Advance(48 * time.Hour)
	midway(s, &op.Put{Key: "k", Value: "small"}, isRecord, func(other *site.Site) { other.Do(&op.Maintain{}) })
	if objects, err := s.Direct.Objects(s.Context(), ""); err != nil || len(objects) != 1 {
		s.Errorf("the bucket holds %v (%v), want the old value", objects, err)
	}
}
