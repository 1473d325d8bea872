package cli

import (
	"strings"
	"testing"
)

func TestIndexesAndQueries(t *testing.T) {
	s := newShell(t)
	s.ok("put", "u:1", `{"n":7,"same":1}`)
	s.ok("put", "u:2", `{"n":"7","same":1}`)
	s.ok("put", "u:3", `{"n":true}`)
	s.prints("ready\n", "index", "create", "by-n", "--prefix", "u:", "--field", "n", "--unique", "--wait")
	for bounds, want := range map[string]string{
		"--eq 7": "u:1", "--eq 7 --strings": "u:2", "--eq true": "u:3", "--start 1 --end 10": "u:1", "--prefix 7": "u:2", "--reverse -n 1": "u:2",
	} {
		if got := s.object(strings.Fields("query by-n " + bounds)...)["key"]; got != want {
			t.Errorf("query %s found %v, want %s", bounds, got, want)
		}
	}
	s.exits(refused, "put", "u:4", `{"n":7}`)
	s.exits(refused, "index", "create", "clash", "--field", "same", "--unique", "--wait")
	contains(t, s.ok("index", "list"), "by-n", "unique", "ready", "clash", "failed")
	contains(t, s.ok("__complete", "query", "b"), "by-n\n")
	s.ok("index", "drop", "by-n")
	s.exits(missing, "query", "by-n")
}

func TestTokens(t *testing.T) {
	const secret = "the-admin-secret"
	nobody, admin := closedShells(t)
	contains(t, nobody.exits(refused, "ls").stderr, "KV_TOKEN")
	admin.exits(refused, "ls", "--token", "")
	admin.exits(badUsage, "token", "create", "web", "--access", "write", "--prefix", "")
	token := strings.TrimSpace(admin.ok("token", "create", "web", "--access", "write", "--prefix", "web:", "--default-ttl", "1h"))
	nobody.ok("--token", token, "put", "web:a", "1")
	admin.exits(refused, "put", "other", "1", "--token", token)
	if admin.object("get", "web:a")["expires"] == nil {
		t.Error("the token's default did not apply")
	}
	list := admin.ok("token", "list")
	contains(t, list, "web:", "write", "1h")
	shown := list + admin.ok("--help") + admin.ok("get", "--token", token, "--help") + admin.exits(badUsage, "get", "--tokn="+token).stderr
	if strings.Contains(shown, token) || strings.Contains(shown, secret) {
		t.Errorf("a token shows in %s", shown)
	}
	second := strings.TrimSpace(admin.ok("token", "rotate", "web"))
	nobody.ok("--token", token, "get", "web:a")
	third := strings.TrimSpace(admin.ok("token", "rotate", "web", "--grace", "0"))
	nobody.ok("--token", third, "get", "web:a")
	nobody.exits(refused, "--token", second, "get", "web:a")
	admin.exits(missing, "token", "rotate", "nobody")
	admin.ok("token", "revoke", "web")
	if list := admin.ok("token", "list"); strings.Contains(list, "web") {
		t.Errorf("still listed: %s", list)
	}
}
