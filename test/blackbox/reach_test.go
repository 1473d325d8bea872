package blackbox

import (
	"fmt"
	"slices"
	"testing"
)

// No range or cursor widens a token's reach.
func testScopeOfRanges(t *testing.T, c client) {
	inside, outside := []string{"team:b:", "team:b:1", "team:b:\xff"}, []string{"team:a:1", "team:a:2", "team:b", "team:b;", "team:c:1"}
	c.fill(slices.Concat(inside, outside)...)
	team := c.as(c.mint("team", "write", `"prefix":"team:b:"`).Token)
	for _, fields := range []string{`"limit":1`, `"prefix":""`, `"prefix":"team:"`, `"start":"a","end":"z"`} {
		team.finds(fields, inside...)
	}
	team.finds(`"reverse":true,"limit":2`, inside[2], inside[1], inside[0])
	team.finds(`"prefix":"team:a:"`)
	team.finds(`"start":"team:b;"`)
	team.finds(`"end":"team:b:","reverse":true`)

	// An admin's cursors are genuine, and point before, into and past the prefix.
	for _, reverse := range []bool{false, true} {
		for _, p := range c.walk(fmt.Sprintf(`"prefix":"team:","limit":1,"reverse":%t`, reverse)) {
			got := keysOf(team.get(fmt.Sprintf("/?reverse=%t&cursor=%s", reverse, p.Cursor)).page())
			if slices.ContainsFunc(got, func(key string) bool { return !slices.Contains(inside, key) }) {
				t.Errorf("the cursor after %q reaches %q", keysOf(p), got)
			}
		}
	}

	team.op("purge", `{"all":true}`).fails(403, "forbidden")
	c.as(c.mint("team-all", "write").Token).op("purge", `{"all":true}`).fails(403, "forbidden")
	c.as(c.mint("team-reader", "read").Token).op("purge", `{"prefix":"team:"}`).fails(403, "forbidden")
	team.op("purge", `{"prefix":"team:a:"}`).equals(`{"data":{"deleted":0}}`)
	team.op("purge", `{"prefix":"t"}`).equals(`{"data":{"deleted":3}}`)
	c.finds(`"prefix":"team:"`, outside...)
}

// No member of a txn or a batch widens a token's reach.
func testScopeOfGroups(_ *testing.T, c client) {
	const write, read = `{"op":"put","key":"crew:a","value":"v"}`, `{"op":"get","key":"crew:a"}`
	c.put("/wages", "73737").is(200)
	crew := c.as(c.mint("crew", "write", `"prefix":"crew:"`).Token)
	var outside []string
	for _, o := range everyOperation("wages") {
		if o.kind != "txn" {
			outside = append(outside, fmt.Sprintf(`{"op":%q,%s}`, o.kind, o.fields))
		}
	}
	for _, member := range outside {
		crew.op("txn", ops(write, member)).fails(403, "forbidden").omits("wages").blames(1)
	}
	c.lacks("crew:a")
	body, want := ops(append(outside, write)...), append(slices.Repeat([]string{"forbidden"}, len(outside)), "ok")
	crew.op("batch", body).omits("wages").ends(want...)
	crew.once("crew", "batch", body).omits("wages").ends(want...)
	c.holds("wages", "73737")

	reader := c.as(c.mint("crew-reader", "read").Token)
	reader.op("txn", ops(read)).results(1)
	for _, member := range []string{`{"op":"delete","key":"crew:a"}`, `{"op":"incr","key":"crew:a"}`, `{"op":"touch","key":"crew:a","ttl":1}`} {
		reader.op("txn", ops(read, member)).fails(403, "forbidden").blames(1)
		reader.op("batch", ops(member, read)).ends("forbidden", "ok")
	}
	c.get("/crew:a").is(200).has("KV-Expires", "")
}
