// Package release_test checks ringkv as it reaches users: installed, imported, and behind build tools.
// The tests that need more than Go have the build tag release.
package release_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

const module = "github.com/ringkv/ringkv"

// run returns what a command prints on stdout. A nil env means the test's own.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	const aws, pebble, prometheus = "github.com/aws/", "github.com/cockroachdb/pebble", "github.com/prometheus/"
	imports := func(pkg string) string { return run(t, "", nil, "go", "-C", rig.Root(t), "list", "-deps", "./"+pkg) }
	everything := imports("cmd/ringkv")
	for pkg, unwanted := range map[string][]string{
		"client":            {aws, pebble, prometheus, module + "/store"},
		"core":              {aws, pebble, prometheus},
		"functions/kv":      {pebble, prometheus},
		"functions/changes": {pebble, prometheus},
	} {
		linked := imports(pkg)
		for _, path := range unwanted {
			if !strings.Contains(everything, path) {
				t.Errorf("not even the command links %s, so its absence proves nothing", path)
			}
			if strings.Contains(linked, path) {
				t.Errorf("%s links %s", pkg, path)
			}
		}
	}
}
