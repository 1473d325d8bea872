package manual_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// go test reuses a package's result until a file or folder that its tests read has changed.
// These keep the pages out of what other packages read, so that editing one runs only this package again.

func TestOnlyTheseTestsNameAPage(t *testing.T) {
	readsAPage := regexp.MustCompile(`\.md"|"docs/?"\)|/test/manual"`)
	for _, name := range projectFiles(t, ".go") {
		isTest := strings.HasPrefix(name, "test/") || strings.HasSuffix(name, "_test.go")
		// The benchmarks write their figures into a page, but go test does not run them.
		if !isTest || strings.HasPrefix(name, "test/manual/") || strings.HasPrefix(name, "test/bench/") {
			continue
		}
		source, err := os.ReadFile(filepath.Join(rig.Root(t), name))
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(string(source), "//go:build") && readsAPage.Match(source) {
			t.Errorf("%s seems to read the manual: move that test here, or behind a build tag", name)
		}
	}
}

func TestTheRigBuildsTheProgram(t *testing.T) {
	if _, err := os.Stat(rig.Build(t, "cmd/ringkv")); err != nil {
		t.Error(err)
	}
}

// The log is the one from which go test learns what a test has read.
func TestTheRigReadsTheSourceAndNoPage(t *testing.T) {
	root, log := rig.Root(t), filepath.Join(t.TempDir(), "log")
	build := exec.Command(os.Args[0], "-test.run=^TestTheRigBuildsTheProgram$", "-test.testlogfile="+log)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	text, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(text), "open "+filepath.Join(root, "core")+"\n") {
		t.Error("a change in core would not run the tests of the built programs again")
	}
	for line := range strings.SplitSeq(string(text), "\n") {
		_, path, _ := strings.Cut(line, " ")
		if path == root || strings.HasPrefix(path, filepath.Join(root, "docs")) {
			t.Errorf("editing a page would run every test again, because of: %s", line)
		}
	}
}
