//go:build release

package release_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const adminToken = "the-admin-token-of-the-cache"

// A sharedCache is a server, and a project whose ccache is set up to use it.
type sharedCache struct {
	*rig.Server
	t       *testing.T
	project string
	env     []string
}

// setUpCache runs the commands of docs/guides/build-caches.md, with another default TTL.
func setUpCache(t *testing.T, ttl string) sharedCache {
	t.Helper()
	server := rig.Serve(t, fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken))))
	project := t.TempDir()
	env := rig.Env("HOME="+project, "CCACHE_CONFIGPATH="+filepath.Join(project, "ccache.conf"), "KV_URL="+server.URL, "KV_TOKEN="+adminToken, manual.PathWithCommand(t))
	const documentedTTL = "--default-ttl 7d"
	script := manual.BlockWith(t, "docs/guides/build-caches.md", documentedTTL)
	run(t, project, env, "sh", "-ec", strings.Replace(script, documentedTTL, "--default-ttl "+ttl, 1))
	if err := os.WriteFile(filepath.Join(project, "answer.c"), []byte("int answer(void) { return 42; }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return sharedCache{server, t, project, env}
}

// compile builds with an empty local cache, as another machine would, and returns the object code.
// It judges by misses, since ccache counts a remote hit even for bytes that it cannot read.
func (s sharedCache) compile(misses int) string {
	s.t.Helper()
	env := append([]string{"CCACHE_DIR=" + s.t.TempDir()}, s.env...)
	object := filepath.Join(s.t.TempDir(), "answer.o")
	run(s.t, s.project, env, "ccache", "cc", "-c", "answer.c", "-o", object)
	stats := run(s.t, s.project, env, "ccache", "--print-stats")
	for name, want := range map[string]int{"cache_miss": misses, "remote_storage_error": 0, "remote_storage_timeout": 0} {
		if !strings.Contains(stats, fmt.Sprintf("\n%s\t%d\n", name, want)) {
			s.t.Fatalf("want %s at %d:\n%s", name, want, stats)
		}
	}
	return read(s.t, object)
}

func (s sharedCache) entries() []op.Entry {
	s.t.Helper()
	page, err := connect(s.t, s.URL, adminToken).List(s.t.Context(), op.List{})
	if err != nil {
		s.t.Fatal(err)
	}
	return page.Entries
}

func TestCcacheSkipsACompile(t *testing.T) {
	cache := setUpCache(t, "1h")
	if compiled, fetched := cache.compile(1), cache.compile(0); compiled != fetched {
		t.Error("the fetched object differs from the compiled one")
	}
	entries := cache.entries()
	if len(entries) == 0 {
		t.Error("ccache stored nothing")
	}
	for _, e := range entries {
		if life := e.Expires.Sub(e.Modified).Round(time.Minute); life != time.Hour {
			t.Errorf("%s lives for %v, want the token's hour", e.Key, life)
		}
	}
}

func TestCcacheEntriesExpire(t *testing.T) {
	cache := setUpCache(t, "1s")
	cache.compile(1)
	cache.Await(t, "the entries to expire", func() bool { return len(cache.entries()) == 0 })
	cache.compile(1)
}
