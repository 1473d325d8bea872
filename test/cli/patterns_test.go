package cli

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestIndexesByPattern(t *testing.T) {
	s := newShell(t)
	s.fill("t:a:1", `{"n":7}`, "t:b:1", `{"n":7}`, "t:b:2", `{"n":8}`)
	s.prints("ready\n", "index", "create", "by-n", "--pattern", "t:{tenant}:", "--field", "n", "--unique", "--wait")
	contains(t, s.ok("index", "list"), "t:{tenant}:", "pattern,unique")
	if key := s.object("query", "by-n", "--within", "t:b:", "--eq", "7")["key"]; key != "t:b:1" {
		t.Errorf("found %v", key)
	}
	s.prints("2\n", "query", "by-n", "--within", "t:b:", "--count")
	s.exits(refused, "put", "t:b:3", `{"n":8}`)

	inBase64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	s.ok("put", "--base64", inBase64("\xffa:1"), `{"n":7}`)
	s.ok("index", "create", "bytes", "--base64", "--pattern", inBase64("\xff{tenant}:"), "--field", "n", "--wait")
	s.prints("1\n", "query", "bytes", "--base64", "--within", inBase64("\xffa:"), "--count")

	for line, cause := range map[string]string{
		"query by-n":                                           `needs "within"`,
		"query by-n --within t:b":                              "not a group",
		"query by-n --within=":                                 "is empty",
		"index create i --field n --pattern t:{a}":             "delimiter",
		"index create i --field n --pattern t:{a}: --prefix t": "not both",
	} {
		contains(t, s.exits(badUsage, strings.Fields(line)...).stderr, cause)
	}
}
