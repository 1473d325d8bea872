//go:build release

package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

const tag = "v0.0.1-test"

func connect(t *testing.T, url, token string) *client.Client {
	t.Helper()
	c, err := client.New(url, client.Options{Token: token})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// serves runs an installed program in an empty folder, checks that it works, and returns its URL.
func serves(t *testing.T, program, version string) string {
	t.Helper()
	url := rig.Start(t, exec.Command(program, "serve", "--addr", "127.0.0.1:0")).AwaitLog(t, `(http://127\.0\.0\.1:\d+)\D`)[1]
	c := connect(t, url, "")
	if health, err := c.Health(t.Context()); err != nil || health.Version != version || health.Store != "disk" {
		t.Fatalf("health is %+v, %v; want %s on disk", health, err, version)
	}
	if _, err := c.Put(t.Context(), op.Put{Key: "greeting", Value: "hello"}); err != nil {
		t.Fatal(err)
	}
	if got := run(t, "", rig.Env(), "curl", "-qfsS", url+"/_/raw/greeting"); got != "hello" {
		t.Errorf("read back %q", got)
	}
	if got := run(t, "", rig.Env(), "curl", "-qfsS", url+"/_/openapi.yaml"); !strings.Contains(got, "openapi:") {
		t.Errorf("the OpenAPI file is %.80q", got)
	}
	return url
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// publish tags a copy of the working tree. It returns the environment of a user whose go command
// fetches ringkv from that copy and the other modules from this machine's cache, with no network.
func publish(t *testing.T, home string) []string {
	t.Helper()
	goEnv := func(name string) string { return strings.TrimSpace(run(t, "", nil, "go", "env", name)) }
	env := rig.Env(
		"HOME="+home, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOPRIVATE="+module, "GOPROXY=file://"+goEnv("GOMODCACHE")+"/cache/download", "GOSUMDB=off", "GOTOOLCHAIN=local",
		// These let the build reuse what the other tests compiled, and let the folder be removed.
		"GOCACHE="+goEnv("GOCACHE"), "CGO_ENABLED=0", "GOFLAGS=-trimpath -modcacherw",
	)
	repo := filepath.Join(home, "ringkv.git")
	run(t, home, env, "git", "config", "--global", "url.file://"+repo+".insteadOf", "https://"+module)
	run(t, home, env, "git", "init", "--bare", repo)
	for _, args := range [][]string{{"add", "."}, {"commit", "-m", "Release"}, {"tag", tag}} {
		private := []string{"--git-dir", repo, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
		run(t, rig.Root(t), env, "git", append(private, args...)...)
	}
	return env
}

func TestInstallAndImportOverGit(t *testing.T) {
	home := t.TempDir()
	env := publish(t, home)
	run(t, home, env, "go", "install", module+"/cmd/ringkv@"+tag)
	url := serves(t, filepath.Join(home, "go", "bin", "ringkv"), tag)
	deploy := exec.Command(filepath.Join(home, "go", "bin", "ringkv"), "deploy")
	if p := rig.Start(t, deploy); p.Wait() == nil || !strings.Contains(p.Log(), "ringkv-server") {
		t.Errorf("deploy does not say where the zips are: %s", p.Log())
	}

	app := t.TempDir()
	if err := os.CopyFS(app, os.DirFS("testdata/app")); err != nil {
		t.Fatal(err)
	}
	run(t, app, env, "go", "mod", "init", "example.com/app")
	run(t, app, env, "go", "get", module+"/client@"+tag, module+"/core@"+tag)
	if got := run(t, app, env, "go", "run", ".", url); got != "hello\n" {
		t.Errorf("the other module printed %q, want the server's greeting", got)
	}
}
