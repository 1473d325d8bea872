package storetest

import (
	"fmt"
	"math"

	"github.com/ringkv/ringkv/store"
)

var present = store.Condition{Kind: store.Present}

func addition(a store.Address, by, low, high int64) store.Update {
	return store.Update{Address: a, If: present, Now: clock, Add: &store.Addition{By: by, Min: low, Max: high, Version: "added"}}
}

// described returns an entry that has everything which an update must keep.
func described(value string) *store.Entry {
	return &store.Entry{
		Value: value, Size: len(value), Version: "v1", Modified: now - 1, Expires: now + 1, Type: "text/plain", Meta: `{"a":1}`, Note: "note",
	}
}

// update runs u on an address that holds before. It must leave after, or, if that is
// nil, fail its condition and tell what it met.
func (s subject) update(u store.Update, before, after *store.Entry) {
	s.Helper()
	if before != nil {
		s.commit(put(u.Address, before))
	}
	got, err := s.store.(store.Updater).Update(s.Context(), u)
	if after != nil {
		if err != nil || got.Value != after.Value || got.Version != after.Version || got.Expires != after.Expires {
			s.Errorf("%s: got %+v, %v; want %+v", u.Key, got, err, after)
		}
		s.expect(u.Address, after)
		return
	}
	if met, failed := failedWrites(err)[0]; !failed || (met == nil) != (before == nil) || met != nil && met.Version != before.Version {
		s.Errorf("%s: got %v, having met %+v; want a failed condition", u.Key, err, met)
	}
	s.expect(u.Address, before)
}

func additions(s subject) {
	const lowest, highest = math.MinInt64, math.MaxInt64
	for i, c := range []struct {
		value         string
		by, low, high int64
		sum           string // empty if the addition is refused
	}{
		{"9", 1, 10, 10, "10"},
		{"0", -5, lowest, highest, "-5"},
		{"-1", highest, lowest, highest, "9223372036854775806"},
		{"10", 1, 0, 10, ""},
		{"0", -1, 0, 10, ""},
		{"9223372036854775807", 1, lowest, highest, ""},
		{"-1", lowest, lowest, highest, ""},
		{"007", 1, lowest, highest, ""},
		{"", 1, lowest, highest, ""},
	} {
		var after *store.Entry
		if c.sum != "" {
			after = described(c.sum)
			after.Version = "added"
			after.Modified = now
		}
		s.update(addition(at("a", fmt.Sprint("addition ", i)), c.by, c.low, c.high), described(c.value), after)
	}
}

func newExpiries(s subject) {
	for _, expires := range []int64{0, now + 5} {
		after := described("text")
		after.Expires = expires
		s.update(store.Update{Address: at("a", fmt.Sprint("expiry ", expires)), If: present, Now: clock, Expires: expires}, described("text"), after)
	}
}

// An update makes no entry, revives none, and keeps to the versions that it names.
func refusedUpdates(s subject) {
	expired := described("1")
	expired.Expires = now
	for name, before := range map[string]*store.Entry{"absent": nil, "expired": expired, "another version": described("1")} {
		for kind, u := range map[string]store.Update{"add": addition(store.Address{}, 1, 0, 10), "touch": {If: present, Now: clock, Expires: now + 5}} {
			u.Address = at("a", kind+" "+name)
			if name == "another version" {
				u.If.Versions = []string{"v0"}
			}
			s.update(u, before, nil)
		}
	}
}
