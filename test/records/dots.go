package records

import (
	"encoding/json"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func lookalikes(s *site.Site) {
	for _, c := range []struct{ value, path, advice string }{
		{`{"hits":{"example.com":5}}`, "hits.example.com", `example\.com`},
		{`{"a":{},"a.b":5}`, "a.b", `"escapes"`},
		{`{"a.b":{"n":1}}`, "a.b.n", `a\.b`},
		{`{"l":[1]}`, "l[0]", `the array "l"`},
		{`{"o":{"l":[[{"n":1}]]}}`, "o.l[0][0].n", `the array "l"`},
		{`{"a.b":[1]}`, "a.b[0]", `the array "a.b"`},
	} {
		s.Fill("k", c.value)
		if refusal := s.Refuses(add("k", c.path, 1), op.ErrNotANumber); !strings.Contains(refusal.Message, c.advice) {
			s.Errorf("adding to %s in %s: %s", c.path, c.value, refusal.Message)
		}
		s.Holds("k", c.value)
	}
	for _, c := range []struct{ value, path, after string }{
		{`{"a.b":5,"a":{"b":1}}`, "a.b", `{"a.b":5,"a":{"b":2}}`},
		{`{"a.b":5}`, "a.c", `{"a.b":5,"a":{"c":1}}`},
		{`{"l":[1],"l[0]":1}`, "l[0]", `{"l":[1],"l[0]":2}`},
		{`{"l":1}`, "l[0]", `{"l":1,"l[0]":1}`},
		{`{"o":{"a.b":5},"o":{}}`, "o.a.b", `{"o":{"a.b":5,"a":{"b":1}},"o":{"a":{"b":1}}}`},
		{`{}`, `a\.b`, `{"a\\":{"b":1}}`},
	} {
		s.Fill("k", c.value)
		site.Same(s, "adding to "+c.path, entryOf(s, add("k", c.path, 1)).Value, c.after)
	}
}

func escapes(s *site.Site) {
	s.Fill("k", `{"hits":{"example.com":5}}`)
	patch := &op.Patch{Key: "k", Escapes: true, Add: op.Additions{`hits.example\.com`: 1, `dir\\.n`: 2}}
	site.Same(s, "the value", entryOf(s, patch).Value, `{"hits":{"example.com":6},"dir\\":{"n":2}}`)
	for _, path := range []string{`a\b`, `a\`, `a\..`} {
		changesNothing(s, &op.Patch{Key: "k", Escapes: true, Add: op.Additions{path: 1}}, op.ErrInvalid)
		s.Refuses(&op.IndexCreate{Name: "x", Field: path, Escapes: true}, op.ErrInvalid)
	}
}

func indexWithEscapes(s *site.Site) {
	s.Fill("dotted", `{"a.b":1}`, "backslash", `{"a\\":{"b":1}}`)
	s.Do(&op.IndexCreate{Name: "plain", Field: `a\.b`})
	site.Same(s, "the format with a plain index", s.Format(), 1)
	definition := op.IndexCreate{Name: "escaped", Field: `a\.b`, Escapes: true}
	created := s.Do(&definition)
	site.Same(s, "the format with escapes", s.Format(), 3)
	s.Refuses(&op.IndexCreate{Name: "escaped", Field: `a\.b`}, op.ErrExists)
	s.Settle()
	for index, want := range map[string]string{"plain": "backslash", "escaped": "dotted"} {
		found := s.Do(&op.Query{Index: index, Eq: 1}).(*op.Page).Entries
		if len(found) != 1 || found[0].Key != want {
			s.Errorf("index %s finds %v", index, found)
		}
	}

	// A release that does not know of escapes exports only these two of an index's paths.
	var released struct{ Field, Fields json.RawMessage }
	var current op.Index
	listed, err := json.Marshal(created)
	s.Must(err)
	s.Must(json.Unmarshal(listed, &released))
	s.Must(json.Unmarshal(listed, &current))
	if released.Field != nil || released.Fields != nil {
		s.Errorf("an earlier release would take %s for a plain index", listed)
	}
	site.Same(s, "the definition as a client reads it", current.IndexCreate, definition)
}
