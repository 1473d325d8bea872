package blackbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// ops is the body of a txn or batch.
func ops(members ...string) string { return `{"ops":[` + strings.Join(members, ",") + `]}` }

// numbered fills a format with each number from 0 up to n.
func numbered(n int, format string) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf(format, i)
	}
	return all
}

// results returns the n results of a txn.
func (r reply) results(n int) []*entry {
	r.t.Helper()
	var got struct{ Data struct{ Results []*entry } }
	if r.is(200).decode(&got); len(got.Data.Results) != n {
		r.t.Fatalf("%s: got %d results, want %d", r.what, len(got.Data.Results), n)
	}
	return got.Data.Results
}

type outcome struct {
	Data entry
	Code string
}

func (r reply) outcomes() []outcome {
	r.t.Helper()
	var got struct{ Data struct{ Results []outcome } }
	r.is(200).decode(&got)
	return got.Data.Results
}

// ends checks the code of each member of a batch, where "ok" is a success.
func (r reply) ends(want ...string) []outcome {
	r.t.Helper()
	var got []string
	all := r.outcomes()
	for _, o := range all {
		got = append(got, cmp.Or(o.Code, "ok"))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s: the members ended %v, want %v", r.what, got, want)
	}
	return all
}

func (r reply) blames(member int) {
	r.t.Helper()
	var got struct{ Member *int }
	if r.decode(&got); got.Member == nil || *got.Member != member {
		r.t.Errorf("%s: got %.200q, want the member %d", r.what, r.body, member)
	}
}

func testCheck(_ *testing.T, c client) {
	c.op("check", `{"key":"checked","if":"absent"}`).equals(`{"data":{"key":"checked"}}`)
	c.op("check", `{"key":"checked","if":"present"}`).fails(412, "condition_failed")
	version := c.op("put", `{"key":"checked","value":"v"}`).entry().Version
	c.op("check", `{"key":"checked","if":["other","`+version+`"]}`).equals(`{"data":{"key":"checked"}}`)
	c.op("check", `{"key":"checked","if":"other"}`).fails(412, "condition_failed")
	c.op("check", `{"key":"checked"}`).fails(400, "invalid", "if")
	c.get("/checked").has("ETag", `"`+version+`"`)
}

func testTxn(t *testing.T, c client) {
	got := c.op("txn", ops(
		`{"op":"get","key":"txn:a"}`, `{"op":"put","key":"txn:a","value":"5","if":"absent"}`, `{"op":"incr","key":"txn:a"}`,
		`{"op":"touch","key":"txn:a","ttl":900}`, `{"op":"get","key":"txn:a"}`, `{"op":"put","key":"txn:b","value":"v"}`,
		`{"op":"delete","key":"txn:b","if":"present"}`, `{"op":"check","key":"txn:b","if":"absent"}`,
	)).results(8)
	if got[0] != nil || got[2].Count != 6 || got[4].Value != "6" || got[4].Expires.IsZero() || got[7].Key != "txn:b" {
		t.Errorf("got %+v, %+v, %+v and %+v", got[0], got[2], got[4], got[7])
	}
	c.get("/txn:a").has("ETag", `"`+got[4].Version+`"`)

	for _, refused := range []struct {
		member string
		status int
		code   string
	}{
		{`{"op":"check","key":"txn:a","if":"absent"}`, 412, "condition_failed"},
		{`{"op":"put","key":"txn:b","value":"w","if":"absent"}`, 412, "condition_failed"},
		{`{"op":"incr","key":"txn:a","max":6}`, 409, "out_of_range"},
		{`{"op":"incr","key":"txn:b"}`, 409, "not_a_number"},
		{`{"op":"touch","key":"txn:none","ttl":1}`, 404, "not_found"},
	} {
		c.op("txn", ops(`{"op":"put","key":"txn:b","value":"v"}`, refused.member, `{"op":"delete","key":"txn:a"}`)).
			fails(refused.status, refused.code).blames(1)
	}
	c.holds("txn:a", "6")
	c.lacks("txn:b")

	puts := numbered(51, `{"op":"put","key":"wide:%d","value":"v"}`)
	c.op("txn", ops(puts...)).fails(413, "too_large", "50")
	c.do("POST", "/_/txn", ops(puts[:50]...), "Idempotency-Key: wide").fails(413, "too_large", "50")
	c.lacks("wide:0")
	c.op("txn", ops(append(puts[:50], puts[0])...)).results(51)
	c.holds("wide:49", "v")
}

func testBatch(t *testing.T, c client) {
	c.put("/batch:old", "old").is(200)
	got := c.op("batch", ops(
		`{"op":"put","key":"batch:a","value":"1"}`, `{"op":"get","key":"batch:none"}`, `{"op":"put","key":"batch:a","value":"9","if":"absent"}`,
		`{"op":"incr","key":"batch:a"}`, `{"op":"put","key64":"YmF0Y2g6/w","value64":"/w"}`, `{"op":"get","key":"batch:a"}`,
		`{"op":"touch","key":"batch:a","ttl":900}`, `{"op":"check","key":"batch:b","if":"absent"}`, `{"op":"delete","key":"batch:old"}`,
	)).ends("ok", "not_found", "condition_failed", "ok", "ok", "ok", "ok", "ok", "ok")
	if got[3].Data.Count != 2 || got[5].Data.Value != "2" || got[6].Data.Expires.IsZero() {
		t.Errorf("got %+v", got)
	}
	c.holds("batch:\xff", "\xff")
	c.lacks("batch:old")
	c.op("batch", ops(numbered(1000, `{"op":"get","key":"batch:none:%d"}`)...)).ends(slices.Repeat([]string{"not_found"}, 1000)...)
}

// A malformed or oversized txn or batch writes nothing.
func testRefusedGroups(_ *testing.T, c client) {
	const write = `{"op":"put","key":"refused","value":"v"}`
	nested := func(open, inside, end string) string {
		return strings.Repeat(open, 20_000) + inside + strings.Repeat(end, 20_000)
	}
	half := `{"op":"put","key":"refused","value":"` + strings.Repeat("v", maxValue/2+64<<10) + `"}`
	for _, kind := range []string{"txn", "batch"} {
		for _, member := range []string{
			`null`, `{"key":"k"}`, `{"op":"list"}`, `{"op":"purge","all":true}`, `{"op":"txn","ops":[]}`, `{"op":"batch","ops":[]}`,
			`{"op":"put","key":"k","value":"v","tll":1}`, `{"op":"incr","key":"k","idempotency_key":"own"}`,
		} {
			c.op(kind, ops(write, member)).fails(400, "invalid").blames(1)
		}
		c.op(kind, ops(write, `{"op":"get","key":"`+strings.Repeat("k", 513)+`"}`)).fails(413, "too_large").blames(1)
		c.op(kind, ops(slices.Repeat([]string{write}, 1001)...)).fails(413, "too_large", "1000")
		c.op(kind, ops(half, half)).fails(413, "too_large")
		c.op(kind, ops(write, nested(`{"op":"txn","ops":[`, write, `]}`))).fails(400, "invalid")
		c.op(kind, ops(write, `{"op":"put","key":"refused","value":`+nested("[", "", "]")+`}`)).fails(400, "invalid")
		c.op(kind, `{}`).fails(400, "invalid", "ops")
		c.lacks("refused")
	}
}
