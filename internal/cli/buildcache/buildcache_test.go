package buildcache_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/buildcache"
	"github.com/ringkv/ringkv/internal/httpapi"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A build plays the tools of one run.
type build struct {
	t         *testing.T
	cache     *buildcache.Cache
	variables map[string]string
	said      chan string
}

func startBuild(t *testing.T, storeURL string, options client.Options) *build {
	c, err := client.New(storeURL, options)
	must(t, err)
	b := &build{t: t, variables: map[string]string{}, said: make(chan string, 10)}
	b.cache, err = buildcache.Start(c, buildcache.Options{Prefix: "cache:", TTL: op.TTL(time.Hour), Say: func(text string) { b.said <- text }})
	must(t, err)
	t.Cleanup(func() { b.cache.Close() })
	for _, variable := range b.cache.Variables(func(string) string { return "" }) {
		name, value, _ := strings.Cut(variable, "=")
		b.variables[name] = value
	}
	return b
}

func (b *build) send(method, url, token, body string, status int) string {
	b.t.Helper()
	r, err := http.NewRequestWithContext(b.t.Context(), method, url, strings.NewReader(body))
	must(b.t, err)
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := http.DefaultClient.Do(r)
	must(b.t, err)
	defer reply.Body.Close()
	got, err := io.ReadAll(reply.Body)
	must(b.t, err)
	if reply.StatusCode != status {
		b.t.Fatalf("%s %s got %s, want %d", method, r.URL.Path, reply.Status, status)
	}
	return string(got)
}

func (b *build) asks(method, path, body string, status int) string {
	b.t.Helper()
	return b.send(method, b.variables["TURBO_API"]+path, b.variables["TURBO_TOKEN"], body, status)
}

func (b *build) endsWith(want buildcache.Totals, warning string) {
	b.t.Helper()
	if got := b.cache.Close(); got != want {
		b.t.Errorf("the totals are %+v, want %+v", got, want)
	}
	var said []string
	for len(b.said) > 0 {
		said = append(said, <-b.said)
	}
	if warning == "" && len(said) > 0 || warning != "" && (len(said) != 1 || !strings.Contains(said[0], warning)) {
		b.t.Errorf("it said %q, want only %q", said, warning)
	}
}

// newStore returns its URL, and a function that makes a token with a grant on the cache's keys.
func newStore(t *testing.T) (string, func(name string, grant op.Grant) client.Options) {
	m, err := core.NewManager([]string{"a"}, core.WithAdminToken([32]byte{1}))
	must(t, err)
	server := httptest.NewServer(httpapi.New(m, httpapi.Options{Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(server.Close)
	return server.URL, func(name string, grant op.Grant) client.Options {
		grant.Prefix = "cache:"
		token, err := m.Do(t.Context(), core.Owner(), &op.TokenCreate{Name: name, Grants: &op.Grants{grant}})
		must(t, err)
		return client.Options{Token: token.(*op.Token).Token}
	}
}

func TestOnlyPlainFilesAreReplaced(t *testing.T) {
	url, tokenFor := newStore(t)
	b := startBuild(t, url, tokenFor("writer", op.Grant{Access: op.AccessWrite}))
	for path, want := range map[string]string{"/v8/artifacts/abc": "first", "/v1/cache/abc": "first", "/files/cas/abc": "again"} {
		b.asks("HEAD", path, "", 404)
		b.asks("GET", path, "", 404)
		b.asks("PUT", path, "first", 200)
		b.asks("PUT", path, "again", 200)
		b.asks("HEAD", path, "", 200)
		if got := b.asks("GET", path, "", 200); got != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
	b.endsWith(buildcache.Totals{Hits: 3, Misses: 3, Uploads: 4, Downloaded: 15, Uploaded: 20}, "")
}

func TestTheSecretIsNeeded(t *testing.T) {
	url, tokenFor := newStore(t)
	token := tokenFor("writer", op.Grant{Access: op.AccessWrite})
	b, other := startBuild(t, url, token), startBuild(t, url, token)
	b.send("PUT", b.variables["KV_CACHE_URL"]+"k", "", "by password", 200)
	for _, wrong := range []string{"", token.Token, other.variables["TURBO_TOKEN"]} {
		b.send("GET", b.variables["TURBO_API"]+"/files/k", wrong, "", 401)
	}
	other.asks("GET", "/files/k", "", 200)
}

func TestATokensLimitsSkipUploads(t *testing.T) {
	url, tokenFor := newStore(t)
	limited := startBuild(t, url, tokenFor("limited", op.Grant{Access: op.AccessWrite, MaxSize: 4}))
	reader := startBuild(t, url, tokenFor("reader", op.Grant{Access: op.AccessRead}))
	for _, b := range []*build{limited, reader} {
		b.asks("PUT", "/v1/cache/a", "too long", 200)
		b.asks("PUT", "/v1/cache/b", "too long as well", 200)
		b.asks("PUT", "/v1/cache/c", "fits", 200)
		b.asks("GET", "/v1/cache/a", "", 404)
		b.asks("GET", "/v1/cache/c", "", 200)
	}
	limited.endsWith(buildcache.Totals{Hits: 1, Misses: 1, Uploads: 1, Downloaded: 4, Uploaded: 4}, "max_size")
	reader.endsWith(buildcache.Totals{Hits: 1, Misses: 1, Downloaded: 4}, "uploads are skipped")
}

func TestAFailingStoreIsAMissAndOneWarning(t *testing.T) {
	for name, fail := range map[string]http.HandlerFunc{
		"it fails": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"it hangs": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
		"a download breaks off": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, `{"data":{"key":"k","version":"1","size":5000000,"url":"/bytes"}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var writes atomic.Int32
			store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case "/_/put":
					writes.Add(1)
				case "/bytes":
					panic(http.ErrAbortHandler)
				}
				fail(w, r)
			}))
			defer store.Close()
			b := startBuild(t, store.URL, client.Options{Attempts: 1, HTTPClient: &http.Client{Timeout: 200 * time.Millisecond}})
			for range 2 {
				b.asks("GET", "/v1/cache/a", "", 404)
				b.asks("PUT", "/v1/cache/a", "artifact", 200)
			}
			b.endsWith(buildcache.Totals{Misses: 2}, "the cache has failed")
			if writes.Load() > 0 {
				t.Error("the store was not left alone after its failure")
			}
		})
	}
}
