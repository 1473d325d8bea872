package access

// These tests hold every kind of credential to the same rules.

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

const ownRecords = `"grants":[{"prefix":"user:42:","access":"write","history":true}]`

// credentialsFrom makes each kind that came with format 3. All may write under user:42:, and see its past.
func credentialsFrom(admin caller, id *issuer) map[string]caller {
	admin.Helper()
	admin.post(200, "trust.create", id.rule(`"name":"users","claims":{"aud":"shop"},"any_subject":true,"mint":"2h",`+ownRecords))
	minter := admin.create(`{"name":"login","access":"write","prefix":"user:","mint":"2h"}`)
	byJWT := admin.with(id.sign(nil))
	return map[string]caller{
		"grants":          admin.create(`{"name":"granted",` + ownRecords + "}"),
		"rate":            admin.create(`{"name":"slow","access":"write","prefix":"user:42:","rate":1000}`),
		"mint":            minter,
		"minted":          minter.mint(`{"subject":"42","ttl":"1h",` + ownRecords + "}"),
		"JWT":             byJWT,
		"minted by a JWT": byJWT.mint(`{"ttl":"1h",` + ownRecords + "}"),
	}
}

// waitsWhile waits for a change in a container of its own. The change comes ten seconds after meanwhile has run.
func (c caller) waitsWhile(status int, meanwhile func()) (reply string) {
	c.Helper()
	var own *core.Manager
	own = c.NewManager(nil, withAdminToken(), core.WithWaiting(func(ctx context.Context) (context.Context, func()) {
		meanwhile()
		c.Advance(recheck)
		c.Via(own).Fill("user:42:a", "v")
		return ctx, func() {}
	}))
	c.handler = httpapi.New(own, httpapi.Options{Log: slog.New(slog.DiscardHandler)})
	return c.post(status, "changes", `{"prefix":"user:42:","after":0,"wait":20}`)
}

func TestEveryCredentialIsCheckedAgainAfterAWait(t *testing.T) {
	does := func(kind, fields string) func(caller) {
		return func(admin caller) { admin.post(200, kind, fields) }
	}
	waits := func(d time.Duration) func(caller) { return func(admin caller) { admin.Advance(d) } }
	dropRule := does("trust.drop", `{"name":"users"}`)
	for _, c := range []struct {
		kind, meanwhile string
		do              func(admin caller)
		status          int
	}{
		{"grants", "nothing", waits(0), 200},
		{"minted", "nothing", waits(0), 200},
		{"JWT", "nothing", waits(0), 200},
		{"grants", "it is revoked", does("token.revoke", `{"name":"granted"}`), 401},
		{"rate", "it is rotated", does("token.rotate", `{"name":"slow","grace":0}`), 401},
		{"minted", "its minter is revoked", does("token.revoke", `{"name":"login"}`), 401},
		{"minted", "it expires", waits(time.Hour), 401},
		{"JWT", "its rule is dropped", dropRule, 401},
		{"JWT", "it expires", waits(7 * 24 * time.Hour), 401},
		{"minted by a JWT", "its rule is dropped", dropRule, 401},
	} {
		t.Run(c.kind+": "+c.meanwhile, func(t *testing.T) {
			admin := newStore(t)
			admin.journal("user:")
			waiter := credentialsFrom(admin, newIssuer(admin))[c.kind]
			reply := waiter.waitsWhile(c.status, func() { c.do(admin) })
			site.Same(admin.Site, "whether the reply has the change", strings.Contains(reply, "user:42:a"), c.status == 200)
		})
	}
}

func TestAWaitEndsIfANarrowerRuleHasComeToDecide(t *testing.T) {
	admin := newStore(t)
	admin.journal("user:")
	id := newIssuer(admin)
	waiter := credentialsFrom(admin, id)["JWT"]
	reply := waiter.waitsWhile(401, func() {
		admin.post(200, "trust.create", id.rule(`"name":"barred","claims":{"aud":"shop","sub":"42"},"grants":[{"prefix":"none:","access":"read"}]`))
	})
	waiter.says(reply, "another trust rule")
}

func TestAReceiptShowsNothingToANarrowerTokenOfTheSameIdentity(t *testing.T) {
	admin := newStore(t)
	admin.Fill("user:42:private", "secret")
	minter := admin.create(login)
	wide := minter.mint(user42)
	narrow := minter.mint(strings.Replace(user42, "user:42:", "user:42:shared", 1))
	for _, kind := range []string{"txn", "batch"} {
		fields := fmt.Sprintf(`{"idempotency_key":%q,"ops":[
			{"op":"put","key":"user:42:shared","value":"v"},{"op":"get","key":"user:42:private"}]}`, kind)
		wide.says(wide.post(200, kind, fields), "secret")
		repeat := narrow.try(request{method: "POST", target: "/_/" + kind, body: fields}).Body.String()
		if strings.Contains(repeat, "secret") || !strings.Contains(repeat, "forbidden") {
			t.Errorf("the repeat of a %s got %s", kind, repeat)
		}
	}
}

// No request and no maintenance walks the minted tokens, so their number cannot matter.
// Only a change of nodes has to move them.
func TestMintedTokensAddNoWorkToAnythingElse(t *testing.T) {
	work := func(others int) site.Uses {
		admin := adminOf(site.New(t, site.Watch(engines.Memory(t))))
		minter := admin.create(`{"name":"login","mint":"12h","access":"write"}`)
		for range others {
			minter.mint(user42)
		}
		admin.Advance(time.Minute)
		before := admin.Uses("")
		scansBefore := admin.Uses("access").Scans
		minter.mint(user42).elsewhere().put(200, "user:42:a", "v")
		minter.post(200, "token.end", `{"subject":"42"}`)
		for _, kind := range []string{"token.list", "trust.list", "list", "count", "maintain"} {
			admin.post(200, kind, "")
		}
		admin.post(200, "token.rotate", `{"name":"login"}`)
		admin.post(200, "token.revoke", `{"name":"login"}`)
		site.Same(admin.Site, "the scans of the minted tokens", admin.Uses("access").Scans, scansBefore)
		after := admin.Uses("")
		return site.Uses{Reads: after.Reads - before.Reads, Scans: after.Scans - before.Scans, Writes: after.Writes - before.Writes}
	}
	if few, many := work(1), work(3000); few != many {
		t.Errorf("the work is %+v beside one minted token, and %+v beside 3,000", few, many)
	}
}
