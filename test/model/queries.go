package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

func (w *world) createIndexes() {
	w.indexes = []op.IndexCreate{
		{Name: "pairs", Prefix: oneOf(w, "a", ""), Fields: op.FieldList{"n", "s"}, Clustered: oneOf(w, false, true)},
		{Name: "tags", Prefix: "b", Field: "tags", Each: true},
		{Name: "groups", Pattern: "{group}/", Fields: op.FieldList{"n", "s"}, Clustered: oneOf(w, false, true)},
	}
	for _, x := range w.indexes {
		must[op.Index](w, &x)
	}
	w.site.Settle()
}

// A hit is a record's place in an index.
type hit struct {
	tuple  []any
	record op.Entry
}

// tuplesOf returns what a record is found under.
func tuplesOf(x op.IndexCreate, doc object) (tuples [][]any) {
	if !x.Each {
		tuples = [][]any{{doc["n"], doc["s"]}}
	} else if elements, isList := doc[x.Field].([]any); isList {
		for _, element := range elements {
			tuples = append(tuples, []any{element})
		}
	} else {
		tuples = [][]any{{doc[x.Field]}}
	}
	tuples = slices.DeleteFunc(tuples, func(t []any) bool { return slices.ContainsFunc(t, func(v any) bool { return rank(v) == 0 }) })
	slices.SortFunc(tuples, compareTuples)
	return slices.CompactFunc(tuples, func(a, b []any) bool { return compareTuples(a, b) == 0 })
}

// rank orders the types, and is 0 for one that no index holds. The draws have no false.
func rank(v any) int {
	switch v.(type) {
	case bool:
		return 1
	case json.Number:
		return 2
	case string:
		return 3
	}
	return 0
}

func compareTuples(a, b []any) int {
	return slices.CompareFunc(a, b, func(a, b any) int {
		whole := func(v any) int64 {
			number, _ := v.(json.Number)
			n, _ := number.Int64() // 0 for another type
			return n
		}
		aText, _ := a.(string)
		bText, _ := b.(string)
		return cmp.Or(rank(a)-rank(b), cmp.Compare(whole(a), whole(b)), strings.Compare(aText, bText))
	})
}

func (w *world) query() {
	if w.indexes == nil {
		return
	}
	x := oneOf(w, w.indexes...)
	for range w.intN(3) { // left to chance, few keys would be in it
		w.check(put(&op.Put{Key: oneOf(w, "a", "a/b", "a\xff", "b", "b/1"), Value: w.record(), TTL: oneOf(w, 0, op.TTL(w.span()))}))
	}
	o := &op.Query{Index: x.Name, Reverse: oneOf(w, false, true), Limit: oneOf(w, 0, 1, 2)}
	if x.Pattern != "" {
		o.Within = oneOf(w, "a/", "b/")
		shared := w.record() // so that the other group has something that must not show
		for _, key := range []string{"a/b/c", "b/1"} {
			w.check(put(&op.Put{Key: key, Value: shared}))
		}
	}
	var leading []any
	if x.Each && w.intN(2) == 0 {
		o.Eq = oneOf[any](w, "x", "y", json.Number("1"))
		leading = []any{o.Eq}
	} else if !x.Each && w.intN(2) == 0 {
		leading = []any{oneOf[any](w, json.Number("1"), json.Number("2"), "x"), oneOf(w, "a", "ab")}[:1+w.intN(2)]
		o.Eq = leading
	}
	var want []hit
	for _, e := range w.data.list(op.List{Prefix: cmp.Or(o.Within, x.Prefix), Values: true}, w.site.Now()) {
		for _, tuple := range tuplesOf(x, decode(e.Value)) {
			if compareTuples(tuple[:len(leading)], leading) == 0 {
				want = append(want, hit{tuple, e})
			}
		}
	}
	w.reached["a query's hit"] += len(want)
	if o.Within != "" {
		w.reached["a hit in a group"] += len(want)
	}
	count := &op.Query{Index: x.Name, Within: o.Within, Eq: o.Eq, Count: true}
	w.same("the count of "+spell(o), *must[op.Tally](w, count), op.Tally{Count: int64(len(want))})
	if slices.SortFunc(want, func(a, b hit) int { return compareTuples(a.tuple, b.tuple) }); o.Reverse {
		slices.Reverse(want)
	}
	for pages := 0; pages == 0 || o.Cursor != ""; pages++ {
		page := must[op.Page](w, o)
		for _, e := range page.Entries { // Records that tie may come in any order.
			i := slices.IndexFunc(want, func(h hit) bool { return h.record.Key == e.Key && compareTuples(h.tuple, want[0].tuple) == 0 })
			if i < 0 {
				w.t.Fatalf("%s: %q comes out of order, or should not come", spell(o), e.Key)
			}
			w.same(spell(o), e, want[i].record)
			want = slices.Delete(want, i, i+1)
		}
		o.Cursor = page.Cursor
	}
	w.same("the records missed by "+spell(o), len(want), 0)
}
