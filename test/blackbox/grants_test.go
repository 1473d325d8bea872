package blackbox

// test/access has the rules of access. These subjects take each operation through each front, and past the OpenAPI file.

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"testing"
	"time"
)

// holder runs an operation that makes a token, and returns that token's client.
func (c client) holder(kind, fields string) client {
	c.t.Helper()
	var got struct{ Data token }
	c.op(kind, fields).is(200).decode(&got)
	return c.as(got.Data.Token)
}

func testGrants(_ *testing.T, c client) {
	const grants = `"grants":[{"prefix":"own:","access":"write","max_size":3},{"prefix64":"/w==","access":"read","history":true}]`
	worker := c.holder("token.create", `{"name":"worker",`+grants+"}")
	worker.op("whoami", "{}").equals(`{"data":{"name":"worker","access":"write",` + grants + "}}")
	c.op("token.list", "{}").is(200)
	worker.put("/own:a", "abc").is(200)
	worker.put("/own:a", "abcd").fails(413, "too_large", "max_size")
	worker.put(b64Path("\xffa"), "v").fails(403, "forbidden")
	worker.op("history", `{"key":"own:a"}`).fails(403, "forbidden", "history")
	c.op("token.create", `{"name":"bad","grants":[]}`).fails(400, "invalid", "grants")
}

func testMintedTokens(_ *testing.T, c client) {
	const grants = `"grants":[{"prefix":"minted:","access":"write"}]`
	const forAda = `{"subject":"ada","ttl":"1h",` + grants + "}"
	login := c.holder("token.create", `{"name":"minter","mint":"2h",`+grants+"}")
	login.op("token.mint", `{"subject":"ada","ttl":"3h",`+grants+"}").fails(403, "forbidden", "ttl")
	login.op("token.mint", `{"ttl":"1h",`+grants+"}").fails(400, "invalid", "subject")
	first, second := login.holder("token.mint", forAda), login.holder("token.mint", forAda)
	first.put("/minted:a", "v").is(200)
	first.op("token.end", "{}").equals(`{"data":{"name":"minter/ada"}}`)
	first.get("/minted:a").fails(401, "unauthorized")
	second.op("whoami", "{}").is(200)
	login.op("token.end", `{"subject":"ada"}`).equals(`{"data":{"name":"minter/ada"}}`)
	second.get("/minted:a").fails(401, "unauthorized")
}

func testRate(t *testing.T, c client) {
	slow := c.as(c.mint("slow", "write", `"rate":1`).Token)
	const put = `{"op":"put","key":"slow","value":"v"}`
	slow.op("txn", `{"ops":[`+put+","+put+"]}").fails(413, "too_large", "rate")
	var refusal reply
	c.server.Await(t, "two writes in one minute", func() bool {
		refusal = slow.put("/slow", "v")
		return refusal.status != 200
	})
	if refusal.fails(429, "rate_limited").header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
}

func testTrustedIssuer(t *testing.T, c client) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		t.Fatal(err)
	}
	encode := base64.RawURLEncoding.EncodeToString
	jwtFor := func(audience string) client {
		claims := fmt.Sprintf(`{"iss":"urn:blackbox","aud":%q,"sub":"ada","exp":%d}`, audience, time.Now().Add(time.Hour).Unix())
		signed := encode([]byte(`{"alg":"EdDSA"}`)) + "." + encode([]byte(claims))
		return c.as(signed + "." + encode(ed25519.Sign(private, []byte(signed))))
	}
	rule := `{"name":"visitors","issuer":"urn:blackbox","claims":{"aud":"shop","sub":["ada","bob"]},"mint":3600,"rate":100,"default_ttl":600,
		"jwks":{"keys":[{"kty":"OKP","crv":"Ed25519","x":"` + encode(public) + `"}]},"grants":[{"prefix":"visitor:{sub}:","access":"write"}]}`
	c.op("trust.create", rule).equals(`{"data":` + rule + "}")
	c.op("trust.list", "{}").equals(`{"data":{"rules":[` + rule + "]}}")
	c.op("token.create", `{"name":"visitors","access":"read"}`).fails(409, "exists")

	ada := jwtFor("shop")
	ada.put("/visitor:ada:cart", "v").is(200)
	ada.put("/visitor:bob:cart", "v").fails(403, "forbidden")
	ada.op("whoami", "{}").is(200)
	ada.holder("token.mint", `{"ttl":60,"grants":[{"prefix":"visitor:ada:","access":"read"}]}`).holds("visitor:ada:cart", "v")
	jwtFor("other").get("/visitor:ada:cart").fails(401, "unauthorized", "aud")

	c.op("trust.drop", `{"name":"visitors"}`).equals(`{"data":` + rule + "}")
	c.op("trust.drop", `{"name":"visitors"}`).fails(404, "not_found")
	ada.get("/visitor:ada:cart").fails(401, "unauthorized")
}

const publicRule = `{"name":"notices","public":true,"grants":[{"prefix":"notice:","access":"read"}]}`

func testPublicReads(_ *testing.T, c client) {
	c.put("/notice:a", "v").is(200)
	c.op("trust.create", publicRule).equals(`{"data":` + publicRule + "}")
	c.op("trust.create", `{"name":"notices","public":true,"grants":[{"prefix":"n","access":"read"}]}`).fails(409, "exists")
	nobody := c.as("")
	nobody.holds("notice:a", "v")
	nobody.get("/?prefix=notice:").is(200)
	nobody.op("get", `{"key":"notice:b"}`).fails(404, "not_found")
	nobody.get("/").fails(401, "unauthorized")
	nobody.put("/notice:a", "w").fails(401, "unauthorized")
	c.op("trust.drop", `{"name":"notices"}`).is(200)
	nobody.get("/notice:a").fails(401, "unauthorized")
}

func testPattern(_ *testing.T, c client) {
	c.builds("logins", `"pattern":"tenant:{name}:","field":"login","unique":true`)
	c.put("/tenant:other:1", `{"login":"ada"}`).is(200)
	acme := c.as(c.mint("acme", "write", `"prefix":"tenant:acme:"`).Token)
	acme.put("/tenant:acme:1", `{"login":"ada"}`).is(200)
	acme.put("/tenant:acme:2", `{"login":"ada"}`).fails(409, "duplicate")
	acme.queries(`"index":"logins","within":"tenant:acme:"`, "tenant:acme:1")
	acme.op("query", `{"index":"logins","within":"tenant:other:"}`).fails(403, "forbidden")
	acme.op("query", `{"index":"logins"}`).fails(400, "invalid", "within")
}
