package journals

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/site"
)

// Reverting is the cases of revert.
var Reverting = site.Cases{
	"LastChange":     lastChange,
	"Prefix":         revertPrefix,
	"ManyChanges":    manyChanges,
	"NewerIndex":     newerIndex,
	"Expiry":         revertExpiry,
	"UniqueValues":   uniqueValues,
	"Purge":          revertPurge,
	"ChangedSince":   changedSince,
	"DeletedSince":   deletedSince,
	"TerraformLocks": terraformLocks,
}

// revertAll follows a revert to its end, and returns the sum of its replies in the order of the keys.
func revertAll(s *site.Site, o op.Revert) (sum op.Reverted) {
	s.Helper()
	for range 1000 {
		reply := s.Do(&o).(*op.Reverted)
		sum.Reverted, sum.Refused = append(sum.Reverted, reply.Reverted...), append(sum.Refused, reply.Refused...)
		if o.Cursor = reply.Cursor; o.Cursor == "" {
			slices.Sort(sum.Reverted)
			return sum
		}
	}
	s.Fatalf("%+v never ends", o)
	return sum
}

func reverts(s *site.Site, o op.Revert, keys []string, refused ...op.Refused) {
	s.Helper()
	site.Same(s, "the revert", revertAll(s, o), op.Reverted{Reverted: keys, Refused: refused})
}

// restorable returns entries without what a revert makes anew.
func restorable(entries []op.Entry) []op.Entry {
	for i := range entries {
		entries[i].Version, entries[i].Modified = "", time.Time{}
	}
	return entries
}

func lastChange(s *site.Site) {
	start(s, "f:", 0)
	s.Refuses(&op.Revert{Key: "f:a"}, op.ErrNotFound)
	s.Fill("f:a", "good", "f:a", "bad", "f:b", "later")
	writer := s.As(op.TokenCreate{Name: "oncall", Access: op.AccessWrite, DefaultTTL: op.TTL(time.Hour)})
	site.Same(s, "the reply", writer.Do(&op.Revert{Key: "f:a"}).(*op.Reverted), &op.Reverted{Reverted: []string{"f:a"}, Revision: 1})
	now := entry(s, &op.Get{Key: "f:a"})
	if now.Value != "good" || !now.Expires.IsZero() || now.Version == entry(s, at("f:a", 1)).Version {
		s.Errorf("got %+v, want the first value under a new version, and no expiry", now)
	}
	site.Same(s, "the revert's author", since(s, "f:", 3)[0].By, "oncall")

	reverts(s, op.Revert{Key: "f:a"}, []string{"f:a"})
	s.Holds("f:a", "bad")
	reverts(s, op.Revert{Key: "f:a", To: op.AtRevision(2)}, nil)
	reverts(s, op.Revert{Key: "f:a", To: op.AtRevision(0)}, []string{"f:a"})
	s.Refuses(&op.Get{Key: "f:a"}, op.ErrNotFound)
	s.Holds("f:b", "later")
}

func revertPrefix(s *site.Site) {
	s.Fill("f:older", "than the journal")
	start(s, "f:", 0)
	s.DoAll([]op.Member{
		put("f:back", "same"), put("f:deleted", ""), put("f:large", large("a")), put("f:touched", ""), put("f:untouched", ""), put("f:value", "1"),
		&op.Put{Key: "f:\xfftyped", Value: "\xfe", Type: "a/b", Meta: json.RawMessage(`{"a":1}`), TTL: op.TTL(time.Hour)},
	})
	before, to := restorable(contents(s, "f:")), op.AtRevision(listed(s, "f:").Revision)
	s.Fill("f:older", "", "f:back", "other", "f:back", "same", "f:large", large("b"), "f:new", "", "f:brief", "", "f:\xfftyped", "\xfe", "f:value", "2", "f:value", "3")
	s.DoAll([]op.Member{&op.Delete{Key: "f:deleted"}, &op.Delete{Key: "f:brief"}, &op.Touch{Key: "f:touched", TTL: op.TTL(time.Hour)}})
	after, newest := restorable(contents(s, "f:")), listed(s, "f:").Revision

	changed := []string{"f:deleted", "f:large", "f:new", "f:older", "f:touched", "f:value", "f:\xfftyped"}
	reverts(s, op.Revert{Prefix: new("f:"), To: to, DryRun: true}, changed)
	site.Same(s, "the revision after a dry run", listed(s, "f:").Revision, newest)
	reverts(s, op.Revert{Prefix: new("f:"), To: to}, changed)
	site.Same(s, "the contents", restorable(contents(s, "f:")), before)
	reverts(s, op.Revert{Prefix: new("f:"), To: to}, nil)
	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(newest)}, changed)
	site.Same(s, "the contents after the revert's revert", restorable(contents(s, "f:")), after)
}

// A revert walks some 50 changes at a time, and these keys have changes on both sides of that line.
func manyChanges(s *site.Site) {
	start(s, "f:", 0)
	s.DoAll(append(puts("f:", 14, "first"), put("f:early", "first"), put("f:ends", "first")))
	before := restorable(contents(s, "f:"))
	s.Fill("f:ends", "1", "f:early", "1", "f:early", "2", "f:early", "3")
	s.DoAll(puts("f:", 16, "1"))
	s.Advance(time.Minute)
	for range 13 {
		s.DoAll(puts("f:", 16, "2"))
	}
	s.Fill("f:ends", "2")
	sum := revertAll(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(1)})
	site.Same(s, "the number of keys reverted and refused", []int{len(sum.Reverted), len(sum.Refused)}, []int{18, 0})
	site.Same(s, "the contents", restorable(contents(s, "f:")), before)
}

func newerIndex(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", `{"id":"`+strings.Repeat("x", op.MaxField+1)+`"}`, "f:a", "{}", "f:b", "{}")
	s.Do(&op.IndexCreate{Name: "id", Field: "id"})
	s.Settle()
	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(1)}, []string{"f:b"}, op.Refused{Key: "f:a", Code: op.ErrTooLarge})
}

func revertExpiry(s *site.Site) {
	start(s, "f:", 0)
	s.Do(txn(&op.Put{Key: "f:passed", TTL: op.TTL(time.Minute)}, put("f:lasting", "kept")))
	s.Do(txn(put("f:passed", "for good"), &op.Put{Key: "f:lasting", TTL: op.TTL(time.Minute)}))
	s.Advance(time.Minute)
	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(1)}, []string{"f:lasting", "f:passed"})
	site.Same(s, "the contents", restorable(contents(s, "f:")), []op.Entry{{Key: "f:lasting", Value: "kept", Size: 4}})
}

func uniqueValues(s *site.Site) {
	s.Do(&op.IndexCreate{Name: "id", Field: "id", Unique: true})
	start(s, "f:", 0)
	s.Fill("f:a", `{"id":1}`, "f:b", `{"id":2}`, "f:c", `{"id":3}`, "f:d", `{"id":4}`)
	s.Do(txn(put("f:a", `{"id":2}`), put("f:b", `{"id":1}`)))
	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(4)}, []string{"f:a", "f:b"})

	// f:c changes last, so it is tried while f:d still has its value.
	s.Fill("f:c", "{}", "f:d", `{"id":3}`, "f:a", "{}", "outside", `{"id":1}`, "f:c", `{"id":5}`)
	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(4)}, []string{"f:c", "f:d"}, op.Refused{Key: "f:a", Code: op.ErrDuplicate})
	s.Holds("f:c", `{"id":3}`)
}

// A revert of a purge restores values, types, metas, expiries and indexes.
func revertPurge(s *site.Site) {
	s.Do(&op.IndexCreate{Name: "id", Prefix: "f:", Field: "id", Unique: true})
	s.Do(&op.IndexCreate{Name: "team", Prefix: "f:", Field: "team", Clustered: true})
	start(s, "f:", 0)
	var keys []string
	members := puts("f:", sized(s, site.Size(10_000, 300), 30), "")
	for i, member := range members {
		p := member.(*op.Put)
		p.Value, p.Type, p.Meta = fmt.Sprintf(`{"id":%d,"team":%d}`, -i, i%7), fmt.Sprint("type/", i%3), fmt.Appendf(nil, `{"n":%d}`, i)
		p.TTL, keys = op.TTL(time.Duration(i%5)*time.Hour), append(keys, p.Key)
	}
	s.DoAll(members)
	views := func() [][]op.Entry {
		all := [][]op.Entry{restorable(contents(s, "f:"))}
		for _, index := range []string{"id", "team"} {
			var found []op.Entry
			for q, more := (op.Query{Index: index, Limit: op.MaxPage}), true; more; more = q.Cursor != "" {
				p := s.Do(&q).(*op.Page)
				found, q.Cursor = append(found, p.Entries...), p.Cursor
			}
			all = append(all, restorable(found))
		}
		return all
	}
	before, to := views(), s.Now()
	s.Advance(time.Minute)
	for purge, more := (op.Purge{Prefix: "f:"}), true; more; more = purge.Cursor != "" {
		purge.Cursor = s.Do(&purge).(*op.Purged).Cursor
	}
	site.Same(s, "the keys and the indexes after the purge", views(), make([][]op.Entry, 3))

	reverts(s, op.Revert{Prefix: new("f:"), To: op.AtTime(to)}, keys)
	for i, got := range views() {
		if len(got) != len(keys) || !reflect.DeepEqual(got, before[i]) {
			s.Errorf("view %d has %d entries, and is not as it was", i, len(got))
		}
	}
}

// A revert overwrites no write made since it began.
// A call takes about a thousand keys, so on a local engine the refusal comes in a later call.
func changedSince(s *site.Site) {
	start(s, "f:", 0)
	n := sized(s, 1300, 20)
	s.DoAll(puts("f:", n, ""))
	meddled := false
	reverter := scanning(s, func(_ string, found []*store.Entry) []*store.Entry {
		if !meddled {
			meddled = true
			s.Fill("f:00000", "meanwhile", "f:new", "meanwhile")
		}
		return found
	})
	sum := revertAll(reverter, op.Revert{Prefix: new("f:"), To: op.AtRevision(0)})
	site.Same(s, "the keys reverted", len(sum.Reverted), n-1)
	site.Same(s, "those refused", sum.Refused, []op.Refused{{Key: "f:00000", Code: op.ErrConditionFailed}})
	site.Same(s, "the keys left", len(contents(s, "f:")), 2)
}

// The key is absent both before and after the other writes, so only the journal shows them.
func deletedSince(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", "old")
	s.Do(&op.Delete{Key: "f:a"})
	meddled := false
	reverter := scanning(s, func(_ string, found []*store.Entry) []*store.Entry {
		if !meddled {
			meddled = true
			s.Fill("f:a", "meanwhile")
			s.Do(&op.Delete{Key: "f:a"})
		}
		return found
	})
	reverts(reverter, op.Revert{Prefix: new("f:"), To: op.AtRevision(1)}, nil, op.Refused{Key: "f:a", Code: op.ErrConditionFailed})
	s.Refuses(&op.Get{Key: "f:a"}, op.ErrNotFound)
}
