package storetest

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/ringkv/ringkv/store"
)

func conditions(s subject) {
	live := expiring(entry("old", "v1"), now+1)
	expired := expiring(entry("old", "v1"), now)
	states := []*store.Entry{nil, entry("old", "v1"), live, expired}
	for name, c := range map[string]struct {
		store.Condition
		holds [4]bool // on each of the states
	}{
		"absent":        {store.Condition{Kind: store.Absent}, [4]bool{true, false, false, true}},
		"present":       {store.Condition{Kind: store.Present}, [4]bool{false, true, true, false}},
		"version":       {store.Condition{Kind: store.Present, Versions: []string{"v0", "v1"}}, [4]bool{false, true, true, false}},
		"other version": {store.Condition{Kind: store.Present, Versions: []string{"v0"}}, [4]bool{}},
		"still lasting": {store.StillIs(states[1]), [4]bool{1: true}},
		"still live":    {store.StillIs(live), [4]bool{2: true}},
		"still expired": {store.StillIs(expired), [4]bool{}},
	} {
		for i, before := range states {
			for action, after := range map[store.Action]*store.Entry{store.Check: before, store.Put: entry("new", "v2"), store.Delete: nil} {
				a := at("a", fmt.Sprint(name, i, action))
				if before != nil {
					s.commit(put(a, before))
				}
				err := s.try(store.Write{Address: a, Action: action, Entry: after, If: c.Condition})
				if c.holds[i] {
					s.must(err)
					s.expect(a, after)
					continue
				}
				if met, failed := failedWrites(err)[0]; !failed || (met == nil) != (before == nil) {
					s.Errorf("%s on state %d: got %v, having met %v", name, i, err, met)
				}
				s.expect(a, before)
			}
		}
	}
}

func atomicity(s subject) {
	kept := entry("kept", "v1")
	s.commit(put(at("a", "kept"), kept))
	writes := []store.Write{
		put(at("b", "new"), entry("new", "v2")),
		{Address: at("a", "kept"), Action: store.Delete},
		{Address: at("c", "guard"), If: store.Condition{Kind: store.Present}},
	}
	err := s.try(writes...)
	if _, failed := failedWrites(err)[2]; !failed || len(failedWrites(err)) != 1 {
		s.Fatalf("got %v, want the third write alone to fail", err)
	}
	s.expect(at("b", "new"), nil)
	s.expect(at("a", "kept"), kept)

	s.commit(writes[:2]...)
	s.expect(at("b", "new"), writes[0].Entry)
	s.expect(at("a", "kept"), nil)
}

func loose(s subject) {
	s.commit(put(at("a", "old"), entry("old", "v")))
	writes := []store.Write{{Address: at("a", "old"), Action: store.Delete}}
	for i := range 30 {
		writes = append(writes, put(at(fmt.Sprint(i%3), fmt.Sprint(i)), entry(fmt.Sprint("value ", i), fmt.Sprint("v", i))))
	}
	s.must(s.store.Commit(s.Context(), store.Commit{Writes: writes, Now: clock, Loose: true}))
	for _, w := range writes {
		s.expect(w.Address, w.Entry)
	}
}

func contention(s subject) {
	const writers, rounds = 4, 10
	a := at("a", "count")
	s.commit(put(a, entry("0", "v0")))
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for done := 0; done < rounds; {
				found, err := s.store.Get(s.Context(), store.Read{Addresses: []store.Address{a}})
				if err == nil {
					n, _ := strconv.Atoi(found[0].Value)
					write := put(a, entry(strconv.Itoa(n+1), fmt.Sprint(w, "-", done)))
					write.If = store.StillIs(found[0])
					err = s.try(write)
				}
				if err == nil {
					done++
				} else if failedWrites(err) == nil {
					s.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
	if got := s.get(a).Value; got != strconv.Itoa(writers*rounds) {
		s.Errorf("counted %s of %d", got, writers*rounds)
	}
}

func snapshots(s subject) {
	pair := []store.Address{at("a", "left"), at("b", "right")}
	write := func(i int) error {
		e := entry("x", strconv.Itoa(i))
		return s.try(put(pair[0], e), put(pair[1], e))
	}
	s.must(write(0))
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for i := range 60 {
			if err := write(i + 1); err != nil {
				s.Error(err)
			}
		}
	})
	for range 60 {
		got, err := s.store.Get(s.Context(), store.Read{Addresses: pair, Snapshot: true})
		s.must(err)
		if got[0].Version != got[1].Version {
			s.Fatalf("saw half a commit: %s and %s", got[0].Version, got[1].Version)
		}
	}
}
