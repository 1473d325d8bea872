package write_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

// appending returns a member that adds to its key's value.
func appending(key, suffix string) write.Member {
	return write.Member{
		Key:        key,
		Writes:     true,
		NeedsEntry: true,
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			old := ""
			if t.Live != nil {
				old = t.Live.Value
			}
			t.Write(t.Draft.NewEntry(old + suffix))
			return t.Result(), nil, nil
		},
	}
}

// onlyIfPresent returns the member with a condition that a new key fails.
func onlyIfPresent(m write.Member) write.Member {
	m.If = op.Condition{Present: true}
	return m
}

// undoCopies is a follower that keeps the previous value of each key under "doc:".
type undoCopies struct{}

func (undoCopies) Covers(_ *catalog.Layout, key string) bool { return strings.HasPrefix(key, "doc:") }

func (undoCopies) Weight(_ *catalog.Layout, keys []string) int { return len(keys) }

func (undoCopies) SharedItems(*catalog.Layout, []string) []catalog.Item { return nil }

func (undoCopies) Follow(_ context.Context, d *routed.Draft, records []*routed.Cell, _ string) error {
	for _, c := range records {
		d.Cell(catalog.Record("undo:" + c.Key)).Write(c.Before)
	}
	return nil
}

type fixture struct {
	*testing.T
	write.Runner
}

// newFixture returns a runner on which a put appends.
func newFixture(t *testing.T) fixture {
	return fixture{t, write.Runner{
		Store:     routed.New(routed.Options{Engine: memory.New(memory.Options{}), Clock: time.Now, Log: slog.New(slog.DiscardHandler)}),
		Followers: write.Followers{undoCopies{}},
		MemberOf:  func(o op.Member) write.Member { return appending(o.Target(), o.(*op.Put).Value) },
	}}
}

func (f fixture) together(members ...write.Member) error {
	_, err := f.Together(f.Context(), write.Sender{}, members)
	return err
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// holds checks a key's value, which is "" if the key is absent.
func (f fixture) holds(key, want string) {
	f.Helper()
	got := ""
	f.must(f.Store.Read(f.Context(), []catalog.Item{catalog.Record(key)}, func(_ *routed.View, found []*store.Entry) error {
		if found[0] != nil {
			got = found[0].Value
		}
		return nil
	}))
	if got != want {
		f.Errorf("%s holds %q, want %q", key, got, want)
	}
}

func TestMembersTogetherSeeEachOtherAndApplyAllOrNone(t *testing.T) {
	f := newFixture(t)
	f.must(f.together(appending("k", "a"), appending("k", "b")))
	if err := f.together(appending("k", "c"), onlyIfPresent(appending("new", "d"))); !errors.Is(err, op.ErrConditionFailed) {
		t.Errorf("got %v, want the second member's refusal", err)
	}
	f.holds("k", "ab")
}

func TestEachMemberOfABatchHasItsOwnOutcome(t *testing.T) {
	f := newFixture(t)
	outcomes, err := f.Each(t.Context(), write.Sender{}, []write.Member{appending("k", "a"), onlyIfPresent(appending("new", "b")), appending("k", "c")})
	f.must(err)
	if outcomes[0].Err != nil || outcomes[1].Err == nil || outcomes[2].Err != nil {
		t.Errorf("got %+v, want only the second refused", outcomes)
	}
	f.holds("k", "ac")
}

func TestAFollowerGetsTheOldEntryEvenOfABlindWrite(t *testing.T) {
	f := newFixture(t)
	f.must(f.together(appending("doc:1", "old"), appending("other", "old")))
	for _, key := range []string{"doc:1", "other"} {
		blind := appending(key, "new")
		blind.NeedsEntry = false
		f.must(f.together(blind))
	}
	f.holds("undo:doc:1", "old")
	f.holds("undo:other", "")
}

func TestAMembersOwnItemsAreReadAndWeighed(t *testing.T) {
	f := newFixture(t)
	f.must(f.together(appending("source", "moved")))
	source := catalog.Record("source")
	move := write.Member{
		Key:    "target",
		Writes: true,
		Items:  []catalog.Item{source},
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			t.Write(t.Draft.NewEntry(t.Draft.Cell(source).Before.Value))
			t.Draft.Cell(source).Write(nil)
			return t.Result(), nil, nil
		},
	}
	f.must(f.together(move))
	f.holds("target", "moved")
	f.holds("source", "")

	for len(move.Items) < op.MaxTxn {
		move.Items = append(move.Items, catalog.Record(fmt.Sprint(len(move.Items))))
	}
	if err := f.together(move); !errors.Is(err, op.ErrTooLarge) {
		t.Errorf("a member with %d items got %v", len(move.Items), err)
	}
}

func TestAnIdempotencyKeyMakesOneSendersRequestApplyOnce(t *testing.T) {
	f := newFixture(t)
	send := func(sender, suffix string) error {
		_, err := f.Single(t.Context(), write.Sender{Name: sender}, &op.Put{Key: "k", Value: suffix, IdempotencyKey: "once"})
		return err
	}
	f.must(send("ann", "a"))
	f.must(send("ann", "a"))
	f.must(send("bob", "b"))
	if err := send("ann", "c"); !errors.Is(err, op.ErrIdempotencyMismatch) {
		t.Errorf("another request under the same key got %v", err)
	}
	f.holds("k", "ab")
}
