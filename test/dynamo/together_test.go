package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

const writers = 32

func keyOfWriter(i int) string { return fmt.Sprintf("k%02d", i) }

// atOnce runs each writer's work in a goroutine, and returns their errors.
func atOnce(work func(i int) error) []error {
	errs := make([]error, writers)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() { errs[i] = work(i) })
	}
	all.Wait()
	return errs
}

func allChanges(s *site.Site) []op.KeyChange {
	return s.Do(&op.Changes{Prefix: new(""), After: op.AtRevision(0), Limit: op.MaxPage, Values: true}).(*op.ChangesPage).Changes
}

func callsOf(s *site.Site, name string) int {
	return len(slices.DeleteFunc(s.Proxy.Ops(), func(other string) bool { return other != name }))
}

// Each writer keeps its own revision, author and answer, also after a lost reply.
func TestWritersOfOneJournalShareCommits(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	for name, test := range map[string]func(*site.Site){
		"each has its revision, author and answer": eachKeepsItsOwn,
		"a repeat among them applies once":         aRepeatAmongThem,
		"a lost reply":                             aLostReplyToThemAll,
		"a throttled key fails alone":              aThrottledKeyAmongThem,
		"a caller who leaves harms no other":       aCallerLeaves,
		"nor does one whose time is nearly up":     aCallerRunsOutOfTime,
		"they want one unique value":               oneUniqueValue,
	} {
		t.Run(name, func(t *testing.T) {
			inFakeTime(withJournal(withUniqueIndex(site.OnTable(t, emulator))), test)
		})
	}
}

func eachKeepsItsOwn(s *site.Site) {
	authors := []*site.Site{s.As(op.TokenCreate{Name: "even", Access: op.AccessWrite}), s.As(op.TokenCreate{Name: "odd", Access: op.AccessWrite})}
	s.Proxy.Reset()
	errs := atOnce(func(i int) error {
		put := &op.Put{Key: keyOfWriter(i), Value: keyOfWriter(i)}
		switch i {
		case 7:
			put.If = op.IfPresent()
		case 8:
			return authors[0].Err(&op.Txn{Ops: []op.Member{put, &op.Put{Key: "k08+", Value: "k08+"}}})
		}
		return authors[i%2].Err(put)
	})
	if commits := callsOf(s, "TransactWriteItems"); commits > 4 {
		s.Errorf("%d writers made %d commits", writers, commits)
	}
	if !errors.Is(errs[7], op.ErrConditionFailed) {
		s.Errorf("the put with a false condition gave %v", errs[7])
	}
	s.Must(errors.Join(slices.Delete(errs, 7, 8)...))

	revisions := map[int64][]string{}
	for _, c := range allChanges(s) {
		revisions[c.Revision] = append(revisions[c.Revision], c.Key)
		site.Same(s, "the value of "+c.Key, c.Entry.Value, c.Key)
		site.Same(s, "the author of "+c.Key, c.By, []string{"even", "odd"}[c.Key[2]%2])
	}
	site.Same(s, "the number of revisions", len(revisions), writers-1)
	for revision, keys := range revisions {
		if len(keys) != 1 && !slices.Equal(keys, []string{"k08", "k08+"}) {
			s.Errorf("revision %d has %v", revision, keys)
		}
	}
	s.Do(&op.Revert{Prefix: new(""), To: op.AtRevision(20)})
	for revision, keys := range revisions {
		if revision <= 20 {
			s.Holds(keys[0], keys[0])
		} else {
			s.Refuses(&op.Get{Key: keys[0]}, op.ErrNotFound)
		}
	}
}

func incrOnce(s *site.Site, i int) error {
	return s.Err(&op.Incr{Key: keyOfWriter(i), IdempotencyKey: keyOfWriter(i)})
}

func eachCountedOnce(s *site.Site) {
	site.Same(s, "the number of changes", len(allChanges(s)), writers)
	for i := range writers {
		s.Holds(keyOfWriter(i), "1")
	}
}

func aRepeatAmongThem(s *site.Site) {
	for i := 0; i < writers; i += 5 {
		s.Must(incrOnce(s, i))
	}
	s.Must(errors.Join(atOnce(func(i int) error { return incrOnce(s, i) })...))
	eachCountedOnce(s)
}

func isJoint(c faults.Call) bool {
	return c.Op == "TransactWriteItems" && strings.Count(string(c.Request), `"data#`) > 1
}

func aLostReplyToThemAll(s *site.Site) {
	s.Proxy.Script(faults.Rule{Match: isJoint, Fault: faults.LoseReply, Times: faults.Always})
	errs := atOnce(func(i int) error { return incrOnce(s, i) })
	s.Proxy.Heal()
	if s.Proxy.Count(faults.LoseReply) == 0 {
		s.Fatal("no commit was shared")
	}
	for i, err := range errs {
		if errors.Is(err, op.ErrOutcomeUnknown) {
			err = incrOnce(s, i)
		}
		s.Must(err)
	}
	eachCountedOnce(s)
}

func aThrottledKeyAmongThem(s *site.Site) {
	const hot = 9
	s.Proxy.Script(faults.Rule{Match: faults.WritesOf(keyOfWriter(hot)), Fault: faults.Throttle, Times: faults.Always})
	errs := atOnce(func(i int) error { return s.Err(&op.Incr{Key: keyOfWriter(i)}) })
	s.Proxy.Heal()
	if !errors.Is(errs[hot], op.ErrUnavailable) {
		s.Errorf("the throttled write gave %v", errs[hot])
	}
	errs[hot] = incrOnce(s, hot)
	s.Must(errors.Join(errs...))
	eachCountedOnce(s)
}

func aCallerLeaves(s *site.Site) {
	everySecondCallerEnds(s, func(ctx context.Context, after time.Duration) (context.Context, context.CancelFunc) {
		ctx, leave := context.WithCancel(ctx)
		time.AfterFunc(after, leave)
		return ctx, leave
	})
}

func aCallerRunsOutOfTime(s *site.Site) { everySecondCallerEnds(s, context.WithTimeout) }

// They end after some milliseconds: while they read, wait, or send for the others.
func everySecondCallerEnds(s *site.Site, ending func(context.Context, time.Duration) (context.Context, context.CancelFunc)) {
	s.Do(&op.List{})
	errs := atOnce(func(i int) error {
		after := time.Minute
		if i%2 == 0 {
			after = time.Duration(6+i/2) * time.Millisecond
		}
		ctx, end := ending(s.Context(), after)
		defer end()
		_, err := s.Manager.Do(ctx, s.Caller, &op.Put{Key: keyOfWriter(i), Value: "v"})
		return err
	})
	for i, err := range errs {
		switch {
		case err == nil:
			s.Holds(keyOfWriter(i), "v")
		case i%2 == 1:
			s.Errorf("writer %d stayed, and got %v", i, err)
		case !errors.Is(err, op.ErrOutcomeUnknown):
			s.Refuses(&op.Get{Key: keyOfWriter(i)}, op.ErrNotFound)
		}
	}
}

func oneUniqueValue(s *site.Site) {
	errs := atOnce(func(i int) error {
		return s.Err(&op.Put{Key: keyOfWriter(i), Value: fmt.Sprintf(`{"email":"%d"}`, i%4)})
	})
	refused := slices.DeleteFunc(errs, func(err error) bool { return !errors.Is(err, op.ErrDuplicate) })
	site.Same(s, "the number of duplicates", len(refused), writers-4)
	site.Same(s, "the number of changes", len(allChanges(s)), 4)
}

// One change costs at most 5 calls, however many watch.
func TestWatchersShareTheReadsOfAChange(t *testing.T) {
	const watchers = 500
	inFakeTime(withJournal(site.OnOwnEmulator(t)), func(s *site.Site) {
		readers := []*site.Site{
			s.As(op.TokenCreate{Name: "a", Access: op.AccessRead, Prefix: "a"}),
			s.As(op.TokenCreate{Name: "b", Access: op.AccessRead, Prefix: "b"}),
		}
		elsewhere := s.Via(s.NewManager(nil))
		elsewhere.Fill("first", "")
		start := s.Do(&op.Changes{Prefix: new("")}).(*op.ChangesPage).Cursor

		ctx, stop := context.WithCancel(s.Context())
		heard := make([][]string, watchers)
		var mu sync.Mutex
		var all sync.WaitGroup
		for i := range watchers {
			all.Go(func() {
				o := &op.Changes{Prefix: new(""), Cursor: start, Wait: op.MaxWait, Values: i%4 < 2}
				for ctx.Err() == nil {
					reply, err := s.Manager.Do(ctx, readers[i%2].Caller, o)
					if err != nil {
						return
					}
					page := reply.(*op.ChangesPage)
					o.Cursor = page.Cursor
					mu.Lock()
					for _, c := range page.Changes {
						heard[i] = append(heard[i], c.Key+"="+c.Entry.Value)
					}
					mu.Unlock()
				}
			})
			time.Sleep(time.Millisecond)
		}
		defer all.Wait()
		defer stop()
		time.Sleep(time.Second)

		for round, writer := range []*site.Site{s, elsewhere} {
			writer.Fill([]string{"a", "b"}[round], "v")
			s.Proxy.Reset()
			time.Sleep(time.Duration(100+450*round) * time.Millisecond) // another process's write waits for a poll
			synctest.Wait()
			if calls := s.Proxy.Ops(); len(calls) > 5 {
				s.Errorf("one change cost %d calls: %.10v", len(calls), calls)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for i, got := range heard {
			site.Same(s, fmt.Sprint("what was heard by watcher ", i), got, []string{[]string{"a=v", "b=v", "a=", "b="}[i%4]})
		}
	})
}
