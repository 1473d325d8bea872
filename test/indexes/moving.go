package indexes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// HeavyRecords are the cases of records that have many entries.
var HeavyRecords = site.Cases{
	"BuildAndMove": buildAndMove, "Definitions": definitions,
	"TwoHomes":             func(s *site.Site) { twoHomes(s, 8) },
	"TwoHomesWithAJournal": func(s *site.Site) { s.Do(&op.JournalCreate{Name: "all"}); twoHomes(s, 6) },
}

// between calls write before each step of maintenance, until that has finished.
func between(s *site.Site, write func(round int)) {
	s.Helper()
	for round := range 1000 {
		if write(round); s.Step() {
			return
		}
	}
	s.Fatal("maintenance never finishes")
}

// Indexes with fields or each build online, and survive a change of nodes.
// Records change between all steps of two builds, and then of a change of nodes.
func buildAndMove(s *site.Site) {
	dates, edits := map[string]int{}, 0
	edit := func(int) {
		edits++
		key, gone := fmt.Sprint(edits*7%12), fmt.Sprint(edits*5%17)
		s.Fill(key, fmt.Sprintf(`{"user":"ada","date":%d,"tags":[%[1]d,"all"]}`, edits))
		s.Do(&op.Delete{Key: gone})
		dates[key] = edits
		delete(dates, gone)
	}
	check := func() {
		byDate := slices.SortedFunc(maps.Keys(dates), func(a, b string) int { return dates[a] - dates[b] })
		finds(s, op.Query{Index: "orders", Eq: []any{"ada"}}, byDate...)
		finds(s, op.Query{Index: "tags", End: ""}, byDate...)
		site.Same(s, "the counts", []int{tally(s, op.Query{Index: "orders"}), tally(s, op.Query{Index: "tags"})}, []int{len(dates), 2 * len(dates)})
	}
	for round := range 20 {
		edit(round)
	}
	s.Do(&byUserAndDate)
	s.Do(&byTag)
	between(s, edit)
	check()

	s = s.Via(s.NewManager([]string{"b", "c", "d", "e"}))
	between(s, func(round int) { edit(round); check() })
	check()
	site.Same(s, "the nodes", len(s.Do(&op.Ring{}).(*op.RingState).Nodes), 4)
}

// A definition is refused if a single write under it would no longer fit in a transaction.
func definitions(s *site.Site) {
	each := func(name, prefix string) *op.IndexCreate {
		return &op.IndexCreate{Name: name, Prefix: prefix, Field: "tags", Each: true}
	}
	s.Do(each("posts", "post:"))
	s.Do(each("users", "user:"))
	for _, prefix := range []string{"", "post:", "post:old:"} {
		s.Refuses(each("overlap", prefix), op.ErrTooLarge)
	}
	for i := range 7 {
		s.Do(&op.IndexCreate{Name: fmt.Sprint("plain", i), Prefix: "post:", Field: "f"})
	}
	s.Refuses(&op.JournalCreate{Name: "all"}, op.ErrTooLarge)
	s.Settle()
	s.Refuses(txn(put("user:1", "{}"), put("user:2", "{}")), op.ErrTooLarge)

	s.Do(&op.IndexDrop{Name: "users"})
	s.Refuses(each("again", "user:"), op.ErrTooLarge)
	s.Settle()
	s.Do(each("again", "user:"))
}

// Under the heaviest definitions that are accepted, a record can still be replaced and deleted.
// twoHomes declares an index on an array and then plain ones, of which so many must be accepted.
// Every item then moves, while a record is replaced by one that shares no entry with it.
func twoHomes(s *site.Site, plain int) {
	s.Do(&op.IndexCreate{Name: "tags", Field: "tags", Each: true, Unique: true, Clustered: true})
	accepted := 0
	for ; ; accepted++ {
		err := s.Err(&op.IndexCreate{Name: fmt.Sprint("plain", accepted), Fields: op.FieldList{"a", "b"}, Unique: accepted%2 == 0})
		if errors.Is(err, op.ErrTooLarge) {
			break
		}
		s.Must(err)
	}
	site.Same(s, "plain indexes accepted", accepted, plain)
	s.Settle()

	s = s.Via(s.NewManager([]string{"x", "y"}))
	var steps []string
	between(s, func(round int) {
		change := s.Do(&op.Ring{}).(*op.RingState).Change
		if change == nil || slices.Contains(steps, change.Step) {
			return
		}
		steps = append(steps, change.Step)
		for _, stem := range []string{fmt.Sprint("new", round), fmt.Sprint("replaced", round)} {
			s.Do(&op.Put{Key: "k", Value: fmt.Sprintf(`{"a":%q,"b":1,"tags":%s}`, stem, tagList(stem, op.MaxElements)), IdempotencyKey: stem})
		}
		site.Same(s, "the entries at "+change.Step, tally(s, op.Query{Index: "tags"}), op.MaxElements)
		s.Do(&op.Delete{Key: "k", IdempotencyKey: change.Step})
	})
	site.Same(s, "the steps", strings.Join(steps, " "), "delete-only write backfill read new-only sweep")
	site.Same(s, "the entries left", tally(s, op.Query{Index: "tags"}), 0)
}
