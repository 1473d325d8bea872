package architecture_test

import (
	"bytes"
	"flag"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/ringkv/ringkv/test/rig"
)

// releasedAPI holds the types of each package of the last release, so that the comparison needs no history.
const (
	releasedAPI = "testdata/released"
	extension   = ".export"
)

var record = flag.String("record", "", "first write "+releasedAPI+" from the checkout of a release in this `folder`")

// publicPackages returns the packages under root that another module may import, by their folders.
func publicPackages(t *testing.T, root string, files *token.FileSet) map[string]*types.Package {
	t.Helper()
	var public []string
	for _, p := range goList(t, root, "./...") {
		if p.Name != "main" && !within(p.folder(), "test") && !strings.Contains(p.ImportPath+"/", "/internal/") {
			public = append(public, p.ImportPath)
		}
	}
	exports := map[string]string{}
	for _, p := range goList(t, root, append([]string{"-export", "-deps"}, public...)...) {
		exports[p.ImportPath] = p.Export
	}
	compiled := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	packages := map[string]*types.Package{}
	for _, path := range public {
		pkg, err := compiled.Import(path)
		must(t, err)
		packages[strings.TrimPrefix(path, module)] = pkg
	}
	return packages
}

func recordRelease(t *testing.T, root string) {
	t.Setenv("GOFLAGS", "-trimpath") // the data holds the paths of source files
	must(t, os.RemoveAll(releasedAPI))
	files := token.NewFileSet()
	for folder, pkg := range publicPackages(t, root, files) {
		var data bytes.Buffer
		must(t, gcexportdata.Write(&data, files, pkg))
		path := filepath.Join(releasedAPI, folder+extension)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, data.Bytes(), 0o644))
	}
}

// releasedPackages is publicPackages for the recorded release.
func releasedPackages(t *testing.T) map[string]*types.Package {
	packages := map[string]*types.Package{}
	recorded := os.DirFS(releasedAPI)
	must(t, fs.WalkDir(recorded, ".", func(path string, _ fs.DirEntry, err error) error {
		folder, isPackage := strings.CutSuffix(path, extension)
		if err != nil || !isPackage {
			return err
		}
		data, err := fs.ReadFile(recorded, path)
		must(t, err)
		packages[folder], err = gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, module+folder)
		return err
	}))
	return packages
}

// breaks returns the changes that could break a program.
func breaks(released, current *types.Package) (messages []string) {
	for _, change := range apidiff.Changes(released, current).Changes {
		name, what, _ := strings.Cut(change.Message, ": ")
		allowed := change.Compatible || strings.HasPrefix(what, "value changed") && limitRose(name, released, current)
		if !allowed {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

func limitRose(name string, released, current *types.Package) bool {
	before := released.Scope().Lookup(name).(*types.Const)
	after := current.Scope().Lookup(name).(*types.Const)
	return strings.HasPrefix(name, "Max") && constant.Compare(after.Val(), token.GTR, before.Val())
}

// All that the last release exported must stay compatible, except that a limit's constant may rise.
func TestTheReleasedAPIStillHolds(t *testing.T) {
	if *record != "" {
		recordRelease(t, *record)
	}
	released := releasedPackages(t)
	if released["core/op"] == nil {
		t.Fatalf("%s lacks core/op, so it is no record of a release", releasedAPI)
	}
	current := publicPackages(t, rig.Root(t), token.NewFileSet())
	for folder, pkg := range released {
		if current[folder] == nil {
			t.Errorf("the released package %s is gone", folder)
			continue
		}
		for _, message := range breaks(pkg, current[folder]) {
			t.Errorf("%s: %s", folder, message)
		}
	}
}

func TestWhatCountsAsABreak(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F()", "func G()", true},
		{"type T struct{ A int }", "type T struct{ A int; b []int }", true},
		{"const C = 1", "const C = 2", true},
		{"const MaxC = 2", "const MaxC = 1", true},
		{"const MaxC = 1", "const MaxC = 2", false},
		{"type T struct{ A int }", "type T struct{ A int; B *[]int }", false},
	} {
		if got := breaks(packageOf(t, c.before), packageOf(t, c.after)); (len(got) > 0) != c.breaks {
			t.Errorf("from %q to %q: broken %q", c.before, c.after, got)
		}
	}
}

func packageOf(t *testing.T, source string) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
	must(t, err)
	pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	must(t, err)
	return pkg
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
