// Package rig builds ringkv's programs as they are shipped and runs them on loopback, so that a
// test sees each front as a base URL. All that it starts ends with the test that started it,
// but for the emulators, which pass from test to test.
//
// Settings are passed as "NAME=value" strings; of two with one name, the later wins.
//
// A test gets an empty emulator from StartEmulator, one to deploy to from StartAccount, and an earlier
// release from a Release. Under -short, the tests that need one of these are skipped.
package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var (
	moduleRoot = sync.OnceValues(findRoot)
	builds     sync.Map // a program's name to func() error
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func findRoot() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find go.mod: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(out)))
	return root, noteSources(root)
}

// noteSources reads the folders of the programs' source. go test reuses a result until something
// that the test read has changed, and it cannot see what a child compiler reads. The root's own
// listing and the manual stay unread, so that editing a page runs no test again.
func noteSources(root string) error {
	for _, source := range []string{"go.mod", "go.sum", "client", "cmd", "core", "functions", "internal", "ring", "store", "test"} {
		err := filepath.WalkDir(filepath.Join(root, source), func(path string, _ fs.DirEntry, err error) error {
			if path == filepath.Join(root, "client", "js") || path == filepath.Join(root, "client", "python") {
				return filepath.SkipDir
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Tool returns the path of a program that make installs, and fails the test if it is missing.
// With -short, which needs only Go, it skips the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return installed(t, "bin/"+name)
}

func installed(t testing.TB, name string) string {
	t.Helper()
	skipIfShort(t, name)
	path := filepath.Join(Root(t), ".tools", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is missing: run make test (%v)", name, err)
	}
	return path
}

func skipIfShort(t testing.TB, need string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short needs only Go, and this test needs %s", need)
	}
}

// Build compiles a main package such as "cmd/ringkv", static and stripped, and returns the
// program's path. It builds once per test process, and several processes may call it at once.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	root := Root(t)
	return buildOnce(t, pkg, func(program string) error { return compile(root, pkg, program) })
}

// buildOnce returns the path of the program with a name, after this process has called build for it.
func buildOnce(t testing.TB, name string, build func(program string) error) string {
	t.Helper()
	// The path is fixed so that go build finds the program up to date and skips the link.
	program := filepath.Join(Root(t), ".tools", "rig", name)
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return buildAlone(program, build) }))
	if err := once.(func() error)(); err != nil {
		t.Fatalf("build %s: %v", name, err)
	}
	return program
}

// buildAlone calls build while no other process builds the same program.
func buildAlone(program string, build func(program string) error) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o755); err != nil {
		return err
	}
	lock, err := os.OpenFile(program+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return build(program)
}

func compile(root, pkg, program string) error {
	// With cmd.Dir in place of -C, go test would note when the root last changed.
	cmd := exec.Command("go", "-C", root, "build", "-buildvcs=false", "-trimpath", "-tags=lambda.norpc", "-ldflags=-s", "-o", program, "./"+pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}
