package access

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

var base64url = base64.RawURLEncoding.EncodeToString

func cutSignature(token string) (signed, signature string) {
	dot := strings.LastIndexByte(token, '.')
	return token[:dot], token[dot+1:]
}

// assemble makes a JWT that no library would.
func assemble(header object, payload string, sign func(signed []byte) []byte) string {
	signed := base64url([]byte(encode(header))) + "." + base64url([]byte(payload))
	return signed + "." + base64url(sign([]byte(signed)))
}

func (id *issuer) signBytes(signed []byte) []byte {
	return ed25519.Sign(id.key.Load().Key.(ed25519.PrivateKey), signed)
}

func hmacUnder(secret []byte) func([]byte) []byte {
	return func(signed []byte) []byte {
		mac := hmac.New(sha256.New, secret)
		mac.Write(signed)
		return mac.Sum(nil)
	}
}

// A JWT is refused if it is unsigned, signed by HMAC or by another key, for another audience, without exp,
// or oversized, or if a claim does not fit its pattern. No key or address in it is used.
func TestAJWTIsRefusedUnlessItsIssuerSignedItForThisStore(t *testing.T) {
	admin := newStore(t)
	id, other := newIssuer(admin), newIssuer(admin)
	admin.post(200, "trust.create", id.rule(`"name":"users","claims":{"aud":"shop"},"any_subject":true,
		"grants":[{"prefix":"t:{tenant}:","access":"write"}]`))
	admin.post(200, "trust.create", other.rule(strings.Replace(users, "users", "others", 1)))

	kid := id.key.Load().KeyID
	public := id.key.Load().Public().Key.(ed25519.PublicKey)
	der, err := x509.MarshalPKIXPublicKey(public)
	admin.Must(err)
	payload := encode(claims{"iss": id.url, "aud": "shop", "sub": "42", "tenant": "a", "exp": admin.Now().Unix() + 600})
	changed := func(from, to string) string {
		return assemble(object{"alg": "EdDSA", "kid": kid}, strings.Replace(payload, from, to, 1), id.signBytes)
	}
	unsigned := func([]byte) []byte { return nil }
	byHMAC := func(secret []byte) string {
		return assemble(object{"alg": "HS256", "kid": kid}, payload, hmacUnder(secret))
	}
	byOther := func(header object) string {
		header["alg"] = "EdDSA"
		return assemble(header, payload, other.signBytes)
	}

	admin.with(changed("", "")).get(404, "t:a:1")
	admin.with(assemble(object{"alg": "Ed25519", "kid": kid}, payload, id.signBytes)).get(404, "t:a:1")
	const badForm, unsure = "not a JWT", "no trusted issuer"
	fetches := other.requests.Load()
	for name, c := range map[string]struct{ token, cause string }{
		"none":                             {assemble(object{"alg": "none"}, payload, unsigned), badForm},
		"None":                             {assemble(object{"alg": "None", "kid": kid}, payload, unsigned), badForm},
		"no algorithm":                     {assemble(object{"kid": kid}, payload, id.signBytes), badForm},
		"no signature":                     {assemble(object{"alg": "EdDSA", "kid": kid}, payload, unsigned), unsure},
		"HMAC under the public key":        {byHMAC(public), badForm},
		"HMAC under its PEM":               {byHMAC(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})), badForm},
		"HMAC under the key set":           {byHMAC([]byte(id.keys())), badForm},
		"an algorithm of another key type": {assemble(object{"alg": "ES256", "kid": kid}, payload, id.signBytes), unsure},
		"another trusted issuer's key":     {byOther(object{"kid": other.key.Load().KeyID}), unsure},
		"that key under this issuer's kid": {byOther(object{"kid": kid}), unsure},
		"that key as Ed25519":              {assemble(object{"alg": "Ed25519", "kid": kid}, payload, other.signBytes), unsure},
		"a key in the header":              {byOther(object{"jwk": other.key.Load().Public()}), unsure},
		"a key set's address there":        {byOther(object{"jku": other.url + "/keys"}), unsure},
		"a certificate's address there":    {byOther(object{"x5u": other.url + "/keys"}), unsure},
		"an address for a kid":             {byOther(object{"kid": other.url + "/keys"}), unsure},
		"an unknown critical header":       {assemble(object{"alg": "EdDSA", "kid": kid, "crit": []string{"x"}, "x": 1}, payload, id.signBytes), unsure},
		"a wrong audience":                 {changed(`"shop"`, `"shop2"`), "aud"},
		"an audience in an object":         {changed(`"shop"`, `{"shop":"shop"}`), "aud"},
		"no exp":                           {changed(`"exp"`, `"ext"`), "exp"},
		"an exp that is text":              {changed(`"exp":`, `"exp":"never","ext":`), "exp"},
		"a claim with the delimiter":       {changed(`"tenant":"a"`, `"tenant":"a:1"`), "tenant"},
		"a claim with a control character": {changed(`"tenant":"a"`, `"tenant":"a\u0000"`), "tenant"},
		"an empty claim":                   {changed(`"tenant":"a"`, `"tenant":""`), "tenant"},
		"a claim that is a number":         {changed(`"tenant":"a"`, `"tenant":1`), "tenant"},
		"a claim that is an array":         {changed(`"tenant":"a"`, `"tenant":["a"]`), "tenant"},
		"a claim that is there twice":      {changed(`"tenant":"a"`, `"tenant":"b","tenant":"a"`), badForm},
		"a subject that is not UTF-8":      {changed(`"42"`, "\"4\xff\""), badForm},
		"a subject that is too long":       {changed(`"42"`, `"`+strings.Repeat("4", 257)+`"`), "sub"},
		"an oversized token":               {changed(`"42"`, `"42","pad":"`+strings.Repeat("x", op.MaxJWT)+`"`), "8 KiB"},
	} {
		reply := admin.with(c.token).try(request{method: "GET", target: "/t:a:1"})
		if reply.Code != http.StatusUnauthorized || !strings.Contains(reply.Body.String(), c.cause) {
			t.Errorf("%s: got %d %s, want 401 with %q", name, reply.Code, reply.Body, c.cause)
		}
	}
	site.Same(admin.Site, "the requests to an address that a JWT gave", other.requests.Load()-fetches, 0)
}

// A fetch is bounded in time and size, and follows no redirect.
func TestAFetchOfKeysKeepsToItsLimits(t *testing.T) {
	t.Parallel()
	admin := newStore(t)
	good := newIssuer(admin)
	const discovery = "/.well-known/openid-configuration"
	document := func(r *http.Request, keys string) string {
		return fmt.Sprintf(`{"issuer":"http://%s","jwks_uri":%q}`, r.Host, keys)
	}
	padded := func(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }
	var redirected atomic.Bool
	redirect := func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/moved", http.StatusFound) }
	answer := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for name, c := range map[string]struct {
		// One of the two is as a good issuer's.
		discovery, keys http.HandlerFunc
		cause           string
	}{
		"keys of 256 KiB":       {keys: answer(padded(good.keys(), 256<<10))},
		"keys of one byte more": {keys: answer(padded(good.keys(), 256<<10+1)), cause: "256 KiB"},
		"a long document": {cause: "256 KiB", discovery: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, padded(document(r, good.url+"/keys"), 256<<10+1))
		}},
		"a document that redirects": {discovery: redirect, cause: "redirect"},
		"keys that redirect":        {keys: redirect, cause: "redirect"},
		"another issuer's document": {discovery: answer(`{"issuer":"` + good.url + `","jwks_uri":"` + good.url + `/keys"}`), cause: "is for the issuer"},
		"keys that are not on the web": {cause: "neither https", discovery: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, document(r, "ftp://127.0.0.1:9/keys"))
		}},
		"a page for a document": {discovery: answer("<html>"), cause: "no discovery document"},
		"no keys":               {keys: answer(`{"keys":[]}`), cause: "no public key"},
		"keys that never end": {cause: "3 s", keys: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, `{"keys":[`)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}},
		"a document that never begins": {cause: "3 s", discovery: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/moved":
					redirected.Store(true)
				case r.URL.Path != discovery:
					c.keys(w, r)
				case c.discovery != nil:
					c.discovery(w, r)
				default:
					fmt.Fprint(w, document(r, "http://"+r.Host+"/keys"))
				}
			}))
			defer server.Close()
			admin, rule := newStore(t), `{"issuer":"`+server.URL+`",`+users+"}"
			if c.cause == "" {
				admin.post(200, "trust.create", rule)
				return
			}
			admin.says(admin.post(400, "trust.create", rule), c.cause)
			admin.says(admin.post(200, "trust.list", ""), `"rules":[]`)
			site.Same(admin.Site, "whether a redirect was followed", redirected.Load(), false)
		})
	}
}
