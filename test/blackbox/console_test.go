package blackbox

import (
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const consolePath = "/_/ui/"

var (
	// loaded finds what a page, a module or a style sheet makes the browser fetch.
	loaded = regexp.MustCompile(`(?:\b(?:src|href)="|\b(?:from|import) "|\burl\(["']?)([^"')]+)`)
	// withHost finds an address that names a host, with or without a scheme.
	withHost = regexp.MustCompile("(?:[a-z]+:|[\"'`(])//[^\\s\"'`)]+")
	// oneBucket matches a source of a policy that is one bucket of an emulator.
	oneBucket = regexp.MustCompile(`^http://[\w.:-]+/[\w.-]+/$`)
)

// testConsole loads the console as a browser does: with no token, and from the page onward.
func testConsole(t *testing.T, c client) {
	c = c.as("")
	c.leadsToConsole()
	c.get(consolePath+"missing.js").fails(404, "not_found")
	c.put(consolePath+"main.js", "x").fails(405, "method_not_allowed")

	types := map[string]string{"": "text/html", ".js": "text/javascript", ".css": "text/css"}
	names := []string{""}
	for i := 0; i < len(names); i++ {
		name := names[i]
		file := c.get(consolePath+name).is(200).lists("Content-Type", types[path.Ext(name)]).has("X-Content-Type-Options", "nosniff")
		file.hasStrictPolicy()
		for _, address := range withHost.FindAllString(file.body, -1) {
			if address != "http://www.w3.org/2000/svg" { // A namespace's name is never fetched.
				t.Errorf("%s%s names another origin: %s", consolePath, name, address)
			}
		}
		for _, match := range loaded.FindAllStringSubmatch(file.body, -1) {
			next := strings.TrimPrefix(match[1], "./")
			if !strings.HasPrefix(next, "data:") && !slices.Contains(names, next) {
				names = append(names, next)
			}
		}
	}
	c.do("HEAD", consolePath, "").is(200).hasStrictPolicy()
	// The whole folder is served, so a file that nothing loads would escape the checks above.
	embedded, err := os.ReadDir("../../internal/httpapi/ui")
	if err != nil || len(embedded) != len(names) {
		t.Errorf("the page loads %q, but the folder has %v (%v)", names, embedded, err)
	}
}

// leadsToConsole checks that the redirect keeps a base path that the server cannot know.
func (c client) leadsToConsole() {
	c.t.Helper()
	location := c.get("/_/ui").is(308).header.Get("Location")
	from := url.URL{Scheme: "https", Host: "kv.example.com", Path: "/base/_/ui"}
	if to, err := from.Parse(location); err != nil || to.String() != from.String()+"/" {
		c.t.Errorf("from %s the location %q leads to %v (%v)", &from, location, to, err)
	}
}

// hasStrictPolicy checks that a page may use its own files and its store's bucket, and no inline script or other origin.
func (r reply) hasStrictPolicy() {
	r.t.Helper()
	const header = "Content-Security-Policy"
	r.lists(header, "default-src 'none'", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'")
	for directive := range strings.SplitSeq(r.header.Get(header), ";") {
		name, sources, _ := strings.Cut(strings.TrimSpace(directive), " ")
		for source := range strings.FieldsSeq(sources) {
			isOwn := slices.Contains([]string{"'none'", "'self'", "'script'"}, source)
			isPicture := name == "img-src" && source == "data:"
			isBucket := (name == "img-src" || name == "connect-src") && oneBucket.MatchString(source)
			if !isOwn && !isPicture && !isBucket {
				r.t.Errorf("%s: the policy allows %s in %s", r.what, source, name)
			}
		}
	}
}
