package blackbox

import (
	"testing"
	"time"
)

// rotate gives a token a new secret. more is further JSON members, each after a comma.
func (c client) rotate(name, more string) token {
	c.t.Helper()
	var got struct{ Data token }
	c.op("token.rotate", `{"name":"`+name+`"`+more+`}`).is(200).decode(&got)
	if got.Data.Token == "" {
		c.t.Fatalf("the token %s was not rotated", name)
	}
	return got.Data
}

func testRotation(t *testing.T, c client) {
	first := c.mint("turned", "write", `"prefix":"turned:"`, `"ttl":"2h"`, `"default_ttl":"15m"`)
	paid := c.as(first.Token).once("payment", "incr", `{"key":"turned:paid"}`).is(200)

	second := c.rotate("turned", "")
	listed, _ := c.listed("turned")
	for _, got := range []token{second, listed} {
		if got.Name != "turned" || got.Access != "write" || got.Prefix != "turned:" || got.DefaultTTL != 900 ||
			!got.Created.Equal(first.Created) || !got.Expires.Equal(first.Expires) {
			t.Errorf("%+v became %+v", first, got)
		}
		if grace := got.GraceUntil.Sub(first.Created); grace < time.Hour || !got.GraceUntil.Before(first.Expires) {
			t.Errorf("the grace runs until %v, want an hour after the rotation", got.GraceUntil)
		}
	}
	for _, secret := range []string{second.Token, first.Token} {
		c.as(secret).once("payment", "incr", `{"key":"turned:paid"}`).equals(paid.body)
		c.as(secret).get("/elsewhere").fails(403, "forbidden")
	}
	c.holds("turned:paid", "1")
	c.op("token.list", "{}").omits(first.Token, second.Token, "sha256")

	// The next rotation ends a grace, and so does revoking.
	third := c.rotate("turned", `,"grace":"1h"`)
	c.as(first.Token).awaitRefusal()
	c.as(second.Token).get("/turned:paid").is(200)
	c.op("token.revoke", `{"name":"turned"}`).is(200)
	c.as(second.Token).awaitRefusal()
	c.as(third.Token).awaitRefusal()

	c.server.AwaitLog(t, `token\.rotate.*turned|turned.*token\.rotate`)
	reply{t: t, what: "the log", body: c.server.Log()}.omits(first.Token, second.Token, third.Token)
}

func testEndOfAGrace(t *testing.T, c client) {
	leaked := c.mint("graced", "read")
	c.as(leaked.Token).op("ring", "{}").is(200)
	second := c.rotate("graced", `,"grace":0`)
	c.as(leaked.Token).awaitRefusal()
	c.as(leaked.Token).op("ring", "{}").fails(401, "unauthorized", "rotated")

	third := c.rotate("graced", `,"grace":0.2`)
	c.as(second.Token).awaitRefusal()
	c.as(third.Token).op("ring", "{}").is(200)
}

func testBadRotations(t *testing.T, c client) {
	kept := c.mint("unturned", "write")
	for _, grace := range []string{`-1`, `"-1h"`, `null`, `"soon"`, `""`, `"never"`, `"keep"`, `true`, `1e30`} {
		c.op("token.rotate", `{"name":"unturned","grace":`+grace+`}`).fails(400, "invalid", "grace")
	}
	for fields, cause := range map[string]string{
		`{}`: "name", `{"name":"(admin)"}`: "name", `{"name":"unturned","access":"admin"}`: "access",
		`{"name":"unturned","idempotency_key":"k"}`: "idempotency_key",
	} {
		c.op("token.rotate", fields).fails(400, "invalid", cause)
	}
	c.as(kept.Token).op("token.rotate", `{"name":"unturned"}`).fails(403, "forbidden", "admin")
	// Had any of those rotated it, this would end the first secret's grace.
	c.rotate("unturned", "")
	c.as(kept.Token).op("ring", "{}").is(200)

	brief := c.mint("lapsed", "read", `"ttl":0.05`)
	c.server.Await(t, "the token's expiry", func() bool { return time.Now().After(brief.Expires) })
	for _, name := range []string{"lapsed", "never-made"} {
		c.op("token.rotate", `{"name":"`+name+`"}`).fails(404, "not_found", name)
	}
}
