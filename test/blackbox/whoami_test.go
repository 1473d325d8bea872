package blackbox

import "testing"

const adminGrants = `"grants":[{"prefix":"","access":"write","history":true,"max_size":1073741824}]`

func testWhoAmI(_ *testing.T, c client) {
	c.op("whoami", "{}").equals(`{"data":{"name":"(admin)","access":"admin",` + adminGrants + `}}`)
	c.op("whoami", `{"name":"other"}`).fails(400, "invalid", "name")
	c.as("").op("whoami", "{}").fails(401, "unauthorized")
	c.as("wrong").op("whoami", "{}").fails(401, "unauthorized")
}

func testScopedWhoAmI(_ *testing.T, c client) {
	shows := func(made token, fields string) {
		c.t.Helper()
		c.as(made.Token).op("whoami", "{}").equals(`{"data":{"name":"` + made.Name + `",` + fields + `}}`)
	}
	shows(c.mint("who-admin", "admin"), `"access":"admin",`+adminGrants)
	shows(c.mint("who-read", "read"), `"access":"read","grants":[{"prefix":"","access":"read","history":true}]`)
	shows(c.mint("who-bytes", "read", `"prefix64":"/w=="`),
		`"access":"read","prefix64":"/w==","grants":[{"prefix64":"/w==","access":"read","history":true}]`)
	shows(c.mint("who-write", "write", `"prefix":"who:"`, `"default_ttl":90`),
		`"access":"write","prefix":"who:","default_ttl":90,"grants":[{"prefix":"who:","access":"write","history":true}]`)
}
