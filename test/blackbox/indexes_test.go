package blackbox

import (
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

type index struct{ Name, State, Error string }

// builds declares an index and polls index.list, never maintain, until it is no longer building.
func (c client) builds(name, fields string) (built index) {
	c.t.Helper()
	c.op("index.create", `{"name":"`+name+`",`+fields+`}`).is(200)
	c.t.Cleanup(func() { c.op("index.drop", `{"name":"`+name+`"}`).is(200) })
	c.server.Await(c.t, "the build of "+name, func() bool {
		var got struct{ Data struct{ Indexes []index } }
		c.op("index.list", "{}").is(200).decode(&got)
		for _, x := range got.Data.Indexes {
			if x.Name == name {
				built = x
			}
		}
		return built.State != "building"
	})
	return built
}

func (c client) queries(fields string, want ...string) page {
	c.t.Helper()
	p := c.op("query", "{"+fields+"}").page()
	if got := keysOf(p); !slices.Equal(got, want) {
		c.t.Errorf("query %s: got %q, want %q", fields, got, want)
	}
	return p
}

// An index becomes ready with no call to maintain.
func testIndexes(t *testing.T, c client) {
	const ada = `{"email":"Ada@x","age":36}`
	c.put("/member:ada", ada).is(200)
	c.builds("emails", `"prefix":"member:","field":"email","unique":true,"ignore_case":true`)
	c.builds("ages", `"prefix64":"bWVtYmVyOg","field":"age","clustered":true`)
	c.op("index.create", `{"name":"ages","prefix":"member:","field":"age","clustered":true}`).equals(
		`{"data":{"name":"ages","prefix":"member:","field":"age","unique":false,"clustered":true,"ignore_case":false,"state":"ready"}}`)
	c.op("index.create", `{"name":"ages","field":"born"}`).fails(409, "exists", "ages")

	var refusal struct{ Index string }
	c.put("/member:bob", `{"email":"ADA@X"}`).fails(409, "duplicate").omits("member:ada").decode(&refusal)
	if refusal.Index != "emails" {
		t.Errorf("the refusal names the index %q", refusal.Index)
	}
	c.put("/member:bob", `{"email":"`+strings.Repeat("b", 257)+`"}`).fails(413, "too_large", "256")
	c.put("/member:bob", `{"email":"bob@x","age":9}`).is(200)

	if p := c.queries(`"index":"emails","eq":"ada@x"`, "member:ada"); len(p.Entries) == 1 && p.Entries[0].Value != ada {
		t.Errorf("the value is %q", p.Entries[0].Value)
	}
	c.queries(`"index":"emails","prefix":"B"`, "member:bob")
	c.queries(`"index":"ages","eq":36.0`, "member:ada")
	c.queries(`"index":"ages","eq":"36"`)
	c.queries(`"index":"ages","start":9,"end":36`, "member:bob")
	first := c.queries(`"index":"ages","reverse":true,"limit":1`, "member:ada")
	c.queries(`"index":"ages","reverse":true,"cursor":"`+first.Cursor+`"`, "member:bob")

	c.as(c.mint("members", "read", `"prefix":"member:"`).Token).queries(`"index":"ages"`, "member:bob", "member:ada")
	c.as(c.mint("one-member", "read", `"prefix":"member:bob"`).Token).op("query", `{"index":"ages"}`).fails(403, "forbidden")
	c.server.AwaitLog(t, `index\.create.*emails`)
}

func testFailedIndex(t *testing.T, c client) {
	c.put("/twin:a", `{"id":1}`).is(200)
	c.put("/twin:b", `{"id":1.0}`).is(200)
	x := c.builds("twins", `"prefix":"twin:","field":"id","unique":true`)
	if x.State != "failed" || !strings.Contains(x.Error, "twin:a") || !strings.Contains(x.Error, "twin:b") {
		t.Errorf("got %+v, want a failure that names both keys", x)
	}
	c.op("query", `{"index":"twins"}`).fails(409, "index_not_ready")
}

func testBadIndexes(_ *testing.T, c client) {
	for fields, cause := range map[string]string{
		`"field":"f"`: "name", `"name":"a/b","field":"f"`: "name", `"name":"bad"`: "field", `"name":"bad","field":"a..b"`: "field",
		`"name":"bad","field":"f","prefix":null`: "prefix", `"name":"bad","field":"f","uniqe":true`: "uniqe",
	} {
		c.op("index.create", "{"+fields+"}").fails(400, "invalid", cause)
	}
	for _, fields := range []string{`"eq":null`, `"eq":[1]`, `"start":{}`, `"prefix":1`, `"eq":1,"end":2`, `"limit":0`} {
		c.op("query", `{"index":"bad",`+fields+`}`).fails(400, "invalid", strings.Split(fields, `"`)[1])
	}
	c.op("query", `{"index":"bad"}`).fails(404, "not_found", "bad")
	c.op("index.drop", `{"name":"bad"}`).fails(404, "not_found", "bad")
}

func TestLambdaOnMemoryHasIndexesOnlyUnderSAMLocal(t *testing.T) {
	t.Parallel()
	start := func(settings ...string) client {
		return connect(t, rig.Gateway{Shape: rig.RESTAPI}.Start(t, rig.StartLambda(t, guarded(settings...)...))).as(adminToken)
	}
	deployed := start(inMemory)
	deployed.op("index.create", `{"name":"ids","field":"id"}`).fails(400, "invalid", "memory")
	deployed.op("index.list", "{}").equals(`{"data":{"indexes":[]}}`)

	testIndexes(t, start(inMemory, "AWS_SAM_LOCAL=true"))
}
