package journals

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// Reading is the cases of history, changes, and get with a revision.
var Reading = site.Cases{
	"Pages":         pages,
	"OverfullPage":  overfullPage,
	"FromNow":       fromNow,
	"Times":         times,
	"Values":        values,
	"ReplyLimit":    replyLimit,
	"Refusals":      refusals,
	"PrefixToken":   prefixToken,
	"PartOfACommit": partOfACommit,
	"Restored":      restoredFromABackup,
	"Rebuilt":       rebuiltFromDefinitions,
}

func pages(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", "1", "f:b", "1")
	s.Do(txn(put("f:a", "2"), put("f:ab", "1"), put("f:b", "2")))
	s.Advance(time.Minute) // on a shared store, a key's older changes are found in another way than its latest
	s.Fill("f:a", "3", "f:b", "3", "f:a", "4")
	for _, limit := range []int{1, 2, 0} {
		for _, scope := range []struct {
			key    string
			prefix *string
			want   []string
		}{
			{"f:a", nil, []string{"1 put f:a", "3 put f:a", "4 put f:a", "6 put f:a"}},
			{"", new("f:a"), []string{"1 put f:a", "3 put f:a", "3 put f:ab", "4 put f:a", "6 put f:a"}},
			{"f:none", nil, nil},
			{"", new("f:none"), nil},
		} {
			what := fmt.Sprintf("pages of %d", limit)
			are(s, what, follow(s, op.Changes{Key: scope.key, Prefix: scope.prefix, Limit: limit, After: op.AtRevision(0)}), scope.want...)
			slices.Reverse(scope.want)
			are(s, what+" of history", past(s, op.History{Key: scope.key, Prefix: scope.prefix, Limit: limit}), scope.want...)
		}
	}
	p := page(s, op.Changes{Prefix: new("f:"), After: op.AtRevision(1), Limit: 2})
	are(s, "a page of 2", p.Changes, "2 put f:b", "3 put f:a", "3 put f:ab", "3 put f:b")
	site.Same(s, "its revision, and whether there are more", []any{p.Revision, p.More}, []any{int64(3), true})
	site.Same(s, "the cursor of a history that just fits", s.Do(&op.History{Key: "f:a", Limit: 4}).(*op.HistoryPage).Cursor, "")
}

func overfullPage(s *site.Site) {
	start(s, "f:", 0)
	s.DoAll(puts("f:", 48, ""))
	before := s.Uses("journal-").Scans
	site.Same(s, "the changes on a page of 1", len(page(s, op.Changes{Prefix: new("f:"), After: op.AtRevision(0), Limit: 1}).Changes), 16)
	site.Same(s, "its scans", s.Uses("journal-").Scans-before, 2)
}

func fromNow(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", "")
	now := page(s, op.Changes{Key: "f:a"})
	site.Same(s, "the first reply", now, &op.ChangesPage{Revision: 1, Cursor: now.Cursor})
	s.Fill("f:b", "")
	idle := page(s, op.Changes{Key: "f:a", Cursor: now.Cursor})
	site.Same(s, "the reply after another key's change", idle, &op.ChangesPage{Revision: 2, Cursor: idle.Cursor})
	s.Fill("f:a", "")
	are(s, "the changes since", follow(s, op.Changes{Key: "f:a", Cursor: idle.Cursor}), "3 put f:a")
}

func times(s *site.Site) {
	start(s, "f:", 0)
	began := s.Now()
	for _, seconds := range []time.Duration{1, 1, 0, 1, 1} {
		s.Advance(seconds * time.Second)
		s.Fill("f:a", "")
	}
	for elapsed, revision := range map[time.Duration]int64{
		0: 0, 999 * time.Millisecond: 0, time.Second: 1, 2 * time.Second: 3, 3500 * time.Millisecond: 4, 4 * time.Second: 5, time.Hour: 5,
	} {
		point := op.AtTime(began.Add(elapsed))
		site.Same(s, fmt.Sprint("the changes after ", elapsed), int64(len(follow(s, op.Changes{Key: "f:a", After: point}))), 5-revision)
		site.Same(s, fmt.Sprint("the revision at ", elapsed), s.Do(&op.Revert{Key: "f:a", To: point, DryRun: true}).(*op.Reverted).Revision, revision)
	}
	earlier := op.AtTime(began.Add(-time.Hour))
	site.Same(s, "the changes after a time before the journal", len(follow(s, op.Changes{Key: "f:a", After: earlier})), 5)
	mentions(s, s.Refuses(&op.Revert{Key: "f:a", To: earlier}, op.ErrGone), "before the journal began")
}

func values(s *site.Site) {
	start(s, "f:", 0)
	longest := large("a")[1:]
	s.Fill("f:a", longest, "f:a", large("b"), "f:a", "small")
	shown := func(changes []op.KeyChange) (lengths []int) {
		for _, c := range changes {
			for _, e := range []*op.Entry{c.Previous, c.Entry} {
				if e != nil && e.ValueOmitted && e.Value == "" {
					lengths = append(lengths, -e.Size)
				} else if e != nil {
					lengths = append(lengths, len(e.Value))
				}
			}
		}
		return lengths
	}
	const n = 32 << 10
	site.Same(s, "the lengths, negative where left out", shown(since(s, "f:", 0)), []int{n, n, -n - 1, -n - 1, 5})
	site.Same(s, "the same without values", shown(follow(s, op.Changes{Key: "f:a", After: op.AtRevision(0)})), []int{-n, -n, -n - 1, -n - 1, -5})
	site.Same(s, "the value at 1", entry(s, at("f:a", 1)).Value, longest)
	site.Same(s, "the value at 2", entry(s, at("f:a", 2)).Value, large("b"))

	huge := strings.Repeat("h", 600<<10)
	s.Do(txn(puts("f:", 3, huge)...))
	site.Same(s, "a revision of over a MiB", shown(since(s, "f:", 3)), []int{-len(huge), -len(huge), -len(huge)})
}

func replyLimit(s *site.Site) {
	start(s, "f:", 0)
	const writes = 70
	for range writes {
		s.Fill("f:a", large("\x00")[1:])
	}
	first := page(s, op.Changes{Key: "f:a", After: op.AtRevision(0), Values: true})
	text, err := json.Marshal(first)
	s.Must(err)
	if len(text) > op.MaxReply || !first.More {
		s.Errorf("a page of %d changes takes %d bytes", len(first.Changes), len(text))
	}
	next := page(s, op.Changes{Key: "f:a", Cursor: first.Cursor})
	site.Same(s, "the changes on two pages", len(first.Changes)+len(next.Changes), writes)
}

func refusals(s *site.Site) {
	start(s, "f:", 0)
	start(s, "g:", 0)
	s.Fill("f:a", "1", "f:a", "2")
	for _, uncovered := range []op.Op{
		&op.History{Key: "h"}, &op.History{Prefix: new("f")}, &op.Changes{Prefix: new("")}, at("h", 0), &op.Revert{Key: "h"}, &op.JournalErase{Key: "h"},
	} {
		mentions(s, s.Refuses(uncovered, op.ErrNotFound), "journal.create")
	}
	for _, early := range []op.Op{at("f:a", 3), &op.Changes{Key: "f:a", After: op.AtRevision(3)}, &op.Revert{Key: "f:a", To: op.AtRevision(3)}} {
		mentions(s, s.Refuses(early, op.ErrInvalid), "the newest is 2")
	}
	cursor := page(s, op.Changes{Key: "f:a"}).Cursor
	for _, misused := range []op.Op{
		&op.Changes{Key: "f:a", Cursor: cursor[1:]}, &op.Changes{Key: "g:a", Cursor: cursor}, &op.Changes{Key: "f:a", Cursor: cursor, After: op.AtRevision(0)},
		&op.History{Key: "f:a", Cursor: cursor}, &op.Revert{Key: "f:a", Cursor: cursor}, &op.JournalErase{Key: "f:a", Cursor: cursor},
	} {
		mentions(s, s.Refuses(misused, op.ErrInvalid), "cursor")
	}
	for _, malformed := range []op.Op{
		&op.History{}, &op.Changes{Key: "f:a", Prefix: new("f:")}, &op.Revert{Prefix: new("f:")}, &op.History{Key: "f:a", Limit: -1},
		&op.Changes{Key: "f:a", Wait: op.MaxWait + 1}, &op.Changes{Key: "f:a", After: op.AtRevision(-1)}, at("f:a", -1),
		txn(at("f:a", 1)), &op.Batch{Ops: []op.Member{at("f:a", 1)}},
	} {
		s.Refuses(malformed, op.ErrInvalid)
	}
}

// A token with a prefix learns of no other key.
func prefixToken(s *site.Site) {
	start(s, "f:", 0)
	s.Do(txn(put("f:hidden", "hidden"), put("f:mine:a", "1"), put("f:z-hidden", "hidden")))
	s.Fill("f:hidden", "hidden", "f:mine:b", "1", "f:z-hidden", "hidden")
	mine := s.As(op.TokenCreate{Name: "mine", Access: op.AccessWrite, Prefix: "f:mine:"})
	for _, prefix := range []string{"", "f:", "f:mine:"} {
		are(s, "the changes under "+prefix, follow(mine, op.Changes{Prefix: &prefix, After: op.AtRevision(0), Limit: 1}), "1 put f:mine:a", "3 put f:mine:b")
		are(s, "the history of "+prefix, past(mine, op.History{Prefix: &prefix, Limit: 1}), "3 put f:mine:b", "1 put f:mine:a")
	}
	// A cursor is the same whatever keys it has passed, so it holds none.
	first := op.Changes{Prefix: new("f:"), After: op.AtRevision(0), Limit: 1}
	theirs := page(s, first).Cursor
	site.Same(s, "the token's cursor", page(mine, op.Changes{Key: "f:mine:a", After: op.AtRevision(4)}).Cursor, page(s, op.Changes{Key: "f:hidden"}).Cursor)
	are(s, "the changes after the admin's cursor", follow(mine, op.Changes{Prefix: new("f:"), Cursor: theirs}), "3 put f:mine:b")

	refusal := mine.Refuses(at("f:hidden", 1), op.ErrForbidden)
	for _, outside := range []op.Op{
		at("f:absent", 99), &op.History{Key: "f:hidden"}, &op.History{Key: "no-journal"}, &op.History{Prefix: new("f:h")}, &op.Changes{Prefix: new("f:z")},
		&op.Changes{Prefix: new("f:mine;")}, &op.Revert{Key: "f:hidden"}, &op.Revert{Prefix: new("g:"), To: op.AtRevision(0)},
	} {
		site.Same(s, "the refusal of "+outside.Kind(), mine.Refuses(outside, op.ErrForbidden).Message, refusal.Message)
	}
	if strings.Contains(refusal.Message, "hidden") {
		s.Errorf("the refusal names a key: %s", refusal.Message)
	}
	for _, admins := range []op.Op{&op.JournalList{}, &op.JournalCreate{Name: "x", Prefix: "x"}, &op.JournalDrop{Name: "f:"}, &op.JournalErase{Key: "f:mine:a"}} {
		mine.Refuses(admins, op.ErrForbidden)
	}
	s.As(op.TokenCreate{Name: "reader", Access: op.AccessRead}).Refuses(&op.Revert{Key: "f:mine:a"}, op.ErrForbidden)

	reverts(mine, op.Revert{Prefix: new(""), To: op.AtRevision(0)}, []string{"f:mine:a", "f:mine:b"})
	s.Holds("f:hidden", "hidden")
}
