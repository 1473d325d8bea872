package indexes

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// SeveralFields are the cases of an index with Fields.
var SeveralFields = site.Cases{
	"EqualsASort": equalsASort, "Orders": orders, "OneHolder": oneHolderOfATuple, "LongTuple": longTuple, "BadQueries": badQueries,
}

// ascending is values in the order of an index.
var ascending = []any{
	false, true, json.Number("-10"), json.Number("-1.5"), json.Number("-1"), json.Number("0"), json.Number("1"), json.Number("1e1"),
	"", "\x00", "\x00\x00", "1", "a", "a\x00", "a\x00b", "a\x01", "ab", "é",
}

// A tuple is places in ascending.
type tuple []int

func (t tuple) values() (values []any) {
	for _, place := range t {
		values = append(values, ascending[place])
	}
	return values
}

// drawQuery returns a query that begins like a tuple, and what tells whether it selects another.
func drawQuery(random *rand.Rand, like tuple) (op.Query, func(tuple) bool) {
	q, leading := op.Query{Index: "abc"}, like[:random.IntN(len(like)+1)]
	if len(leading) > 0 {
		q.Eq = leading.values()
	}
	next := func(int) bool { return true }
	if len(leading) < len(like) {
		place := like[len(leading)]
		if text, isText := ascending[place].(string); isText && random.IntN(2) == 0 {
			q.Prefix = &text
			next = func(p int) bool { other, ok := ascending[p].(string); return ok && strings.HasPrefix(other, text) }
		} else if random.IntN(3) > 0 {
			start, end := random.IntN(place+1), place+random.IntN(len(ascending)-place)
			q.Start, q.End = ascending[start], ascending[end]
			next = func(p int) bool { return start <= p && p < end }
		}
	}
	return q, func(t tuple) bool {
		return slices.Equal(t[:len(leading)], leading) && (len(leading) == len(t) || next(t[len(leading)]))
	}
}

// A query of several fields equals a sort, and its count the number of hits.
func equalsASort(s *site.Site) {
	random, tuples := rand.New(rand.NewPCG(1, 0)), map[string]tuple{}
	var sorted []tuple
	puts := []op.Member{put("lacks", `{"a":1,"c":1}`), put("null", `{"a":1,"in":{"b":null},"c":1}`), put("array", `{"a":1,"in":{"b":1},"c":[1]}`)}
	for i := range 60 {
		t := tuple{random.IntN(len(ascending)), random.IntN(len(ascending)), random.IntN(len(ascending))}
		if i > 0 { // so that the later fields have ties to break
			copy(t, sorted[random.IntN(i)][:random.IntN(4)])
		}
		v := t.values()
		value, err := json.Marshal(map[string]any{"a": v[0], "in": map[string]any{"b": v[1]}, "c": v[2]})
		s.Must(err)
		tuples[fmt.Sprint(i)], sorted, puts = t, append(sorted, t), append(puts, put(fmt.Sprint(i), string(value)))
	}
	slices.SortFunc(sorted, slices.Compare)
	s.DoAll(puts[:30])
	build(s, op.IndexCreate{Name: "abc", Fields: op.FieldList{"a", "in.b", "c"}})
	s.DoAll(puts[30:])

	q, selects := op.Query{Index: "abc"}, func(tuple) bool { return true }
	for range 30 {
		want := slices.DeleteFunc(slices.Clone(sorted), func(t tuple) bool { return !selects(t) })
		site.Same(s, fmt.Sprintf("the count of %#v", q), tally(s, q), len(want))
		for _, q.Reverse = range []bool{false, true} {
			q.Limit = 1 + random.IntN(len(want)+1)
			keys := keysOf(follow(s, q))
			var got []tuple
			for _, key := range keys {
				got = append(got, tuples[key])
			}
			site.Same(s, fmt.Sprintf("%#v", q), got, want)
			site.Same(s, "distinct keys", len(slices.Compact(slices.Sorted(slices.Values(keys)))), len(want))
			slices.Reverse(want)
		}
		q, selects = drawQuery(random, sorted[random.IntN(len(sorted))])
	}
}

var byUserAndDate = op.IndexCreate{Name: "orders", Fields: op.FieldList{"user", "date"}}

func placed(user string, date any) string { return fmt.Sprintf(`{"user":%q,"date":%#v}`, user, date) }

func orders(s *site.Site) {
	x := byUserAndDate
	x.Clustered, x.IgnoreCase = true, true
	build(s, x)
	s.Fill("1", placed("ada", "2030-01"), "2", placed("Ada", "2031-01"), "3", placed("ada", "2030-02"), "4", placed("adam", "2030-01"))
	finds(s, op.Query{Index: "orders", Eq: []any{"ADA"}, Reverse: true, Limit: 1}, "2", "3", "1")
	finds(s, op.Query{Index: "orders", Eq: "ada"}, "1", "3", "2")
	finds(s, op.Query{Index: "orders", Eq: []any{"ada"}, Start: "2030-02"}, "3", "2")
	finds(s, op.Query{Index: "orders", Eq: []any{"ada"}, End: "2030-02"}, "1")
	s.Do(&op.Patch{Key: "1", Merge: []byte(`{"date":"2032-01"}`)})
	s.Do(&op.Patch{Key: "2", Merge: []byte(`{"date":null}`)})
	finds(s, op.Query{Index: "orders"}, "3", "1", "4")
	site.Same(s, "the entries", stored(s, 1), []string{"1", "3", "4"})
}

func oneHolderOfATuple(s *site.Site) {
	x := byUserAndDate
	x.Unique = true
	build(s, x)
	var winners atomic.Int64
	race(s, func(writer int, do func(op.Op) error) {
		if do(put(fmt.Sprint(writer), placed([]string{"ada", "bob"}[writer%2], writer/2%2))) == nil {
			winners.Add(1)
		}
	})
	site.Same(s, "winners of four tuples", winners.Load(), 4)
	site.Same(s, "the entries", len(stored(s, 1)), 4)
	site.Same(s, "holders of one tuple", len(follow(s, op.Query{Index: "orders", Eq: []any{"ada", 1}})), 1)
	s.Fill("split-here", placed("a", "bc"), "split-there", placed("ab", "c"))
}

func longTuple(s *site.Site) {
	build(s, op.IndexCreate{Name: "four", Fields: op.FieldList{"a", "b", "c", "d"}, Unique: true})
	quarter, longest := strings.Repeat("q", op.MaxField/4), strings.Repeat("q", op.MaxField)
	three := fmt.Sprintf(`{"a":%q,"b":%[1]q,"c":%[1]q`, quarter)
	s.Fill("k", three+`,"d":"`+quarter+`"}`, "not-in-it", fmt.Sprintf(`{"a":%q,"b":%[1]q}`, longest))
	s.Refuses(put("k", three+`,"d":"`+quarter+`q"}`), op.ErrTooLarge)
	finds(s, op.Query{Index: "four", Eq: []any{quarter, quarter, quarter}, End: longest}, "k")
	for _, reverse := range []bool{false, true} {
		finds(s, op.Query{Index: "four", Eq: []any{longest, longest, longest, longest}, Reverse: reverse})
		finds(s, op.Query{Index: "four", Eq: []any{longest, longest, longest}, Start: "a", End: longest, Reverse: reverse})
	}
}

func badQueries(s *site.Site) {
	build(s, byUserAndDate, op.IndexCreate{Name: "user", Field: "user"})
	for _, o := range []op.Op{
		&op.Query{Index: "user", Eq: []any{"ada"}},
		&op.Query{Index: "orders", Eq: []any{}},
		&op.Query{Index: "orders", Eq: []any{"ada", nil}},
		&op.Query{Index: "orders", Eq: []any{"ada", 1, 2}},
		&op.Query{Index: "orders", Eq: []any{"ada", 1}, Start: 1},
		&op.Query{Index: "orders", Start: []any{"ada"}},
		&op.Query{Index: "orders", Count: true, Limit: 1},
		&op.IndexCreate{Name: "x", Fields: op.FieldList{"a"}},
		&op.IndexCreate{Name: "x", Fields: op.FieldList{"a", "a"}},
		&op.IndexCreate{Name: "x", Fields: op.FieldList{"a", "", "b"}},
		&op.IndexCreate{Name: "x", Fields: op.FieldList{"a", "b"}, Field: "c"},
		&op.IndexCreate{Name: "x", Fields: op.FieldList{"a", "b"}, Each: true},
	} {
		s.Refuses(o, op.ErrInvalid)
	}
}
