package manual_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const adminToken = "the-admin-token-of-the-manual"

var guarded = fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))

// TestShellExamples runs the sh blocks of each page on an empty store. They must print the page's
// text blocks, where "..." stands for any part of a line.
func TestShellExamples(t *testing.T) {
	t.Parallel()
	stores := []struct {
		name     string
		token    string
		settings []string
	}{
		{"open on disk", "", []string{"KV_STORE=disk"}},
		{"with a token on three nodes", adminToken, []string{"KV_STORE=memory", "KV_NODES=a,b,c", guarded}},
	}
	for _, page := range append(manual.Lessons(t), "README.md") {
		blocks := manual.Blocks(t, page)
		if manual.Join(blocks, "sh") == "" {
			continue
		}
		want := strings.TrimSpace(manual.Join(blocks, "text"))
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
		for _, store := range stores {
			t.Run(page+"/"+store.name, func(t *testing.T) {
				t.Parallel()
				got := manual.RunShell(t, blocks, rig.Serve(t, store.settings...).URL, store.token)
				if !pattern.MatchString(strings.TrimSpace(got)) {
					t.Errorf("the commands printed\n%s\nand the page shows\n%s", got, want)
				}
			})
		}
	}
}

// A bash block holds commands that install or deploy something, which no test of the page runs.
func TestNoExampleEscapesItsTest(t *testing.T) {
	for _, page := range manual.Lessons(t) {
		for _, block := range manual.Blocks(t, page) {
			switch block.Language {
			case "sh", "text": // TestShellExamples
			case "ts", "python", "hcl": // test/clients
			case "bash":
				if strings.Contains(block.Text, "curl ") {
					t.Errorf("%s calls curl in a bash block; mark it sh, so that it runs", page)
				}
			default:
				t.Errorf("%s has a block marked %q, which no test runs", page, block.Language)
			}
		}
	}
}
