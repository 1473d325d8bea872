//go:build clients

package clients

import (
	"net/http"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// A website serves a project's packages.
type website struct{ rig.Website }

func startSite(t *testing.T, project string) website {
	site := rig.StartWebsite(t)
	site.Mux.Handle("GET /node_modules/", http.FileServer(http.Dir(project)))
	return website{site}
}

// runInChromium runs examples as the admin of an empty store.
func runInChromium(t *testing.T, project string, examples ...jsExample) {
	site := startSite(t, project)
	site.run(t, storeOnDisk(t, "KV_CORS_ORIGINS="+site.URL), adminToken, examples...)
}

// run runs examples in a page of the site, in Chromium.
func (site website) run(t *testing.T, store *rig.Server, token string, examples ...jsExample) {
	var programs []string
	var promised string
	for _, e := range examples {
		programs = append(programs, e.program)
		promised += e.output
	}
	if got := site.Run(t, store.URL, token, programs...); got != promised {
		t.Errorf("the page printed\n%s\nand promises\n%s", got, promised)
	}
}
