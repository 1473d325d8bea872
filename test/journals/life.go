package journals

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// LifeOfAJournal is the cases of creating, trimming, erasing and dropping.
var LifeOfAJournal = site.Cases{
	"Definitions":        definitions,
	"Starting":           starting,
	"Trimming":           trimming,
	"TrimmedDuringARead": trimmedDuringARead,
	"Erasing":            erasing,
	"Dropping":           dropping,
}

func definitions(s *site.Site) {
	flags := op.JournalCreate{Name: "flags", Prefix: "f:"}
	created := s.Do(&flags).(*op.Journal)
	site.Same(s, "the definition", created.JournalCreate, op.JournalCreate{Name: "flags", Prefix: "f:", Keep: op.TTL(30 * 24 * time.Hour)})
	site.Same(s, "the same again", s.Do(&flags).(*op.Journal), created)
	for _, conflicting := range []op.JournalCreate{
		{Name: "flags", Prefix: "g:"}, {Name: "flags", Prefix: "f:", Keep: op.Never}, {Name: "all"}, {Name: "same", Prefix: "f:"}, {Name: "inner", Prefix: "f:a"},
	} {
		mentions(s, s.Refuses(&conflicting, op.ErrExists), "flags")
	}
	s.Refuses(&op.JournalCreate{Name: "brief", Prefix: "g:", Keep: op.TTL(time.Hour - 1)}, op.ErrInvalid)
	s.Refuses(&op.JournalDrop{Name: "brief"}, op.ErrNotFound)
	mentions(s, s.Via(s.NewManager(nil, core.AsScratch())).Refuses(&flags, op.ErrInvalid), "one container")

	for i := range 15 {
		s.Do(&op.JournalCreate{Name: fmt.Sprint("j", i), Prefix: fmt.Sprint(i, "\xff")})
	}
	another := &op.JournalCreate{Name: "another", Prefix: "g:"}
	mentions(s, s.Refuses(another, op.ErrTooLarge), "16")
	s.Do(&op.JournalDrop{Name: "flags"})
	s.Do(another)
	site.Same(s, "the journals", len(s.Do(&op.JournalList{}).(*op.Journals).Journals), 16)
	site.Same(s, "a binary prefix", listed(s, "j0").Prefix, "0\xff")
}

func starting(s *site.Site) {
	state := s.Do(&op.JournalCreate{Name: "f:", Prefix: "f:"}).(*op.Journal).State
	s.Fill("f:a", "early")
	if !isShared(s) {
		site.Same(s, "the state", state, op.JournalReady)
		are(s, "the changes", since(s, "f:", 0), "1 put f:a")
		return
	}
	s.Advance(49 * time.Second)
	s.Do(&op.Maintain{})
	site.Same(s, "the states within a step", []string{state, listed(s, "f:").State}, []string{op.JournalStarting, op.JournalStarting})
	for _, o := range []op.Op{&op.History{Key: "f:a"}, &op.Changes{Key: "f:a"}, at("f:a", 1), &op.Revert{Key: "f:a"}} {
		s.Refuses(o, op.ErrJournalNotReady)
	}
	s.Settle()
	s.Fill("f:a", "late")
	are(s, "the history", past(s, op.History{Key: "f:a"}), "2 put f:a")
	are(s, "the changes from the beginning", follow(s, op.Changes{Key: "f:a", After: op.AtTime(time.Unix(1, 0))}), "2 put f:a")
	site.Same(s, "the value at the beginning", entry(s, at("f:a", 1)).Value, "early")
	mentions(s, s.Refuses(at("f:a", 0), op.ErrGone), "began, at revision 1")
}

// Trimming removes the old rows, and a reader behind it gets "gone", never a gap.
func trimming(s *site.Site) {
	start(s, "f:", op.TTL(time.Hour))
	start(s, "g:", op.Never)
	behind, began := page(s, op.Changes{Prefix: new("f:")}).Cursor, s.Now()
	s.Advance(time.Second)
	s.DoAll(puts("f:", 20, "old"))
	s.Fill("g:a", "")
	caughtUp, older := page(s, op.Changes{Prefix: new("f:")}).Cursor, s.Do(&op.History{Prefix: new("f:"), Limit: 1}).(*op.HistoryPage).Cursor
	between := s.Advance(10 * time.Minute)
	s.Advance(20 * time.Minute)
	s.Fill("f:00000", "new")
	s.Settle()
	site.Same(s, "the head and the rows within keep", len(stored(s, 1)), 1+2*21)

	s.Advance(30 * time.Minute)
	s.Settle()
	site.Same(s, "the head and the rows after it", len(stored(s, 1)), 1+2)
	for _, o := range []op.Op{
		&op.Changes{Prefix: new("f:"), Cursor: behind}, &op.Changes{Key: "f:00000", After: op.AtRevision(1)}, &op.Changes{Key: "f:00000", After: op.AtTime(began)},
		&op.History{Prefix: new("f:"), Cursor: older}, at("f:00019", 1), &op.Revert{Prefix: new("f:"), To: op.AtRevision(1)},
	} {
		mentions(s, s.Refuses(o, op.ErrGone), "goes back to revision 2")
	}
	are(s, "the history", past(s, op.History{Prefix: new("f:")}), "3 put f:00000")
	are(s, "the changes after the last trimmed", follow(s, op.Changes{Prefix: new("f:"), Cursor: caughtUp}), "3 put f:00000")
	are(s, "the same by time", follow(s, op.Changes{Prefix: new("f:"), After: op.AtTime(between)}), "3 put f:00000")
	site.Same(s, "the value at the oldest point", entry(s, at("f:00000", 2)).Value, "old")

	caughtUp = page(s, op.Changes{Prefix: new("f:")}).Cursor
	s.Advance(1000 * 24 * time.Hour)
	s.Settle()
	site.Same(s, "what is left in the end", len(stored(s, 1)), 1)
	s.Refuses(&op.Revert{Key: "f:00000"}, op.ErrNotFound)
	s.Fill("f:00000", "newest")
	are(s, "the changes for one who has seen all", follow(s, op.Changes{Prefix: new("f:"), Cursor: caughtUp}), "4 put f:00000")
	are(s, "a journal that keeps for ever", since(s, "g:", 0), "1 put g:a")
}

func erasing(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:other", "stays")
	for i := range 9 {
		s.Do(&op.Put{Key: "f:a", Value: fmt.Sprint("leaked", i), Type: "leaked/type", Meta: json.RawMessage(`{"leaked":1}`), TTL: op.TTL(time.Hour)})
	}
	s.Fill("f:a", "leaked"+large("a"), "f:a", "replaced")
	want := past(s, op.History{Key: "f:a"})
	for i, c := range want {
		want[i].Erased = true
		for _, e := range []*op.Entry{c.Entry, c.Previous} {
			if e != nil {
				e.Type, e.Meta = "", nil
			}
		}
	}
	for range 2 {
		for o, more := (op.JournalErase{Key: "f:a"}), true; more; more = o.Cursor != "" {
			o.Cursor = s.Do(&o).(*op.Erased).Cursor
		}
		site.Same(s, "the history", past(s, op.History{Key: "f:a", Values: true}), want)
	}
	for _, row := range stored(s, 1) {
		if strings.Contains(row.Value+row.Type+row.Meta, "leaked") || row.Object.Name != "" {
			s.Errorf("the engine still holds %.200v", fmt.Sprint(row))
		}
	}
	s.Refuses(at("f:a", 2), op.ErrGone)
	site.Same(s, "the newest value", entry(s, at("f:a", 12)).Value, "replaced")
	site.Same(s, "another key's value", since(s, "f:", 0)[0].Entry.Value, "stays")

	s.Fill("f:other", "changed")
	for _, dryRun := range []bool{true, false} {
		reverts(s, op.Revert{Prefix: new("f:"), To: op.AtRevision(2), DryRun: dryRun}, []string{"f:other"}, op.Refused{Key: "f:a", Code: op.ErrGone})
	}
	s.Fill("f:a", "later")
	reverts(s, op.Revert{Key: "f:a"}, []string{"f:a"})
	s.Holds("f:a", "replaced")
}

func dropping(s *site.Site) {
	start(s, "f:", 0)
	s.DoAll(puts("f:", 20, "stays"))
	cursor := page(s, op.Changes{Key: "f:a"}).Cursor
	site.Same(s, "the reply", listed(s, "f:"), *s.Do(&op.JournalDrop{Name: "f:"}).(*op.Journal))
	site.Same(s, "the listed journal", listed(s, "f:"), op.Journal{})
	s.Refuses(&op.History{Key: "f:a"}, op.ErrNotFound)
	s.Refuses(&op.Changes{Key: "f:a", Cursor: cursor}, op.ErrGone)
	for s.Fill("f:a", ""); !s.Step(); {
		s.Fill("f:a", "")
	}
	site.Same(s, "what the engine holds of it", stored(s, 1), nil)

	cost := func() []any { return []any{s.Uses("journal-"), s.Uses("data").Reads} }
	before := cost()
	s.Fill("f:a", "")
	site.Same(s, "reads and journal writes after a put", cost(), before)
	s.Holds("f:00019", "stays")

	start(s, "f:", 0)
	s.Refuses(&op.Changes{Key: "f:a", Cursor: cursor}, op.ErrGone)
	are(s, "the history in a new journal of that name", past(s, op.History{Prefix: new("f:")}))
}
