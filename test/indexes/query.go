package indexes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/core/op"
)

// Queries are the cases of reading an index.
var Queries = site.Cases{"Order": order, "Ties": ties, "Clustered": clustered, "Access": access}

// A query follows the field's order in both directions, across pages.
func order(s *site.Site) {
	ascending := []string{
		`false`, `true`, `-1e400`, `-10`, `-9.5`, `0`, `1e-400`, `1.0`, `2`, `10`, `9007199254740992`, `9007199254740993`, `1e400`,
		`""`, `"1"`, `"Z"`, `"a"`, `"a\u0000"`, `"ab"`, `"b"`, `"é"`,
	}
	// Each record's key is its field's JSON, so that key order is not field order.
	for _, field := range ascending {
		s.Fill("k"+field, `{"a":{"b":`+field+`}}`)
	}
	for i, leftOut := range []string{``, `text`, `{"a":{"b":1}`, `7`, `[1]`, `{}`, `{"a":1}`, `{"a.b":1}`, `{"a":{"B":1}}`, `{"a":{"b":null}}`, `{"a":{"b":[1]}}`, `{"a":{"b":{}}}`} {
		s.Fill(fmt.Sprint("k-out-", i), leftOut)
	}
	s.Fill("outside", `{"a":{"b":1}}`)
	kinds := []op.IndexCreate{
		{Name: "plain", Prefix: "k", Field: "a.b"},
		{Name: "unique-copy", Prefix: "k", Field: "a.b", Unique: true, Clustered: true},
	}
	build(s, kinds...)
	s.Refuses(put("k-again", `{"a":{"b":1}}`), op.ErrDuplicate)

	for _, c := range []struct {
		query op.Query
		want  []string
	}{
		{op.Query{}, ascending},
		{op.Query{Limit: 4}, ascending},
		{op.Query{Eq: false}, []string{`false`}},
		{op.Query{Eq: 1}, []string{`1.0`}},
		{op.Query{Eq: json.Number("-0.0")}, []string{`0`}},
		{op.Query{Eq: json.Number("9007199254740993")}, []string{`9007199254740993`}},
		{op.Query{Eq: "1"}, []string{`"1"`}},
		{op.Query{Eq: ""}, []string{`""`}},
		{op.Query{Eq: "a"}, []string{`"a"`}},
		{op.Query{Eq: "nobody"}, nil},
		{op.Query{Prefix: new("a"), Limit: 1}, []string{`"a"`, `"a\u0000"`, `"ab"`}},
		{op.Query{Prefix: new("")}, ascending[13:]},
		{op.Query{Start: -10, End: 2, Limit: 2}, []string{`-10`, `-9.5`, `0`, `1e-400`, `1.0`}},
		{op.Query{Start: "b"}, []string{`"b"`, `"é"`}},
		{op.Query{End: -10}, []string{`false`, `true`, `-1e400`}},
		{op.Query{Start: "b", End: "a"}, nil},
	} {
		var want []string
		for _, field := range c.want {
			want = append(want, "k"+field)
		}
		for _, c.query.Reverse = range []bool{false, true} {
			for _, x := range kinds {
				c.query.Index = x.Name
				finds(s, c.query, want...)
			}
			slices.Reverse(want)
		}
	}
	cursor := s.Do(&op.Query{Index: "plain", Limit: 1}).(*op.Page).Cursor
	s.Refuses(&op.Query{Index: "unique-copy", Cursor: cursor}, op.ErrInvalid)
	s.Refuses(&op.Query{Index: "plain", Eq: 1, Start: 1}, op.ErrInvalid)
}

func ties(s *site.Site) {
	build(s, userIndexes[1])
	for i := range 9 {
		s.Fill(fmt.Sprint("user:", i), user("", "dev"))
	}
	all := keysOf(follow(s, op.Query{Index: "role", Eq: "dev"}))
	site.Same(s, "hits", len(all), 9)
	s.Fill("user:4", user("edited", "dev"))
	finds(s, op.Query{Index: "role", Eq: "dev", Limit: 2}, all...)
	slices.Reverse(all)
	finds(s, op.Query{Index: "role", Eq: "dev", Limit: 4, Reverse: true}, all...)
}

// A query of a clustered index reads no record.
func clustered(s *site.Site) {
	large := func(email string) string {
		return fmt.Sprintf(`{"email":%q,"role":"dev","bio":%q}`, email, strings.Repeat(email, 30_000))
	}
	s.Fill("user:small", user("a@x", "dev"), "user:before", large("b@x"), "user:touched", large("c@x"))
	build(s, userIndexes...)
	s.Fill("user:after", large("d@x"))
	s.Do(&op.Touch{Key: "user:touched", TTL: minute})
	for index, readsRecords := range map[string]bool{"role-copy": false, "role": true} {
		before := s.Uses("data").Reads
		site.Same(s, "hits of "+index, len(follow(s, op.Query{Index: index, Eq: "dev"})), 4)
		site.Same(s, "whether "+index+" reads records", s.Uses("data").Reads > before, readsRecords)
	}
	agrees(s)
}

// A token cannot query an index that reaches past its prefix.
func access(s *site.Site) {
	s.Fill("user:1", user("a@x", "dev"))
	build(s, userIndexes[0])
	for i, c := range []struct {
		access op.Access
		prefix string
		want   op.Code
	}{
		{op.AccessRead, "", ""}, {op.AccessRead, "user:", ""}, {op.AccessWrite, "us", ""},
		{op.AccessRead, "user:1", op.ErrForbidden}, {op.AccessWrite, "guest:", op.ErrForbidden},
	} {
		token := s.Do(&op.TokenCreate{Name: fmt.Sprint("t", i), Access: c.access, Prefix: c.prefix}).(*op.Token)
		caller, err := s.Manager.Authenticate(s.Context(), token.Token)
		if err != nil {
			s.Fatal(err)
		}
		for o, want := range map[op.Op]op.Code{
			new(byEmail("a@x")): c.want,
			&op.IndexCreate{Name: "own", Prefix: c.prefix, Field: "f"}: op.ErrForbidden,
			&op.IndexList{}:              op.ErrForbidden,
			&op.IndexDrop{Name: "email"}: op.ErrForbidden,
		} {
			var got op.Code
			if _, err := s.Manager.Do(s.Context(), caller, o); err != nil {
				got = op.AsError(err).Code
			}
			site.Same(s, fmt.Sprintf("%s with %s on %q", o.Kind(), c.access, c.prefix), got, want)
		}
	}
}
