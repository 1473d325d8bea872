package blackbox

import (
	"fmt"
	"strings"
	"testing"
)

func testBadInput(_ *testing.T, c client) {
	for query, cause := range map[string]string{
		"tll=60": "tll", "ttl=soon": "ttl", "ttl=0": "ttl", "ttl=-1": "ttl", "ttl=": "ttl", "ttl=NaN": "ttl",
		"ttl=1e99": "ttl", "ttl=%zz": "", "ttl=60;tll=1": "", "ttl=60&ttl=90": "ttl", "expires=tomorrow": "expires",
		"ttl=60&expires=2100-01-01T00:00:00Z": "expires",
	} {
		c.put("/bad?"+query, "v").fails(400, "invalid", cause)
	}
	c.put("/bad", "v", "KV-Meta: [1]").fails(400, "invalid")
	for fields, cause := range map[string]string{
		`"value":"v","tll":60`: "tll", `"value":null`: "value", `"ttl":60`: "value", `"value64":"*"`: "value64",
		`"value":"v","ttl":null`: "ttl", `"value":"v","expires":null`: "expires", `"value":"v","if":null`: "if",
		`"value":"v","meta":1`: "meta", `"value":"v","value64":"dg"`: "value64", `"value":"v"}{`: "", `"value":`: "JSON",
	} {
		c.op("put", `{"key":"bad",`+fields+`}`).fails(400, "invalid", cause)
	}
	c.op("put", `{"key":"","value":"v"}`).fails(400, "invalid", "key")
	c.op("get", `{"key":"bad","ttl":60}`).fails(400, "invalid", "ttl")
	c.get("/bad?rwa").fails(400, "invalid", "rwa")
	c.put("/_/b64/*", "v").fails(400, "invalid", "base64")

	c.put("/", "v").fails(405, "method_not_allowed")
	c.do("DELETE", "/", "").fails(405, "method_not_allowed")
	c.do("POST", "/bad", "v").fails(405, "method_not_allowed").lists("Allow", "GET", "PUT", "DELETE")
	c.get("/_/put").fails(405, "method_not_allowed").lists("Allow", "POST")
	c.put("/_/bad", "v").fails(404, "not_found")
	c.put("/%5F/bad", "v").fails(404, "not_found")
	c.lacks("bad")
	c.lacks("_/bad")
}

func testLimits(_ *testing.T, c client) {
	fill := func(n int) string { return strings.Repeat("x", n) }
	meta := func(n int) string { return fmt.Sprintf(`KV-Meta: {"m":%q}`, fill(n-len(`{"m":""}`))) }

	c.put("/"+fill(512), "v", meta(1024), "Content-Type: a/"+fill(254)).is(200)
	c.put("/"+fill(513), "v").fails(413, "too_large", "key")
	c.holds(fill(512), "v")

	c.put("/big", "v", meta(1025)).fails(413, "too_large", "meta")
	c.put("/big", "v", "Content-Type: a/"+fill(255)).fails(413, "too_large", "type")
	c.op("put", `{"key":"big","value":"`+fill(maxValue+1)+`"}`).fails(413, "too_large", "value", "4 MiB")
	c.op("upload", `{"key":"big","size":1073741825}`).fails(413, "too_large", "1 GiB")
	c.op("put", `{"key":"big","value":"v"}`+strings.Repeat(" ", maxValue+64<<10)).fails(413, "too_large", "body")
	c.lacks("big")
}
