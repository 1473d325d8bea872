package access

// These tests run the built programs.

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/events"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// settings are those of a program on the caller's table.
func (c caller) settings() []string {
	hash := fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))
	return append(c.Table.Settings(c.Emulator.URL), hash, "KV_ACCESS_LOG=true", "KV_MAINTAIN=false")
}

// at returns the caller as it meets a running server.
func (c caller) at(server *rig.Server) caller {
	address, err := url.Parse(server.URL)
	c.Must(err)
	c.handler = httputil.NewSingleHostReverseProxy(address)
	return c
}

// requestsOfEachKind would each succeed, or get 403, if a server took their token for valid.
var requestsOfEachKind = []request{
	{method: "GET", target: "/secret"},
	{method: "PUT", target: "/secret", body: "widened"},
	{method: "PUT", target: "/user:42:a", body: "unmetered"},
	{method: "GET", target: "/?values"},
	{method: "POST", target: "/_/whoami"},
}

// The release refuses the tokens of format 3, even before it learns that the format has risen.
func TestTheReleaseOfFormat2TakesNoNewToken(t *testing.T) {
	admin := adminOf(site.OnOwnEmulator(t))
	admin = admin.at(rig.Serve(t, admin.settings()...))
	release := func() caller { return admin.at(rig.ReleaseOfFormat2.Serve(t, admin.settings()...)) }
	running := release()
	admin.put(200, "secret", "kept")
	plain := admin.create(`{"name":"plain","access":"read"}`).token
	running.with(plain).get(200, "secret")
	catalog := store.Address{Shard: store.Shard{Space: keyspace.System}, Key: "catalog"}
	beforeFormat3, err := admin.Direct.Get(t.Context(), store.Read{Addresses: []store.Address{catalog}})
	admin.Must(err)

	tokens := map[string]string{
		"an admin with a rate": admin.create(`{"name":"boss","access":"admin","rate":1}`).token,
		"a rule's name":        "rkv_users.",
		"no token":             "",
	}
	for kind, c := range credentialsFrom(admin, newIssuer(admin)) {
		tokens[kind] = c.token
	}
	admin.post(200, "trust.create", `{"name":"open","public":true,"grants":[{"prefix":"secret","access":"read"}]}`)
	tryAll := func(release caller, isRefusal func(status int) bool) {
		t.Helper()
		for kind, token := range tokens {
			for _, r := range requestsOfEachKind {
				if reply := release.with(token).try(r); !isRefusal(reply.Code) {
					t.Errorf("%s: the release answers %s %s with %d %s", kind, r.method, r.target, reply.Code, reply.Body)
				}
			}
		}
	}
	// It knows no such token for as long as it holds its catalog, and then refuses the store.
	tryAll(running, func(status int) bool { return status == http.StatusUnauthorized || status >= 500 })

	// With the old catalog put back, those ten seconds last however slow this machine is.
	admin.Must(admin.Direct.Commit(t.Context(), store.Commit{
		Writes: []store.Write{{Address: catalog, Action: store.Put, Entry: beforeFormat3[0]}},
		Now:    func() int64 { return admin.Now().UnixMilli() },
	}))
	unaware := release()
	unaware.with(plain).get(200, "secret")
	tryAll(unaware, func(status int) bool { return status == http.StatusUnauthorized })
	for _, name := range []string{"granted", "users"} {
		unaware.post(409, "token.create", `{"name":"`+name+`","access":"read"}`)
	}
	// Its rotation drops what it does not know, and must not leave a token for every key.
	rotated := dataOf[op.Token](admin, unaware.post(200, "token.rotate", `{"name":"granted"}`)).Token
	for _, r := range requestsOfEachKind {
		for _, server := range []caller{unaware, admin} {
			site.Same(admin.Site, "the status after the release's rotation", server.with(rotated).try(r).Code, http.StatusForbidden)
		}
	}
	admin.Holds("secret", "kept")
	admin.get(404, "user:42:a")
}

// secretsOf returns the part of each token that makes it work.
func secretsOf(callers map[string]caller) []string {
	secrets := []string{adminToken}
	for _, c := range callers {
		token := strings.TrimPrefix(c.token, "rkv_")
		secrets = append(secrets, token[strings.LastIndexByte(token, '.')+1:])
	}
	return secrets
}

func (c caller) omits(what, text string, secrets []string) {
	c.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			c.Errorf("%s holds the secret %s", what, secret)
		}
	}
}

func TestNoSecretReachesALogAnErrorAMetricOrAnExport(t *testing.T) {
	admin := adminOf(site.OnOwnEmulator(t))
	admin.journal("user:")
	server := rig.Serve(t, admin.settings()...)
	admin = admin.at(server)
	id := newIssuer(admin)
	callers := credentialsFrom(admin, id)
	callers["expired"] = admin.with(id.sign(claims{"exp": 1}))
	callers["for another audience"] = admin.with(id.sign(claims{"aud": "other"}))
	callers["oversized"] = admin.with(id.sign(claims{"pad": strings.Repeat("x", op.MaxJWT)}))
	id.rotate()
	id.down.Store(true)
	callers["of an issuer that is down"] = admin.with(id.sign(nil))

	var replies strings.Builder
	for _, c := range callers {
		for _, token := range []string{c.token, c.token + "A", "x" + c.token} {
			for _, r := range append(requestsOfEachKind, request{method: "POST", target: "/_/put", body: "{"}) {
				reply := c.with(token).try(r)
				fmt.Fprintln(&replies, reply.Header(), reply.Body)
			}
		}
	}
	replies.WriteString(admin.post(200, "token.list", "") + admin.post(200, "trust.list", ""))
	replies.WriteString(admin.post(200, "history", `{"prefix":"user:","values":true}`))
	export := exec.Command(rig.Build(t, "cmd/ringkv"), "export", "--definitions")
	export.Env = rig.Env("KV_URL="+server.URL, "KV_TOKEN="+adminToken)
	exported, err := export.CombinedOutput()
	admin.Must(err)
	metrics := admin.get(200, "_/metrics")
	admin.Must(server.Stop())

	secrets := secretsOf(callers)
	for what, c := range map[string]struct{ text, sign string }{
		"a reply":    {replies.String(), "cannot be judged"},
		"the export": {string(exported), "user:42:a"},
		"a metric":   {metrics, `token="users"`},
		"the log":    {server.Log(), "login/42"},
		"the table":  {admin.dump(), "login/42"},
	} {
		admin.says(c.text, c.sign)
		admin.omits(what, c.text, secrets)
	}
}

// dump returns all that the store keeps of its tokens and rules.
func (c caller) dump() string {
	var text strings.Builder
	for _, node := range site.Nodes() {
		for _, space := range []string{keyspace.Tokens, keyspace.Access} {
			for _, e := range c.Stored(store.Shard{Space: space, Node: node}) {
				fmt.Fprintln(&text, e.Key, e.Value)
			}
		}
	}
	return text.String()
}

func TestMoreSubjectsAddNoMetrics(t *testing.T) {
	t.Parallel()
	admin := newStore(t).at(rig.Serve(t, "KV_STORE=memory"))
	id := newIssuer(admin)
	minter := credentialsFrom(admin, id)["mint"]
	seriesAfter := func(subjects int) int {
		for i := range subjects {
			subject := fmt.Sprint("team/", i)
			admin.with(id.sign(claims{"sub": subject})).get(404, "user:42:a")
			minter.mint(`{"subject":"`+subject+`","ttl":"1h",`+ownRecords+"}").get(404, "user:42:a")
		}
		admin.get(200, "_/metrics") // this request has series of its own
		return strings.Count(admin.get(200, "_/metrics"), `token="`)
	}
	few := seriesAfter(1)
	site.Same(admin.Site, "the series after a hundred subjects", seriesAfter(100), few)
}

func TestAnInvocationTakesEveryCredentialAndAMessageOnlyThoseThatCanWait(t *testing.T) {
	admin := adminOf(site.OnOwnEmulator(t))
	callers := credentialsFrom(admin, newIssuer(admin))
	lambda := rig.StartLambda(t, admin.settings()...)
	codeOf := func(event string) string {
		_, err := lambda.Invoke([]byte(event))
		if failure, ok := errors.AsType[*rig.FunctionError](err); ok {
			admin.omits("an error", failure.Message, secretsOf(callers))
			return failure.Type
		}
		admin.Must(err)
		return "ok"
	}
	for kind, c := range callers {
		put := func(key, value string) string {
			return encode(object{"op": "put", "key": key, "value": value, "token": c.token})
		}
		site.Same(admin.Site, kind+", invoked", codeOf(put("user:42:a", "invoked")), "ok")
		site.Same(admin.Site, kind+", outside its grants", codeOf(put("secret", "invoked")), "forbidden")

		wantCode, wantValue := "forbidden", "invoked"
		if kind == "grants" || kind == "mint" {
			wantCode, wantValue = "ok", "sent"
		}
		site.Same(admin.Site, kind+", in a message", codeOf(events.SNS(events.Message{ID: kind, Body: put("user:42:a", "sent")})), wantCode)
		admin.Holds("user:42:a", wantValue)
	}
	lambda.AwaitLog(t, "users/42")
	admin.omits("the log", lambda.Log(), secretsOf(callers))
}
