package records

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// Patches are the cases of changing part of a value.
var Patches = site.Cases{
	"Merge": merging, "Add": adding, "NoObject": noObject, "Upsert": upsert, "Keeps": keeps,
	"TenWriters": tenWriters, "Limits": limits, "Member": asAMember, "Once": once,
	"Lookalikes": lookalikes, "Escapes": escapes, "IndexWithEscapes": indexWithEscapes,
}

// A patch of an object follows RFC 7396, and leaves the rest of the value as it was spelled.
func merging(s *site.Site) {
	for _, c := range []struct{ name, before, patch, after string }{
		{"replaces in place", `{"z":1,"m":2,"a":3}`, `{"m":"two"}`, `{"z":1,"m":"two","a":3}`},
		{"appends in the patch's order", `{"m":1}`, `{"z":2,"a":3}`, `{"m":1,"z":2,"a":3}`},
		{"null removes", `{"x":1,"y":2,"z":3}`, `{"x":null,"z":null,"never":null}`, `{"y":2}`},
		{"a stored null stays", `{"x":null}`, `{"y":1}`, `{"x":null,"y":1}`},
		{"objects merge", `{"o":{"x":1,"y":2}}`, `{"o":{"x":null,"z":3}}`, `{"o":{"y":2,"z":3}}`},
		{"an array is replaced whole", `{"l":[{"x":1},2]}`, `{"l":[{"y":null},null]}`, `{"l":[{"y":null},null]}`},
		{"an object replaces what is none", `{"l":[1],"n":5}`, `{"l":{"x":1,"y":null},"n":{}}`, `{"l":{"x":1},"n":{}}`},
		{"a new object loses its nulls", `{}`, `{"o":{"p":{"q":null}}}`, `{"o":{"p":{}}}`},
		{"a name is no path", `{"o":{"x":1}}`, `{"o.x":2}`, `{"o":{"x":1},"o.x":2}`},
		{"names match however spelled", `{"\u0078":1}`, `{"x":2}`, `{"\u0078":2}`},
		{"digits and escapes stay", `{"n":1.50,"big":12345678901234567890123,"s":"\u00e9<"}`, `{"e":1E+400}`,
			`{"n":1.50,"big":12345678901234567890123,"s":"\u00e9<","e":1E+400}`},
		{"the layout stays", "{\n  \"x\": 1,\n  \"y\": [ 2 ]\n}\n", `{ "x": null, "z": 3 }`, "{\n  \"y\": [ 2 ],\n  \"z\": 3\n}\n"},
		{"so does space before a comma", ` { "x" : 1 , "y" : 2 } `, `{}`, ` { "x" : 1 , "y" : 2 } `},
		{"the first member leaves no gap", `{"x": 1, "y": 2}`, `{"x":null}`, `{"y": 2}`},
	} {
		s.Fill("k", c.before)
		reply := entryOf(s, merge("k", c.patch))
		site.Same(s, c.name, reply.Value, c.after)
		site.Same(s, "the reply to a patch, and a get", reply, get(s, "k"))
	}
	for _, patch := range []string{"", "null", "[]", `"text"`, `{"x":`, "{} {}", "{\"x\":\"\xff\"}"} {
		changesNothing(s, merge("k", patch), op.ErrInvalid)
	}
}

func adding(s *site.Site) {
	s.Fill("k", `{"n":9007199254740993,"stats":{"wins":1},"half":0.5,"whole":1.0,"text":"1","none":null}`)
	s.Do(&op.Patch{Key: "k", Merge: []byte(`{"reset":10}`), Add: op.Additions{"n": 2, "stats.wins": -3, "new.deep": 4, "reset": 1}})
	s.Holds("k", `{"n":9007199254740995,"stats":{"wins":-2},"half":0.5,"whole":1.0,"text":"1","none":null,"reset":11,"new":{"deep":4}}`)
	for _, path := range []string{"half", "whole", "text", "none", "stats", "n.below"} {
		changesNothing(s, &op.Patch{Key: "k", Merge: []byte(`{"x":1}`), Add: op.Additions{"reset": 1, path: 1}}, op.ErrNotANumber)
	}
	changesNothing(s, add("k", "n", math.MaxInt64), op.ErrOutOfRange)
	changesNothing(s, add("k", "stats.wins", math.MinInt64), op.ErrOutOfRange)
	changesNothing(s, add("k", "stats..wins", 1), op.ErrInvalid)
}

func noObject(s *site.Site) {
	for _, value := range []string{"", "text", "7", "null", "[{}]", `{"n":1`, `{"n":1}{}`, `{"n":"x"} and more`, "{\"s\":\"\xff\"}"} {
		s.Fill("k", value)
		changesNothing(s, merge("k", `{"n":2}`), op.ErrNotAnObject)
		changesNothing(s, &op.Patch{Key: "k", Add: op.Additions{"n": 1}, Upsert: true}, op.ErrNotAnObject)
	}
}

func upsert(s *site.Site) {
	s.Do(&op.Put{Key: "expired", Value: `{"old":1}`, Type: "text/x", TTL: minute})
	s.Advance(time.Minute)
	brief := s.As(op.TokenCreate{Name: "brief", Access: op.AccessWrite, DefaultTTL: minute})
	for _, key := range []string{"missing", "expired"} {
		o := add(key, "n", 1)
		changesNothing(s, o, op.ErrNotFound)
		o.Upsert = true
		e := entryOf(brief, o)
		site.Same(s, "a new record", []any{e.Value, e.Type, e.Expires}, []any{`{"n":1}`, "application/json", s.Now().Add(time.Minute)})
		site.Same(s, "the second time", entryOf(brief, o).Value, `{"n":2}`)
	}
}

func keeps(s *site.Site) {
	s.Do(&op.Put{Key: "k", Value: "{}", Type: "application/ld+json", Meta: []byte(`{"by":"ada"}`), TTL: 60 * minute})
	before := get(s, "k")
	now := s.Advance(time.Minute)
	for _, c := range []struct {
		ttl     op.TTL
		expires time.Time
	}{{0, before.Expires}, {op.Keep, before.Expires}, {minute, now.Add(time.Minute)}, {op.Never, time.Time{}}} {
		e := entryOf(s, &op.Patch{Key: "k", Merge: []byte("{}"), TTL: c.ttl, If: op.IfVersion(before.Version)})
		site.Same(s, fmt.Sprint("with the ttl ", c.ttl), []any{e.Type, e.Meta, e.Modified, e.Expires}, []any{before.Type, before.Meta, now, c.expires})
		changesNothing(s, &op.Patch{Key: "k", Merge: []byte("{}"), If: op.IfVersion(before.Version)}, op.ErrConditionFailed)
		before.Version = e.Version
	}
}

// Ten writers of ten fields lose nothing.
// Each writer makes one request. On a shared store they are spread over three managers.
func tenWriters(s *site.Site) {
	s.Fill("k", "{}")
	var writers sync.WaitGroup
	via := s
	for i := range 10 {
		if s.Engine.Traits().Shared && i%4 == 0 {
			via = s.Via(s.NewManager(site.Nodes()))
		}
		own := via
		writers.Go(func() {
			if err := own.Err(&op.Patch{Key: "k", Merge: fmt.Appendf(nil, `{"f%d":%[1]d}`, i), Add: op.Additions{"edits": 1}}); err != nil {
				s.Errorf("writer %d: %v", i, err)
			}
		})
	}
	writers.Wait()
	var got map[string]int
	s.Must(json.Unmarshal([]byte(get(s, "k").Value), &got))
	want := map[string]int{"edits": 10}
	for i := range 10 {
		want[fmt.Sprint("f", i)] = i
	}
	site.Same(s, "the record", got, want)
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

// A patch past a limit writes nothing.
func limits(s *site.Site) {
	padding := strings.Repeat("x", op.MaxValue-len(`{"pad":"","n":9}`))
	s.Fill("full", `{"pad":"`+padding+`"}`, "deep", nested(10_001), "k", "{}")
	site.Same(s, "the size", entryOf(s, add("full", "n", 9)).Size, op.MaxValue)
	changesNothing(s, add("full", "n", 1), op.ErrTooLarge)
	changesNothing(s, merge("full", `{"more":1}`), op.ErrTooLarge)
	changesNothing(s, merge("k", `{"pad":"`+padding+`","another":1}`), op.ErrTooLarge)

	changesNothing(s, merge("deep", `{"b":1}`), op.ErrTooLarge)
	changesNothing(s, merge("k", nested(10_001)), op.ErrTooLarge)
	s.Do(merge("k", nested(10_000)))
	s.Holds("k", nested(10_000))

	many := &op.Patch{Key: "k", Add: op.Additions{}}
	for i := range op.MaxMembers {
		many.Add[fmt.Sprint("n", i)] = 1
	}
	s.Do(many)
	many.Add["another"] = 1
	changesNothing(s, many, op.ErrTooLarge)
	changesNothing(s, &op.Patch{Key: "k", Add: op.Additions{"o": 1, "o.n": 1}}, op.ErrInvalid)
}

func asAMember(s *site.Site) {
	s.Do(&op.Txn{Ops: []op.Member{&op.Put{Key: "a", Value: `{"n":5}`}, add("a", "n", -2), &op.Put{Key: "text", Value: "v"}}})
	refusal := s.Refuses(&op.Txn{Ops: []op.Member{add("a", "n", 1), add("text", "n", 1)}}, op.ErrNotAnObject)
	site.Same(s, "the member at fault", refusal.Member, new(1))
	s.Holds("a", `{"n":3}`)

	var got []string
	batch := &op.Batch{Ops: []op.Member{add("a", "n", 1), add("text", "n", 1), add("missing", "n", 1), merge("a", `{"m":0}`)}}
	for _, outcome := range s.Do(batch).(*op.Outcomes).Results {
		if outcome.Err != nil {
			got = append(got, string(outcome.Err.Code))
		} else {
			got = append(got, outcome.Result.Value)
		}
	}
	site.Same(s, "the outcomes", got, []string{`{"n":4}`, "not_an_object", "not_found", `{"n":4,"m":0}`})
}

func once(s *site.Site) {
	o := &op.Patch{Key: "k", Add: op.Additions{"a": 1, "b": 2, "c": 3}, Upsert: true, IdempotencyKey: "once"}
	first := entryOf(s, o)
	s.Do(add("k", "a", 10))
	site.Same(s, "the repeat", entryOf(s, o), first)
	o.Add["c"]++
	s.Refuses(o, op.ErrIdempotencyMismatch)
	s.Holds("k", `{"a":11,"b":2,"c":3}`)
}
