//go:build clients

package clients

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

func jsSource(t *testing.T, path ...string) string {
	return filepath.Join(append([]string{rig.Root(t), "client", "js"}, path...)...)
}

// jsCommand runs a program in dir with no update check, and with a home of its own.
func jsCommand(t *testing.T, dir string, settings []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(rig.Env("HOME="+t.TempDir(), "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1", "npm_config_update_notifier=false"), settings...)
	return cmd
}

// jsTool is the path of a program among the package's development dependencies.
func jsTool(t *testing.T, name string) string { return jsSource(t, "node_modules", ".bin", name) }

// stdoutOf runs a command that has to succeed.
func stdoutOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s\n%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

// jsBundle compiles a file of the package, and all that it imports, to one module.
func jsBundle(t *testing.T, entry string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bundle.mjs")
	args := append([]string{entry, "--bundle", "--format=esm", "--target=es2022", "--outfile=" + path}, flags...)
	stdoutOf(t, jsCommand(t, jsSource(t), nil, jsTool(t, "esbuild"), args...))
	return path
}

func nodeDriver(t *testing.T) *exec.Cmd {
	return jsCommand(t, "", nil, "node", jsBundle(t, "test/driver.ts", "--platform=node"))
}

// denoDriver runs the same driver on Deno, whose fetch fails in its own ways.
func denoDriver(t *testing.T) *exec.Cmd {
	return jsCommand(t, "", nil, denoProgram(t), "run", "--allow-net=127.0.0.1", jsBundle(t, "test/driver.ts", "--platform=node"))
}

// denoProgram is not the one in .bin, a wrapper whose child would outlive a kill.
func denoProgram(t *testing.T) string {
	programs, _ := filepath.Glob(jsSource(t, "node_modules", "@deno", "*", "deno"))
	if len(programs) == 0 {
		t.Fatal("Deno is missing: run make test-clients")
	}
	return programs[0]
}

// The package's own tests cover what no other client has: the adapters under their hosts, mirror, and the types.
func TestJavaScriptPackage(t *testing.T) {
	t.Parallel()
	store := rig.Serve(t, storeSettings()...)
	settings := append(reaching(store), "KV_DISK_URL="+storeOnDisk(t).URL)
	t.Log(stdoutOf(t, jsCommand(t, jsSource(t), settings, jsTool(t, "vitest"), "run")))
}

func TestJavaScriptIsUnder16KB(t *testing.T) {
	minified, err := os.ReadFile(jsBundle(t, "src/index.ts", "--minify", "--platform=neutral"))
	if err != nil {
		t.Fatal(err)
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(minified)
	_ = zipper.Close()
	t.Logf("%d bytes minified, and %d gzipped", len(minified), zipped.Len())
	if zipped.Len() >= 16_000 {
		t.Errorf("the client is %d bytes, minified and gzipped", zipped.Len())
	}
}
