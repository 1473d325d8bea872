//go:build release

package release_test

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"debug/pe"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const noticesFile = "THIRD-PARTY-NOTICES.txt"

var made struct {
	sync.Once
	log []byte
	err error
}

// dist returns the folder of the one make dist that all the tests share. Beside this machine's
// platform it has Windows, which thus is built in CI, and which the installers must pass over.
func dist(t *testing.T) string {
	t.Helper()
	folder := filepath.Join(rig.Root(t), "bin", "test-release")
	made.Do(func() {
		platforms := "PLATFORMS=windows/amd64 " + runtime.GOOS + "/" + runtime.GOARCH
		made.log, made.err = exec.Command("make", "-C", rig.Root(t), "dist", "DIST="+folder, platforms).CombinedOutput()
	})
	if made.err != nil {
		t.Fatalf("make dist: %v\n%s", made.err, made.log)
	}
	return folder
}

// number is the version that all the packages must have.
func number(t *testing.T) string {
	return regexp.MustCompile(`(?m)^version = "(.*)"`).FindStringSubmatch(manual.Read(t, "client/python/pyproject.toml"))[1]
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func unzipped(t *testing.T, path, name string) []byte {
	t.Helper()
	files := must(zip.OpenReader(path))(t)
	defer files.Close()
	return must(fs.ReadFile(files, name))(t)
}

// hasNotices demands a notice for Go and for each module that the program says it was built from.
func hasNotices(t *testing.T, notices string, program []byte) {
	t.Helper()
	modules := must(buildinfo.Read(bytes.NewReader(program)))(t).Deps
	if len(modules) == 0 || !strings.Contains(notices, "Go: LICENSE") || !strings.Contains(notices, "Apache License") {
		t.Errorf("for %d modules, the notices are %.300q", len(modules), notices)
	}
	for _, m := range modules {
		if !strings.Contains(notices, m.Path+" "+m.Version+": ") {
			t.Errorf("there is no notice for %s", m.Path)
		}
	}
}

func TestTheArchive(t *testing.T) {
	t.Parallel()
	name, folder := "ringkv_v"+number(t)+"_"+runtime.GOOS+"_"+runtime.GOARCH, t.TempDir()
	run(t, folder, nil, "tar", "-xzf", filepath.Join(dist(t), name+".tar.gz"), "--strip-components=1")
	program := filepath.Join(folder, "ringkv")
	serves(t, program, "v"+number(t))
	hasNotices(t, read(t, filepath.Join(folder, noticesFile)), []byte(read(t, program)))

	for architecture, machine := range map[string]elf.Machine{"x86_64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		run(t, folder, rig.Env("PATH="), program, "bundle", architecture, "Architecture="+architecture)
		for _, function := range []string{"kv.zip", "changes.zip"} {
			code := unzipped(t, filepath.Join(folder, architecture, function), "bootstrap")
			if got := must(elf.NewFile(bytes.NewReader(code)))(t).Machine; got != machine {
				t.Errorf("%s for %s is for %s", function, architecture, got)
			}
			hasNotices(t, read(t, filepath.Join(folder, noticesFile)), code)
		}
	}
}

func TestTheArchiveForWindows(t *testing.T) {
	t.Parallel()
	name := "ringkv_v" + number(t) + "_windows_amd64"
	path := filepath.Join(dist(t), name+".zip")
	program := unzipped(t, path, name+"/ringkv.exe")
	if got := must(pe.NewFile(bytes.NewReader(program)))(t).Machine; got != pe.IMAGE_FILE_MACHINE_AMD64 {
		t.Errorf("the program is for the machine %#x", got)
	}
	hasNotices(t, string(unzipped(t, path, name+"/"+noticesFile)), program)
}

func TestPublishingIsADryRun(t *testing.T) {
	t.Parallel()
	folder, registry := dist(t), startRegistry(t)
	env := rig.Env(append(registry.settings(), "HOME="+t.TempDir())...)
	plan := run(t, rig.Root(t), env, "make", "--silent", "publish", "DIST="+folder)
	registry.wasNotAskedForRingkv(t)

	sums := read(t, filepath.Join(folder, "SHA256SUMS"))
	for _, file := range must(os.ReadDir(folder))(t) {
		steps := map[string]string{".tgz": "npm publish", ".whl": "twine upload"}
		for _, step := range []string{"gh release create", steps[filepath.Ext(file.Name())]} {
			if !regexp.MustCompile(`(?m)^dry-run: ` + step + `.*` + regexp.QuoteMeta(file.Name())).MatchString(plan) {
				t.Errorf("no step %q sends %s:\n%s", step, file.Name(), plan)
			}
		}
		if file.Name() != "SHA256SUMS" && !strings.Contains(sums, "  "+file.Name()+"\n") {
			t.Errorf("%s has no checksum", file.Name())
		}
	}

	damaged := t.TempDir()
	write(t, filepath.Join(damaged, "SHA256SUMS"), strings.Repeat("0", 64)+"  a.tgz\n")
	write(t, filepath.Join(damaged, "a.tgz"), "other bytes")
	p := rig.Start(t, exec.Command("make", "-C", rig.Root(t), "publish", "DIST="+damaged))
	if p.Wait() == nil || !strings.Contains(p.Log(), "a.tgz: FAILED") {
		t.Errorf("a damaged file passed:\n%s", p.Log())
	}
}
