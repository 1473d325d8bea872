package access

import (
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/site"
)

const (
	login = `{"name":"login","mint":"12h","rate":100,"default_ttl":"1d","grants":[
		{"prefix":"user:","access":"write","max_size":100},{"prefix":"flags:","access":"read"}]}`
	user42 = `{"subject":"42","ttl":"2h","grants":[{"prefix":"user:42:","access":"write"}]}`
)

func TestAMintedTokenHasNoMoreThanItsMinter(t *testing.T) {
	admin := newStore(t)
	minter := admin.create(login)
	for _, fields := range []string{
		`"ttl":"13h","grants":[{"prefix":"user:","access":"read"}]`,
		`"ttl":"1h","rate":101,"grants":[{"prefix":"user:","access":"read"}]`,
		`"ttl":"1h","grants":[{"prefix":"use","access":"read"}]`,
		`"ttl":"1h","grants":[{"prefix":"flags:","access":"write"}]`,
		`"ttl":"1h","grants":[{"prefix":"user:","access":"read","history":true}]`,
		`"ttl":"1h","grants":[{"prefix":"user:","access":"write","max_size":101}]`,
	} {
		minter.post(403, "token.mint", `{"subject":"42",`+fields+`}`)
	}
	user := minter.mint(user42)
	user.says(user.post(200, "whoami", ""), `"name":"login/42"`, `"max_size":100`, `"rate":100`, `"default_ttl":86400`)
	user.put(200, "user:42:name", "Ada")
	user.put(403, "user:43:name", "Ada")
	user.post(403, "token.mint", user42)
	admin.post(403, "token.mint", user42)
	if list := admin.post(200, "token.list", ""); strings.Contains(list, "login/42") {
		t.Errorf("token.list shows %s", list)
	}
	for _, node := range site.Nodes() {
		for _, e := range admin.Stored(store.Shard{Space: keyspace.Access, Node: node}) {
			if strings.Contains(e.Key+e.Value, strings.TrimPrefix(user.token, "rkv_")) {
				t.Errorf("the entry %s holds the secret", e.Key)
			}
		}
	}
}

// A minted token ends with its ttl, its subject, or the secret that minted it.
func TestAMintedTokenEndsEverywhere(t *testing.T) {
	for name, end := range map[string]func(admin, minter, user caller){
		"at its ttl":        func(admin, _, _ caller) { admin.Advance(2 * time.Hour) },
		"by itself":         func(_, _, user caller) { user.post(200, "token.end", "") },
		"with its subject":  func(_, minter, _ caller) { minter.post(200, "token.end", `{"subject":"42"}`) },
		"with its minter":   func(admin, _, _ caller) { admin.post(200, "token.revoke", `{"name":"login"}`); admin.create(login) },
		"with the rotation": func(admin, _, _ caller) { admin.post(200, "token.rotate", `{"name":"login","grace":0}`) },
	} {
		t.Run(name, func(t *testing.T) {
			admin := newStore(t)
			minter := admin.create(login)
			user := minter.mint(user42)
			far := user.elsewhere()
			user.get(404, "user:42:a")
			far.get(404, "user:42:a")
			end(admin, minter, user)
			user.get(401, "user:42:a")
			admin.Advance(recheck)
			far.get(401, "user:42:a")
			far.elsewhere().get(401, "user:42:a")
		})
	}
}

func TestEndingASubjectSparesOthersAndLaterTokens(t *testing.T) {
	admin := newStore(t)
	minter := admin.create(login)
	other := minter.mint(strings.ReplaceAll(user42, "42", "43"))
	other.post(403, "token.end", `{"subject":"42"}`)
	minter.post(400, "token.end", "")
	minter.post(200, "token.end", `{"subject":"42"}`)
	later := minter.mint(user42) // in the same millisecond
	admin.post(200, "token.rotate", `{"name":"login"}`)
	admin.Advance(90 * time.Minute) // past the usual grace
	other.get(404, "user:43:a")
	later.get(404, "user:42:a")
}

func TestMintedTokensAndRulesSurviveAChangeOfNodes(t *testing.T) {
	admin := newStore(t)
	user := admin.create(login).mint(user42)
	admin.post(200, "trust.create", publicFlags)
	admin.Via(admin.NewManager([]string{"x", "y"})).Settle()
	user.elsewhere().get(404, "user:42:a")
	user.elsewhere().with("").get(404, "flags:a")
	for _, node := range site.Nodes() {
		site.Same(admin.Site, "what is left on "+node, len(admin.Stored(store.Shard{Space: keyspace.Access, Node: node})), 0)
	}
}

func TestAMessageTakesOnlyTokensThatCanWait(t *testing.T) {
	admin := newStore(t)
	minter := admin.create(`{"name":"login","mint":"2h","access":"write"}`)
	for token, want := range map[string]op.Code{
		minter.token:              "",
		minter.mint(user42).token: op.ErrForbidden,
		admin.create(`{"name":"slow","access":"write","rate":5}`).token: op.ErrForbidden,
	} {
		put := &op.Put{Key: "user:42:a"}
		_, err := admin.Manager.Begin(core.EventToken(token)).Do(t.Context(), put)
		admin.Must(err)
		var got op.Code
		if _, err := admin.Manager.Begin(core.EventToken(token).InMessage()).Do(t.Context(), put); err != nil {
			got = op.AsError(err).Code
		}
		site.Same(admin.Site, "the message's code", got, want)
	}
}
