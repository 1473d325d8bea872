package access

import (
	"testing"

	"github.com/ringkv/ringkv/test/site"
)

func TestAGetWaitsForOneCallUnderEveryCredential(t *testing.T) {
	admin := adminOf(site.OnOwnEmulator(t))
	admin.Fill("user:42:a", "v")
	id := newIssuer(admin)
	admin.post(200, "trust.create", id.rule(users))
	admin.post(200, "trust.create", `{"name":"open","public":true,"grants":[{"prefix":"user:","access":"read"}]}`)
	minter := admin.create(login)
	for kind, token := range map[string]string{"named": minter.token, "minted": minter.mint(user42).token, "JWT": id.sign(nil), "none": ""} {
		c := admin.elsewhere().with(token)
		calls := func() int {
			admin.Proxy.Reset()
			c.get(200, "user:42:a")
			return len(admin.Proxy.Ops())
		}
		first, second := calls(), calls()
		admin.Advance(recheck)
		whenNew := map[string]int{"named": 1, "JWT": 1, "minted": 2, "none": 2}[kind]
		site.Same(admin.Site, "the calls when new, known and after idling, under the token "+kind, []int{first, second, calls()}, []int{whenNew, 1, 1})
	}

	nobody := admin.elsewhere().with("")
	admin.Proxy.Reset()
	for range 20 {
		nobody.get(401, "secret")
	}
	site.Same(admin.Site, "the calls of twenty strangers", len(admin.Proxy.Ops()), 1)
}
