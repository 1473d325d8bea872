//go:build clients

package clients

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const browserGuide = "docs/guides/browser.md"

// The guide imports a login library. These are its types, and a stand-in for it.
const (
	loginTypes = `export const userId: string;
export function accessToken(): Promise<string>;`
	loginModule = `export const userId = %q;
export const accessToken = async () => %q;`
)

func writeLoginTypes(t *testing.T, project string) {
	if err := os.WriteFile(filepath.Join(project, "login.d.ts"), []byte(loginTypes), 0o644); err != nil {
		t.Fatal(err)
	}
}

// runBrowserGuide runs the guide's program in a page that has no token but its user's JWT.
func runBrowserGuide(t *testing.T, project string, example jsExample) {
	site := startSite(t, project)
	l := prepareLesson(t, browserGuide, "KV_CORS_ORIGINS="+site.URL)

	const user = "7d8ca528-4931-4254-9273-ea5ee853f271"
	jwt := l.issuer.Sign(t, object{"sub": user, "client_id": "shop-web", "token_use": "access", "scope": "openid", "username": "ada"})
	site.Mux.HandleFunc("GET /example/login.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, loginModule, user, jwt)
	})

	program := strings.ReplaceAll(jsText(t, example.program), "http://localhost:8085", l.store.URL)
	if err := os.WriteFile(example.program, []byte(program), 0o644); err != nil {
		t.Fatal(err)
	}
	site.run(t, l.store, "", example)
}
