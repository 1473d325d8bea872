package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Release is the commit of an earlier version of ringkv.
type Release string

// Each is the last release that reads no higher stored format. The Makefile reads these lines.
const (
	ReleaseOfFormat1 Release = "ffbe9c4b6b0715f18c25da38b3fb0ff18e922fb7"
	ReleaseOfFormat2 Release = "0eb9dfc8866ff25df2e3f1726f36f5c7e8c6adb8"
)

// Source returns the folder that holds the release's files. It needs git and make, so with -short
// the test is skipped.
func (r Release) Source(t testing.TB) string {
	t.Helper()
	skipIfShort(t, "an earlier release")
	root := Root(t)
	source := filepath.Join(".tools", "releases", string(r))
	buildOnce(t, filepath.Join(string(r), "unpacked"), func(string) error {
		unpack := exec.Command("make", "-C", root, filepath.Join(source, "unpacked"))
		if out, err := unpack.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
		return nil
	})
	return filepath.Join(root, source)
}

// Build is the function Build for the release's source.
func (r Release) Build(t testing.TB, pkg string) string {
	t.Helper()
	source := r.Source(t)
	return buildOnce(t, filepath.Join(string(r), pkg), func(program string) error { return compile(source, pkg, program) })
}

// Serve is the function Serve for the release's program.
func (r Release) Serve(t testing.TB, settings ...string) *Server {
	t.Helper()
	return awaitServer(t, startServe(t, r.Build(t, "cmd/ringkv"), settings))
}

// StartServe is the function StartServe for the release's program.
func (r Release) StartServe(t testing.TB, settings ...string) *Process {
	t.Helper()
	return startServe(t, r.Build(t, "cmd/ringkv"), settings)
}
