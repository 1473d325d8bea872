package storetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/store"
)

func roundTrip(s subject) {
	values := []string{"", "text", "\x00\xff", "42", "-7", "007", "-0", "9223372036854775808", noise(32 << 10), noise(4 << 20)}
	for i, value := range values {
		a := at("a", fmt.Sprint("\x00é\xff", i))
		e := entry(value, fmt.Sprint("v", i))
		e.Expires = now + 1
		e.Type = "image/png"
		e.Meta = `{"é":1}`
		e.Note = "\xff\x00"
		s.commit(put(a, e))
		s.expect(a, e)
		s.expect(at("b", a.Key), nil)
		s.expect(store.Address{Shard: store.Shard{Space: "other", Node: "a"}, Key: a.Key}, nil)

		bare, err := s.store.Get(s.Context(), store.Read{Addresses: []store.Address{at("a", "none"), a}, NoValues: true})
		s.must(err)
		if bare[0] != nil || bare[1].Size != len(value) || bare[1].Version != e.Version {
			s.Errorf("value %d: a read without values gave the wrong entries", i)
		}
		s.commit(store.Write{Address: a, Action: store.Delete})
		s.expect(a, nil)
	}
}

func scans(s subject) {
	longest := strings.Repeat("\xff", store.MaxKey)
	keys := []string{"\x00", "\x00\x00", "a", "a\x00", "a\x00b", "a\xff", "b", "\x7f", "\x80", "\xc3\xa9", longest[1:] + "\xfe", longest}
	for _, key := range keys {
		s.commit(put(at("n", key), entry("of "+key, "v")), put(at("n2", key), entry("stranger", "v")))
	}
	bounds := append([]string{"", "\x01", "a\x01", longest + "\x00", longest[1:] + "\xfe\x00"}, keys...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 120 {
		whole := store.Range{
			Shard: at("n", "").Shard, Limit: 1 + random.IntN(6), Reverse: random.IntN(2) == 0,
			Start: bounds[random.IntN(len(bounds))], End: bounds[random.IntN(len(bounds))],
		}
		want := slices.DeleteFunc(slices.Clone(keys), func(k string) bool {
			return k < whole.Start || whole.End != "" && k >= whole.End
		})
		if whole.Reverse {
			slices.Reverse(want)
		}
		var got []string
		for r, more := whole, true; more; {
			page, err := s.store.Scan(s.Context(), r)
			s.must(err)
			more = page.More
			if len(page.Entries) > r.Limit || more && len(page.Entries) == 0 {
				s.Fatalf("a page of %d entries with more=%v for limit %d", len(page.Entries), more, r.Limit)
			}
			for _, e := range page.Entries {
				if e.Value != "of "+e.Key {
					s.Errorf("%q holds %q", e.Key, e.Value)
				}
				got = append(got, e.Key)
				r = r.After(e.Key)
			}
		}
		if !slices.Equal(got, want) {
			s.Fatalf("from %.9q to %.9q, reverse=%v: got %.9q, want %.9q", whole.Start, whole.End, whole.Reverse, got, want)
		}
	}
}

func emptiness(s subject) {
	expect := func(want bool) {
		s.Helper()
		if got, err := s.store.Empty(s.Context()); err != nil || got != want {
			s.Errorf("Empty = %v, %v; want %v", got, err, want)
		}
	}
	expect(true)
	s.commit(put(at("a", "k"), entry("v", "1")))
	expect(false)
}

func reclamation(s subject) {
	expired := expiring(entry("old", "1"), now)
	due := expiring(entry("due", "2"), now+1)
	renewed := entry("renewed", "3")
	s.commit(put(at("a", "expired"), expired), put(at("a", "due"), due), put(at("b", "renewed"), expired))
	s.commit(put(at("b", "renewed"), renewed))
	s.expect(at("a", "expired"), expired)
	if r, ok := s.store.(store.Reclaimer); ok {
		if done, err := r.Reclaim(s.Context(), now); err != nil || !done {
			s.Fatalf("Reclaim = %v, %v", done, err)
		}
		s.expect(at("a", "expired"), nil)
	}
	s.expect(at("a", "due"), due)
	s.expect(at("b", "renewed"), renewed)
}
