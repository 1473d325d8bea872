package manual_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const adminToken = "the-admin-token-of-the-manual"

var guarded = fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))

func TestShellExamples(t *testing.T) {
	t.Parallel()
	stores := []struct {
		name     string
		token    string
		settings []string
	}{
		{"open on disk", "", []string{"KV_STORE=disk"}},
		{"with a token on three nodes", adminToken, []string{"KV_STORE=disk", "KV_NODES=a,b,c", guarded}},
	}
	for _, page := range append(manual.Lessons(t), "README.md") {
		blocks := manual.Blocks(t, page)
		if manual.Join(blocks, "sh") == "" {
			continue
		}
		for _, store := range stores {
			t.Run(page+"/"+store.name, func(t *testing.T) {
				t.Parallel()
				manual.RunShell(t, manual.StartIssuer(t).StandIn(blocks), rig.Serve(t, store.settings...).URL, store.token)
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
			case "yaml": // TestTheGitHubActionsGuide
				if page != "docs/guides/github-actions.md" {
					t.Errorf("%s has a yaml block, which no test runs", page)
				}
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
