package access

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/test/site"
)

const users = `"name":"users","claims":{"aud":"shop"},"any_subject":true,"grants":[{"prefix":"user:{sub}:","access":"write"}]`

type claims = map[string]any

// An issuer serves a discovery document and one key, on loopback.
type issuer struct {
	caller
	url  string
	key  atomic.Pointer[jose.JSONWebKey]
	down atomic.Bool
	// fetches counts the requests for its document, and requests all.
	fetches, requests atomic.Int64
	// duringFetch, if set, runs once before the next answer.
	duringFetch atomic.Pointer[func()]
}

func newIssuer(c caller) *issuer {
	id := &issuer{caller: c}
	id.rotate()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id.requests.Add(1)
		if do := id.duringFetch.Swap(nil); do != nil {
			(*do)()
		}
		if r.URL.Path != "/keys" {
			id.fetches.Add(1)
		}
		switch {
		case id.down.Load():
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/keys":
			fmt.Fprint(w, id.keys())
		default:
			fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":%q}`, id.url, id.url+"/keys")
		}
	}))
	c.Cleanup(server.Close)
	id.url = server.URL
	return id
}

func (id *issuer) rotate() {
	_, private, err := ed25519.GenerateKey(nil)
	id.Must(err)
	id.key.Store(&jose.JSONWebKey{Key: private, KeyID: rand.Text()})
}

func (id *issuer) keys() string {
	text, _ := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{id.key.Load().Public()}})
	return string(text)
}

func (id *issuer) rule(fields string) string { return fmt.Sprintf(`{"issuer":%q,%s}`, id.url, fields) }

// sign returns a JWT of user 42 that lasts a week, with some claims changed. A nil one is left out.
func (id *issuer) sign(changed claims) string {
	all := claims{"iss": id.url, "aud": "shop", "sub": "42", "exp": id.Now().AddDate(0, 0, 7).Unix()}
	maps.Copy(all, changed)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	payload, _ := json.Marshal(all)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: id.key.Load()}, nil)
	id.Must(err)
	signed, err := signer.Sign(payload)
	id.Must(err)
	token, err := signed.CompactSerialize()
	id.Must(err)
	return token
}

func TestARuleMustSayWhomItIsFor(t *testing.T) {
	admin := newStore(t)
	const (
		grants = `"grants":[{"prefix":"a:","access":"read"}]`
		local  = `"issuer":"http://127.0.0.1:9",`
		anyone = local + `"claims":{"aud":"a"},"any_subject":true,`
	)
	// Inline keys keep a rule that wrongly passed from fetching any.
	inline := `"jwks":` + newIssuer(admin).keys() + ","
	for fields, cause := range map[string]string{
		grants:                                   "needs",
		local + `"claims":{"sub":"a"},` + grants: "aud",
		local + `"claims":{"aud":"a","scope":"b"},` + grants:                                                       "any_subject",
		local + `"claims":{"aud":[]},` + grants:                                                                    "not empty",
		local + `"claims":{"aud":1},` + grants:                                                                     "a string",
		`"issuer":"ftp://127.0.0.1:9","claims":{"aud":"a","sub":"b"},` + grants:                                    "https",
		`"issuer":"https://gitlab.com","claims":{"aud":"a"},"any_subject":true,` + inline + grants:                 "project_id",
		`"issuer":"https://token.actions.githubusercontent.com","claims":{"aud":"a","ref":"b"},` + inline + grants: "repository_id",
		anyone + grants: "cannot fetch",
		anyone + `"jwks":{"keys":[{"kty":"oct","k":"c2VjcmV0"}]},` + grants:                   "symmetric",
		anyone + strings.Replace(inline, "[", `[{"kty":"newer","d":"c2VjcmV0"},`, 1) + grants: "private",
		anyone + `"grants":[{"prefix":"{sub}:","access":"read"}]`:                             "literal",
		anyone + `"grants":[{"prefix":"a:{sub}","access":"read"}]`:                            "delimiter",
		`"public":true,"grants":[{"prefix":"","access":"read"}]`:                              "not empty",
		`"public":true,"grants":[{"prefix":"a","access":"write"}]`:                            "read",
		`"public":true,"rate":1,` + grants:                                                    "only",
	} {
		admin.says(admin.post(400, "trust.create", `{"name":"r",`+fields+"}"), cause)
	}
}

func TestRulesAndTokensShareTheirNames(t *testing.T) {
	admin := newStore(t)
	site.Same(admin.Site, "the same rule again", admin.post(200, "trust.create", publicFlags), admin.post(200, "trust.create", publicFlags))
	admin.post(409, "trust.create", strings.Replace(publicFlags, "flags:", "other:", 1))
	admin.post(409, "token.create", `{"name":"flags","access":"read"}`)
	admin.post(404, "token.revoke", `{"name":"flags"}`)
	admin.post(404, "token.rotate", `{"name":"flags"}`)
	admin.says(admin.post(200, "token.list", ""), `"tokens":[]`)
	admin.says(admin.post(200, "trust.list", ""), `"name":"flags"`)
	admin.post(200, "trust.drop", `{"name":"flags"}`)
	admin.create(`{"name":"flags","access":"read"}`)
	admin.post(409, "trust.create", publicFlags)
	for i := range 32 {
		admin.post(200, "trust.create", strings.Replace(publicFlags, "flags", fmt.Sprint("rule-", i), 1))
	}
	admin.post(413, "trust.create", strings.Replace(publicFlags, "flags", "one-more", 1))
}

func TestARuleThatIsCreatedTwiceAtOnceSucceedsBothTimes(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	other := admin.elsewhere()
	id.duringFetch.Store(new(func() { other.post(200, "trust.create", id.rule(users)) }))
	admin.post(200, "trust.create", id.rule(users))
	site.Same(admin.Site, "the rules", strings.Count(admin.post(200, "trust.list", ""), `"name":"users"`), 1)
}

func TestAJWTGetsTheGrantsOfTheRuleThatDecides(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	admin.post(200, "trust.create", id.rule(users))
	admin.post(200, "trust.create", id.rule(`"name":"staff","claims":{"aud":"shop","groups":["ops","dev"]},"grants":[{"prefix":"","access":"read"}]`))
	user := admin.with(id.sign(nil))
	user.put(200, "user:42:a", "v")
	user.put(403, "user:43:a", "v")
	staff := admin.with(id.sign(claims{"aud": []string{"other", "shop"}, "groups": []string{"dev"}}))
	staff.says(staff.post(200, "whoami", ""), `"name":"staff/42"`, `"access":"read"`)

	for cause, changed := range map[string]claims{
		"aud":     {"aud": "other"},
		"exp":     {"exp": nil},
		"expired": {"exp": admin.Now().Unix()},
		"nbf":     {"nbf": admin.Now().Unix() + 61},
		"none of": {"sub": "42:a"},
		"sub":     {"sub": 42},
		"issuer":  {"iss": "http://127.0.0.1:9"},
		"8 KiB":   {"padding": strings.Repeat("x", 8<<10)},
	} {
		admin.says(admin.with(id.sign(changed)).get(401, "user:42:a"), cause)
	}
	admin.with(id.sign(claims{"nbf": admin.Now().Unix() + 60})).get(200, "user:42:a")
}

func TestOneRulesKeysDoNotSignForAnother(t *testing.T) {
	admin := newStore(t)
	id, other := newIssuer(admin), newIssuer(admin)
	admin.post(200, "trust.create", id.rule(`"jwks":`+other.keys()+","+users))
	admin.post(200, "trust.create", id.rule(`"name":"boss","claims":{"aud":"shop","sub":"1"},"grants":[{"prefix":"","access":"write"}]`))
	admin.with(other.sign(claims{"iss": id.url})).get(404, "user:42:a")
	admin.with(other.sign(claims{"iss": id.url, "sub": "1"})).get(401, "user:1:a")
}

func TestKeysAreRenewedOnDemandAtMostOnceAMinute(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	admin.post(200, "trust.create", id.rule(users))
	admin.elsewhere().with(id.sign(nil)).get(404, "user:42:a")
	site.Same(admin.Site, "the fetches after a cold start", id.fetches.Load(), 1)
	id.rotate()
	admin.with(id.sign(nil)).get(404, "user:42:a")

	stranger := newIssuer(admin)
	for range 2 {
		for range 20 {
			stranger.rotate()
			admin.elsewhere().with(stranger.sign(claims{"iss": id.url})).get(401, "user:42:a")
		}
		admin.Advance(time.Minute)
	}
	site.Same(admin.Site, "the fetches after two minutes of unknown keys", id.fetches.Load(), 3)
}

func TestMaintenanceRenewsKeysHourlyAndOldOnesOutlastAnOutageForADay(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	admin.post(200, "trust.create", id.rule(users))
	withdrawn := admin.with(id.sign(nil))
	id.rotate()
	admin.Settle()
	withdrawn.get(404, "user:42:a")
	admin.Advance(time.Hour)
	admin.Settle()
	withdrawn.get(401, "user:42:a")

	id.down.Store(true)
	user := admin.with(id.sign(nil))
	admin.Advance(23 * time.Hour)
	admin.Settle()
	user.get(404, "user:42:a")
	withdrawn.get(503, "user:42:a") // for all that the store can tell, its key is a new one
	admin.Advance(time.Hour)
	user.get(503, "user:42:a")
	id.down.Store(false)
	admin.Advance(time.Minute)
	user.get(404, "user:42:a")
}

func TestWhatAJWTMintsEndsWithItsRule(t *testing.T) {
	admin := newStore(t)
	id := newIssuer(admin)
	rule := id.rule(users + `,"mint":"2h"`)
	admin.post(200, "trust.create", rule)
	job := admin.with(id.sign(claims{"exp": admin.Now().Unix() + 60}))
	job.post(400, "token.mint", user42)
	minted := job.mint(strings.Replace(user42, `"subject":"42",`, "", 1)).elsewhere()
	admin.Advance(time.Hour)
	job.get(401, "user:42:a")
	minted.says(minted.post(200, "whoami", ""), `"name":"users/42"`)
	admin.post(200, "trust.drop", `{"name":"users"}`)
	admin.post(200, "trust.create", rule)
	admin.Advance(recheck)
	minted.get(401, "user:42:a")
}

func TestAnOpenServerJudgesJWTsOnceItHasARule(t *testing.T) {
	admin := newStore(t)
	admin.handler = httpapi.New(admin.Manager, httpapi.Options{Open: true, Log: slog.New(slog.DiscardHandler)})
	id := newIssuer(admin)
	user := admin.with(id.sign(nil))
	user.put(200, "anything", "v")
	admin.post(200, "trust.create", id.rule(users))
	user.put(403, "anything", "v")
	admin.with("any other token").put(200, "anything", "v")
}
