package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// closedShells returns the shells of somebody with no token and of the admin, for a store that needs tokens.
func closedShells(t *testing.T, settings ...string) (nobody, admin shell) {
	const secret = "the-admin-secret"
	nobody = newShell(t, append(settings, fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(secret))))...)
	return nobody, nobody.with("KV_TOKEN=" + secret)
}

func (s shell) holding(token string) shell { return s.with("KV_TOKEN=" + strings.TrimSpace(token)) }

func TestGrantsAndMintedTokens(t *testing.T) {
	nobody, admin := closedShells(t)
	for _, grant := range []string{"write:", "write", "write,all:a", "admin:a", "read,write:a", "write,max-size=1k:a"} {
		admin.exits(badUsage, "token", "create", "login", "--grant", grant)
	}
	login := nobody.holding(admin.ok("token", "create", "login", "--grant", "write,history:user:", "--grant", "read,all", "--mint", "1h"))
	contains(t, admin.ok("token", "list"), "write,history:user: read,all")
	login.exits(refused, "token", "mint", "42", "--ttl", "2h", "--grant", "read:user:")

	user := nobody.holding(login.ok("token", "mint", "42", "--ttl", "1h", "--rate", "50", "--grant", "write,max-size=3:user:42:"))
	contains(t, user.ok("whoami"), "login/42", "write,max-size=3:user:42:", "50")
	user.ok("put", "user:42:a", "abc")
	user.exits(refused, "put", "user:42:a", "abcd")
	login.ok("token", "end", "42")
	contains(t, user.exits(refused, "whoami").stderr, "not valid")
}

func TestTrustRules(t *testing.T) {
	nobody, admin := closedShells(t)
	admin.ok("put", "flags:a", "on")
	admin.ok("trust", "create", "flags", "--public", "--grant", "read:flags:")
	nobody.prints("on", "get", "flags:a")
	nobody.exits(refused, "ls")

	const keys = `{"keys":[{"kty":"OKP","crv":"Ed25519","x":"EUhmr3vo_XGG6ocQhmGBOMO_pCLcOEY9ULaNtZjQ4Pw"}]}`
	rule := []string{"trust", "create", "users", "--issuer", "our-app", "--jwks", "-", "--claim", "aud=a", "--claim", "aud=b", "--grant", "write:u:{sub}:"}
	contains(t, admin.fed(keys).exits(badUsage, rule...).stderr, "any_subject")
	contains(t, admin.fed("a PEM file").exits(badUsage, rule...).stderr, "--jwks")
	admin.fed("\ufeff" + keys + "\r\n").ok(append(rule, "--any-subject")...)
	contains(t, admin.ok("trust", "list"), "(public)", "aud=a aud=b", "write:u:{sub}:")
	admin.ok("trust", "drop", "flags")
	nobody.exits(refused, "get", "flags:a")
}

func TestATokenFileIsReadAgainAfterARefusal(t *testing.T) {
	nobody, admin := closedShells(t)
	file := filepath.Join(t.TempDir(), "token")
	job := nobody.with("KV_TOKEN_FILE=" + file)
	if said := job.exits(badUsage, "whoami").stderr; strings.Contains(said, file) {
		t.Errorf("a value that may be a token is echoed: %s", said)
	}
	token := admin.ok("token", "create", "job", "--access", "write")
	if err := os.WriteFile(file, []byte("\ufeff"+token), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, job.ok("whoami"), "job")
	contains(t, job.holding(token).exits(badUsage, "whoami").stderr, "both")

	// The lock's command ends the token that took the lock. The release then needs the new one.
	rotate := fmt.Sprintf(`KV_TOKEN_FILE= KV_TOKEN=the-admin-secret "$0" token rotate job --grace 0 > %q`, file)
	job.ok("lock", "held", "--", "sh", "-c", rotate, job.command().Path)
	admin.exits(missing, "get", "held")
}

func TestCheckKeepsAStoresFormatUnlessTold(t *testing.T) {
	_, admin := closedShells(t, "KV_STORE=disk", "KV_DIR="+t.TempDir())
	contains(t, admin.ok("check"), "add --mint")
	if report := admin.ok("check", "--mint"); !strings.Contains(report, "ok    minted token\n") {
		t.Error(report)
	}
	if tokens := admin.ok("token", "list"); strings.Contains(tokens, "ringkv-check") {
		t.Errorf("the check left a token: %s", tokens)
	}
}
