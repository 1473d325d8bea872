//go:build clients

package clients

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// runUnderHosts runs client/js/test/hosts, which tries the package that a project has installed under Next.js, Jest,
// Keyv 6 and others. Those have a lock file of their own, and need Node 22.
func runUnderHosts(t *testing.T, tarball, project string) {
	hosts := jsSource(t, "test", "hosts")
	// A copy and no link, since Next.js bundles nothing from outside its project.
	installed := filepath.Join(hosts, "node_modules", "ringkv")
	if err := os.RemoveAll(installed); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(installed, os.DirFS(filepath.Join(project, "node_modules", "ringkv"))); err != nil {
		t.Fatal(err)
	}
	tools := filepath.Join(rig.Root(t), ".tools")
	node22 := filepath.Join(tools, "node", "bin")
	settings := []string{
		"PATH=" + node22 + string(os.PathListSeparator) + os.Getenv("PATH"),
		"KV_URL=" + rig.Serve(t, storeSettings()...).URL,
		"KV_TOKEN=" + adminToken,
		"TARBALL=" + tarball,
		"NODE_18=" + filepath.Join(tools, "node18", "bin", "node"),
		"NEXT_TELEMETRY_DISABLED=1",
		"BETTER_AUTH_TELEMETRY=0",
	}
	t.Log(stdoutOf(t, jsCommand(t, hosts, settings, filepath.Join(node22, "node"), jsTool(t, "vitest"), "run")))
}
