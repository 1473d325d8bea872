//go:build clients

package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// lessonsIn returns the guides and the tutorial, as far as they have code in a language.
func lessonsIn(t *testing.T, language string) []string {
	t.Helper()
	pages := slices.DeleteFunc(manual.Lessons(t), func(page string) bool {
		return manual.Join(manual.Blocks(t, page), language) == ""
	})
	if len(pages) == 0 {
		t.Fatalf("no guide has a %s block", language)
	}
	return pages
}

// A lesson is what a page's programs run against.
type lesson struct {
	store  *rig.Server
	issuer *manual.Issuer
	// token is the one that the page's commands saved as NAME.token, or else the admin's.
	token string
}

// prepareLesson starts a store, and runs the commands that a page gives before its first program.
func prepareLesson(t *testing.T, page string, settings ...string) lesson {
	t.Helper()
	l := lesson{store: storeOnDisk(t, settings...), issuer: manual.StartIssuer(t), token: adminToken}
	blocks := l.issuer.StandIn(manual.Blocks(t, page))
	firstProgram := slices.IndexFunc(blocks, func(block manual.Block) bool {
		return slices.Contains([]string{"ts", "python", "yaml"}, block.Language)
	})
	folder := manual.RunShell(t, blocks[:firstProgram], l.store.URL, adminToken)
	if saved, _ := filepath.Glob(filepath.Join(folder, "*.token")); len(saved) == 1 {
		l.token = strings.TrimSpace(jsText(t, saved[0]))
	}
	return l
}

// environment is that of the page's programs.
func (l lesson) environment(t *testing.T) []string {
	return []string{"KV_URL=" + l.store.URL, "KV_TOKEN=" + l.token, "AWS_ENDPOINT_URL_STS=" + startSTS(t, l.issuer)}
}

const stsReply = `<GetWebIdentityTokenResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">
<GetWebIdentityTokenResult><WebIdentityToken>%s</WebIdentityToken></GetWebIdentityTokenResult>
</GetWebIdentityTokenResponse>`

// startSTS stands in for the one call of AWS's STS that a guide makes, and takes every caller for the role orders.
func startSTS(t *testing.T, issuer *manual.Issuer) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") != "GetWebIdentityToken" || r.FormValue("SigningAlgorithm") != "RS256" {
			t.Errorf("STS was asked for %v", r.Form)
		}
		fmt.Fprintf(w, stsReply, issuer.Sign(t, object{
			"aud":                        r.FormValue("Audience.member.1"),
			"sub":                        "arn:aws:iam::111122223333:role/orders",
			"https://sts.amazonaws.com/": object{"aws_account": "111122223333", "source_region": "us-east-1"},
		}))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestGuidesInTypeScript(t *testing.T) {
	project := installTarball(t, packTarball(t))
	for _, scope := range []string{jsSource(t, "node_modules", "@types"), installed(t, "aws-sdks/node_modules/@aws-sdk")} {
		if err := os.Symlink(scope, filepath.Join(project, "node_modules", filepath.Base(scope))); err != nil {
			t.Fatal(err)
		}
	}
	writeLoginTypes(t, project)
	pages := lessonsIn(t, "ts")
	for i, example := range compileExamples(t, project, pages...) {
		t.Run(pages[i], func(t *testing.T) {
			if pages[i] == browserGuide {
				runBrowserGuide(t, project, example)
				return
			}
			example.runWith(t, prepareLesson(t, pages[i]).environment(t), installed(t, "node/bin/node"))
		})
	}
}

func TestGuidesInPython(t *testing.T) {
	t.Parallel()
	findBoto3 := fmt.Sprintf("import sys; sys.path.append(%q)\n", installed(t, "aws-sdks/python"))
	for _, page := range lessonsIn(t, "python") {
		t.Run(page, func(t *testing.T) {
			printsItsComments(t, findBoto3+fenced(t, page, "python"), python(t, prepareLesson(t, page).environment(t)))
		})
	}
}
