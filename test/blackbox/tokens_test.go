package blackbox

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

type token struct {
	Name, Token, Access, Prefix string
	Prefix64                    []byte
	Created, Expires            time.Time
	DefaultTTL                  float64   `json:"default_ttl"`
	GraceUntil                  time.Time `json:"grace_until"`
}

// mint creates a token. Each of more is a JSON member, such as `"prefix":"a:"`.
func (c client) mint(name, access string, more ...string) token {
	c.t.Helper()
	var got struct{ Data token }
	fields := append(more, fmt.Sprintf(`"name":%q,"access":%q`, name, access))
	c.op("token.create", "{"+strings.Join(fields, ",")+"}").is(200).decode(&got)
	if got.Data.Token == "" {
		c.t.Fatalf("the token %s was not created", name)
	}
	return got.Data
}

// listed returns what token.list shows under a name.
func (c client) listed(name string) (token, bool) {
	c.t.Helper()
	var got struct{ Data struct{ Tokens []token } }
	c.op("token.list", "{}").is(200).decode(&got)
	for _, listed := range got.Data.Tokens {
		if listed.Name == name {
			return listed, true
		}
	}
	return token{}, false
}

func (c client) awaitRefusal() {
	c.t.Helper()
	c.server.Await(c.t, "the token to stop", func() bool { return c.op("ring", "{}").status == 401 })
}

func testTokenLife(t *testing.T, c client) {
	made := c.mint("life", "write", `"prefix":"life:"`, `"ttl":"1h"`, `"default_ttl":"15m"`)
	listed, _ := c.listed("life")
	for _, got := range []token{made, listed} {
		if got.Name != "life" || got.Access != "write" || got.Prefix != "life:" || got.DefaultTTL != 900 ||
			got.Expires.Sub(got.Created).Round(time.Minute) != time.Hour {
			t.Errorf("the token is shown as %+v", got)
		}
	}
	c.op("token.list", "{}").omits(made.Token, fmt.Sprintf("%x", sha256.Sum256([]byte(made.Token))))
	c.op("token.create", `{"name":"life","access":"admin"}`).fails(409, "exists")
	c.as(made.Token).put("/life:1", "v").is(200)
	for _, wrong := range []string{made.Token + "A", made.Token[:len(made.Token)-1], "life"} {
		c.as(wrong).get("/life:1").fails(401, "unauthorized")
	}
	// Tokens are not keys, and keys are not tokens.
	c.lacks("life")
	c.do("DELETE", "/life", "").is(200)

	c.op("token.revoke", `{"name":"life"}`).equals(`{"data":{"name":"life"}}`)
	c.op("token.revoke", `{"name":"life"}`).fails(404, "not_found")
	if _, found := c.listed("life"); found {
		t.Error("a revoked token is listed")
	}
	c.as(made.Token).awaitRefusal()
	c.as(c.mint("life", "read").Token).get("/life:1").is(200)
	c.as(made.Token).get("/life:1").fails(401, "unauthorized")
}

func testTokenExpiry(t *testing.T, c client) {
	brief := c.mint("brief", "read", `"ttl":0.5`)
	// For as long as the token works, each use gives the server a match to remember.
	c.server.Await(t, "the token's expiry", func() bool {
		c.as(brief.Token).op("ring", "{}")
		return time.Now().After(brief.Expires)
	})
	c.as(brief.Token).op("ring", "{}").fails(401, "unauthorized")
	if _, found := c.listed("brief"); found {
		t.Error("an expired token is listed")
	}
	c.mint("brief", "read")
}

func testDefaultTTL(t *testing.T, c client) {
	cache := c.as(c.mint("cache", "write", `"default_ttl":900`).Token)
	lives := func(want time.Duration) {
		t.Helper()
		got := c.op("get", `{"key":"cached"}`).entry()
		if life := got.Expires.Sub(got.Modified); life.Round(time.Minute) != want {
			t.Errorf("the key lives for %v, want %v", life, want)
		}
	}
	cache.put("/cached", "v").is(200)
	lives(15 * time.Minute)
	cache.put("/cached?ttl=2h", "v").is(200)
	lives(2 * time.Hour)
	cache.put("/cached?ttl=keep", "v").is(200)
	lives(2 * time.Hour)
	cache.op("put", `{"key":"cached","value":"v"}`).is(200)
	lives(15 * time.Minute)
	cache.put("/cached?ttl=never", "v").is(200)
	c.get("/cached").is(200).has("KV-Expires", "")
}

func testBadTokens(t *testing.T, c client) {
	for fields, cause := range map[string]string{
		`"access":"read"`: "name", `"name":"a/b","access":"read"`: "name", `"name":"bad"`: "access",
		`"name":"bad","access":"root"`: "access",
	} {
		c.op("token.create", "{"+fields+"}").fails(400, "invalid", cause)
	}
	for _, field := range []string{`"prefix":null`, `"prefx":"a"`, `"ttl":null`, `"ttl":0`, `"ttl":"keep"`, `"default_ttl":"keep"`} {
		c.op("token.create", `{"name":"bad","access":"read",`+field+`}`).fails(400, "invalid", strings.Split(field, `"`)[1])
	}
	c.op("token.create", `{"name":"bad","access":"admin","prefix":"a:"}`).fails(400, "invalid", "prefix")
	if _, found := c.listed("bad"); found {
		t.Error("a refused token was created")
	}
}

func testAdminLog(t *testing.T, c client) {
	auditor := c.mint("the-auditor", "admin")
	audited := c.as(auditor.Token).mint("the-audited", "read")
	c.as(auditor.Token).op("token.revoke", `{"name":"the-audited"}`).is(200)
	c.as(auditor.Token).op("maintain", "{}").is(200)
	for _, kind := range []string{"token.create", "token.revoke", "maintain"} {
		kind = regexp.QuoteMeta(kind)
		c.server.AwaitLog(t, kind+".*the-auditor|the-auditor.*"+kind)
	}
	if log := c.server.Log(); strings.Contains(log, auditor.Token) || strings.Contains(log, audited.Token) {
		t.Error("the log holds a token")
	}
}

// A new token works in every container at once, and a revoked one stops.
func TestTokensReachEveryContainer(t *testing.T) {
	t.Parallel()
	settings := guarded(onTable(t)...)
	first, second := connect(t, rig.Serve(t, settings...)).as(adminToken), connect(t, rig.Serve(t, settings...))
	old := second.as(first.mint("shared", "write").Token)
	old.put("/k", "v").is(200)
	first.op("token.revoke", `{"name":"shared"}`).is(200)
	// What the second container remembers of the name must not keep its new token out.
	second.as(first.mint("shared", "read").Token).get("/k").is(200)

	revoked := second.as(first.mint("other", "read").Token)
	revoked.get("/k").is(200)
	first.op("token.revoke", `{"name":"other"}`).is(200)
	revoked.awaitRefusal()
	old.awaitRefusal()
}

func TestLambdaOnMemoryRefusesTokens(t *testing.T) {
	t.Parallel()
	c := connect(t, rig.Gateway{Shape: rig.RESTAPI}.Start(t, rig.StartLambda(t, guarded(inMemory)...))).as(adminToken)
	c.op("token.create", `{"name":"app","access":"read"}`).fails(400, "invalid", "memory")
	c.op("trust.create", publicRule).fails(400, "invalid", "memory")
	if c.health().Warning == "" {
		t.Error("/_/health does not warn that each container has its own data")
	}
}
