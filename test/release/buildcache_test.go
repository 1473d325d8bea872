//go:build release

package release_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const artifactSize = 20_000_000

// A buildTool makes the file dist/out of the file that the variable BLOB names.
type buildTool struct {
	command   string
	files     map[string]string
	variables []string
}

const copyBlob = `"mkdir -p dist && cp $BLOB dist/out"`

func turbo(signature bool) buildTool {
	return buildTool{
		command: "turbo run build --env-mode=loose",
		files: map[string]string{
			"package.json":      `{"name":"app","packageManager":"npm@10.0.0","scripts":{"build":` + copyBlob + `}}`,
			"package-lock.json": `{"lockfileVersion":3,"packages":{"":{"name":"app"}}}`,
			"turbo.json":        fmt.Sprintf(`{"remoteCache":{"signature":%t},"tasks":{"build":{"inputs":["package.json"],"outputs":["dist/**"]}}}`, signature),
		},
		variables: []string{"TURBO_REMOTE_CACHE_SIGNATURE_KEY=" + strings.Repeat("k", 32), "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1"},
	}
}

var buildTools = map[string]buildTool{
	"turbo":        turbo(false),
	"turbo-signed": turbo(true),
	"nx": {
		command: "nx run app:build",
		files: map[string]string{
			"package.json": `{"name":"app"}`,
			"nx.json":      `{"analytics":false}`,
			"project.json": `{"name":"app","targets":{"build":{"command":` + copyBlob + `,"cache":true,"inputs":["{projectRoot}/project.json"],"outputs":["{projectRoot}/dist"]}}}`,
		},
		variables: []string{"NX_DAEMON=false", "NX_ISOLATE_PLUGINS=false", "NX_TUI=false"},
	},
	"ccache": {
		command:   "ccache cc -c blob.c -o dist/out",
		files:     map[string]string{"blob.c": `__asm__(".inc" "bin \"../../blob\"");`, "dist/.keep": ""},
		variables: []string{"CCACHE_NODIRECT=1"},
	},
}

// build runs the tool under ringkv cache, in a new folder and home as another machine would.
// It returns the product's hash, and what was printed.
func (b buildTool) build(t *testing.T, folder string, settings ...string) (product [32]byte, log string) {
	t.Helper()
	for name, text := range b.files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tools := filepath.Join(rig.Root(t), ".tools")
	modules := filepath.Join(tools, "build-tools", "node_modules")
	path := fmt.Sprintf("PATH=%s/.bin:%s/node/bin:%s", modules, tools, os.Getenv("PATH"))
	cmd := exec.CommandContext(t.Context(), rig.Build(t, "cmd/ringkv"), append([]string{"cache", "--timeout", "1m", "--"}, strings.Fields(b.command)...)...)
	cmd.Dir = folder
	cmd.Env = rig.Env(path, "NODE_PATH="+modules, "HOME="+t.TempDir(), "CI=true", "DO_NOT_TRACK=1", "npm_config_update_notifier=false", "BLOB=../../blob")
	cmd.Env = append(append(cmd.Env, b.variables...), settings...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return sha256.Sum256([]byte(read(t, filepath.Join(folder, "dist", "out")))), string(out)
}

// guideToken runs the guide's command for the token of a cache.
func guideToken(t *testing.T, url string) string {
	env := rig.Env("KV_URL="+url, "KV_TOKEN="+adminToken, manual.PathWithCommand(t))
	return strings.TrimSpace(run(t, t.TempDir(), env, "sh", "-ec", manual.BlockWith(t, "docs/guides/build-caches.md", "max-size=")))
}

func TestBuildToolsShareALargeArtifact(t *testing.T) {
	guarded := fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(adminToken)))
	for front, start := range map[string]func(t *testing.T) *rig.Server{
		"serve": func(t *testing.T) *rig.Server { return rig.Serve(t, guarded, "KV_STORE=disk", "KV_DIR="+t.TempDir()) },
		"lambda": func(t *testing.T) *rig.Server {
			aws := rig.StartEmulator(t)
			function := rig.StartLambda(t, append(aws.NewTable(t).Settings(aws.URL), guarded)...)
			return rig.Gateway{Shape: rig.RESTAPI, Stage: "prod"}.Start(t, function)
		},
	} {
		t.Run(front, func(t *testing.T) {
			t.Parallel()
			url := start(t).URL
			store := []string{"KV_URL=" + url, "KV_TOKEN=" + guideToken(t, url)}
			for name, tool := range buildTools {
				t.Run(name, func(t *testing.T) { sharesAnArtifact(t, tool, store) })
			}
			large := 0
			for e, err := range connect(t, url, adminToken).Entries(t.Context(), op.List{Prefix: "cache:"}) {
				if life := e.Expires.Sub(e.Modified).Round(time.Minute); err != nil || life != 7*24*time.Hour {
					t.Errorf("%s lives for %v (%v)", e.Key, life, err)
				}
				if e.Size >= artifactSize {
					large++
				}
			}
			if large != len(buildTools) {
				t.Errorf("the store has %d large artifacts, want one for each tool", large)
			}
		})
	}
}

// sharesAnArtifact builds twice. The second build has no blob, so only the cache can give it the product.
func sharesAnArtifact(t *testing.T, tool buildTool, store []string) {
	first, log := tool.build(t, projectWithBlob(t, artifactSize), store...)
	if !strings.Contains(log, "hits 0, misses 1, uploads 1;") || strings.Contains(log, "ringkv cache: warning") {
		t.Fatalf("the first build:\n%s", log)
	}
	second, log := tool.build(t, filepath.Join(t.TempDir(), "work", "app"), store...)
	if !strings.Contains(log, "hits 1, misses 0, uploads 0;") || second != first {
		t.Fatalf("the second build, whose product is the same: %t\n%s", second == first, log)
	}
}

// projectWithBlob returns a folder for a project, from which ../../blob has bytes that do not compress.
func projectWithBlob(t *testing.T, size int) string {
	root, blob := t.TempDir(), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(blob)
	if err := os.WriteFile(filepath.Join(root, "blob"), blob, 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, "work", "app")
}

// Of the tools, Nx is the one that fails on an error of its cache.
func TestABuildOutlivesItsStore(t *testing.T) {
	t.Parallel()
	_, log := buildTools["nx"].build(t, projectWithBlob(t, 10), "KV_URL=http://"+rig.FreeAddrs(t, 1)[0])
	if strings.Count(log, "ringkv cache: warning") != 1 || !strings.Contains(log, "hits 0, misses 1, uploads 0;") {
		t.Errorf("the build printed:\n%s", log)
	}
}

func TestCacheExitsWithItsCommandsCode(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), rig.Build(t, "cmd/ringkv"), "cache", "--", "sh", "-c", "exit 7")
	cmd.Env = rig.Env("KV_URL=http://" + rig.FreeAddrs(t, 1)[0])
	if out, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 7 || !strings.Contains(string(out), "hits 0") {
		t.Errorf("it ended with %v: %s", err, out)
	}
}
