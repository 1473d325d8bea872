// Package architecture_test checks the shape of the code: that what the last release exported is
// still there, and that imports point down the layers of docs/internals/architecture.md.
package architecture_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

const module = "github.com/ringkv/ringkv/"

// A listed is a package as go list describes it, without its tests.
type listed struct {
	ImportPath, Name string
	Imports, GoFiles []string
	// Export is the file that holds the package's types.
	Export string
}

// folder is the package's path inside the module.
func (p listed) folder() string { return strings.TrimPrefix(p.ImportPath, module) }

func goList(t *testing.T, root string, args ...string) (all []listed) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", append([]string{"-C", root, "list", "-buildvcs=false", "-trimpath", "-json=ImportPath,Name,Imports,GoFiles,Export"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// within reports whether folder is parent or lies under it.
func within(folder, parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") }
