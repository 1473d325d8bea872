package blackbox

import (
	"encoding/base64"
	"errors"
	"fmt"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// adminOperations are requests that would succeed for an admin, given a token named "target".
var adminOperations = map[string]string{
	"token.create": `{"name":"raised","access":"admin"}`,
	"token.list":   `{}`,
	"trust.list":   `{}`,
	"token.revoke": `{"name":"target"}`,
	"maintain":     `{}`,
}

func testLevels(_ *testing.T, c client) {
	c.mint("target", "read")
	reader, writer := c.as(c.mint("reader", "read").Token), c.as(c.mint("writer", "write").Token)
	writer.put("/level", "v").is(200)
	for _, holder := range []client{reader, writer} {
		holder.holds("level", "v")
		holder.op("ring", "{}").is(200)
		for kind, fields := range adminOperations {
			holder.op(kind, fields).fails(403, "forbidden")
		}
	}
	reader.put("/level", "other").fails(403, "forbidden")
	reader.do("DELETE", "/level", "").fails(403, "forbidden")
	reader.op("put", `{"key":"level","value":"other"}`).fails(403, "forbidden")
	reader.op("delete", `{"key":"level"}`).fails(403, "forbidden")
	basic := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("admin:"+reader.token))
	c.as("").get("/level", basic).is(200)
	c.as("").put("/level", "other", basic).fails(403, "forbidden")
	c.holds("level", "v")
	writer.do("DELETE", "/level", "").is(200)

	admin := c.as(c.mint("deputy", "admin").Token)
	for kind, fields := range adminOperations {
		admin.op(kind, fields).is(200)
	}
}

// outsideFlags are keys that come close to the prefix "flags:".
var outsideFlags = []string{"payroll", "flags", "flags;", "flags9", "Flags:a", "x/flags:a", "flags%3Aa"}

// everyRoute tries to read, write and delete a key in each way that HTTP offers.
func (c client) everyRoute(key string) (replies []reply) {
	c.t.Helper()
	for _, path := range []string{keyPath(key), keyPath(key) + "?raw", "/_/raw" + keyPath(key), b64Path(key)} {
		replies = append(replies,
			c.get(path), c.do("HEAD", path, ""), c.get(path, "If-None-Match: *"), c.get(path, `If-Match: "other"`),
			c.get(path, "Cache-Control: max-age=60"),
			c.put(path, "other"), c.put(path, "other", "If-None-Match: *"),
			c.do("DELETE", path, ""), c.do("DELETE", path, "", "If-Match: *"))
	}
	for _, o := range everyOperation(key) {
		replies = append(replies, c.op(o.kind, "{"+o.fields+"}"))
	}
	return replies
}

type operation struct{ kind, fields string }

// everyOperation lists the operations on a key, with both spellings of it.
func everyOperation(key string) (all []operation) {
	for _, named := range []string{
		fmt.Sprintf(`"key":%q`, key), fmt.Sprintf(`"key64":%q`, base64.StdEncoding.EncodeToString([]byte(key))),
	} {
		all = append(all, operation{"get", named},
			operation{"put", named + `,"value":"other"`}, operation{"put", named + `,"value":"other","if":"absent"`},
			operation{"delete", named}, operation{"delete", named + `,"if":"present"`},
			operation{"incr", named}, operation{"touch", named + `,"ttl":1`}, operation{"check", named + `,"if":"present"`},
			operation{"txn", `"ops":[{"op":"get",` + named + `}]`}, operation{"txn", `"ops":[{"op":"check","if":"absent",` + named + `}]`})
	}
	return all
}

// A token with a prefix cannot read, write or name another key.
func testScope(t *testing.T, c client) {
	const secret = "a-value-outside"
	flags := c.as(c.mint("flags", "write", `"prefix":"flags:"`).Token)
	for _, key := range []string{"flags:", "flags:a/b", "flags:\xff"} {
		flags.put(b64Path(key), "on").is(200)
		flags.holds(key, "on")
	}
	for _, key := range outsideFlags {
		ring := fmt.Sprintf(`{"key":%q}`, key)
		whileAbsent, ringWhileAbsent := flags.everyRoute(key), flags.op("ring", ring)
		c.lacks(key)
		c.put(b64Path(key), secret, `KV-Meta: {"m":1}`).is(200)
		c.get(b64Path(key), "Cache-Control: max-age=60").is(200) // fills a warm store
		for i, r := range flags.everyRoute(key) {
			r.is(403).omits(secret, "payroll").has("ETag", "").has("Last-Modified", "").has("KV-Meta", "").has("Age", "")
			if before := whileAbsent[i]; before.status != r.status || before.body != r.body {
				t.Errorf("%s tells that the key exists: %q, then %q", r.what, before.body, r.body)
			}
		}
		if now := flags.op("ring", ring); now.body != ringWhileAbsent.body {
			t.Errorf("ring tells that %q exists: %q, then %q", key, ringWhileAbsent.body, now.body)
		}
		c.holds(key, secret)
	}

	// A path is never cleaned, so this is a key inside the prefix.
	flags.get("/flags:/../payroll").fails(404, "not_found")
	flags.op("get", `{"key":"flags:a","key64":"cGF5cm9sbA"}`).fails(400, "invalid")
	flags.op("get", `{"key":"flags:a","key":"payroll"}`).omits(secret)
	flags.op("get", `{"key":"payroll","key":"flags:a"}`).omits(secret)
	flags.get("/?prefix=").omits("payroll")
	for kind, fields := range adminOperations {
		flags.op(kind, fields).fails(403, "forbidden")
	}

	bytes := c.mint("bytes", "read", `"prefix64":"/w=="`)
	if string(bytes.Prefix64) != "\xff" {
		t.Errorf("the token is shown as %+v", bytes)
	}
	c.as(bytes.Token).lacks("\xff\xffnone")
	c.as(bytes.Token).get(b64Path("\xfe")).fails(403, "forbidden")
}

func TestOpenServerHoldsATokenToItsScope(t *testing.T) {
	t.Parallel()
	c := connect(t, rig.Serve(t))
	flags := c.as(c.mint("flags", "write", `"prefix":"flags:"`).Token)
	flags.put("/flags:a", "on").is(200)
	flags.put("/payroll", "v").fails(403, "forbidden")
	c.lacks("payroll")
}

func TestAccessByInvocation(t *testing.T) {
	t.Parallel()
	lambda := rig.StartLambda(t, guarded(onTable(t)...)...)
	c := connect(t, rig.Gateway{Shape: rig.RESTAPI}.Start(t, lambda)).as(adminToken)
	refused := func(event string) {
		t.Helper()
		result, err := lambda.Invoke([]byte(event))
		if failure, ok := errors.AsType[*rig.FunctionError](err); !ok || failure.Type != "forbidden" {
			t.Errorf("%s: got %s, %v; want the failure forbidden", event, result, err)
		}
	}
	with := func(token, kind, fields string) string {
		return fmt.Sprintf(`{"token":%q,"op":%q,%s}`, token, kind, fields)
	}

	flags := c.mint("flags", "write", `"prefix":"flags:"`, `"default_ttl":900`).Token
	invoke(t, lambda, with(flags, "put", `"key":"flags:a","value":"on"`))
	if got := invoke(t, lambda, with(flags, "get", `"key":"flags:a"`)).entry(); got.Value != "on" || got.Expires.IsZero() {
		t.Errorf("got the entry %+v", got)
	}
	c.put("/payroll", "v").is(200)
	for _, key := range outsideFlags {
		for _, o := range everyOperation(key) {
			refused(with(flags, o.kind, o.fields))
		}
	}
	c.holds("payroll", "v")

	// With no token an invocation may maintain, but is no admin.
	invoke(t, lambda, `{"op":"maintain"}`).omits(`"error"`)
	refused(`{"op":"token.list"}`)
	refused(`{"op":"token.create","name":"raised","access":"admin"}`)
	refused(`{"op":"token.revoke","name":"flags"}`)
	refused(with(flags, "token.create", `"name":"raised","access":"admin"`))
	invoke(t, lambda, with(adminToken, "token.revoke", `"name":"flags"`)).equals(`{"data":{"name":"flags"}}`)
	lambda.AwaitLog(t, `token\.revoke.*admin|admin.*token\.revoke`)
}
