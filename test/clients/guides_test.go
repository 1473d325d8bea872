//go:build clients

package clients

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// lessonsIn returns the guides and the tutorial, as far as they have code in a language.
func lessonsIn(t *testing.T, language string) []string {
	t.Helper()
	pages := slices.DeleteFunc(manual.Lessons(t), func(page string) bool {
		return manual.Join(manual.Blocks(t, page), language) == ""
	})
	if len(pages) == 0 {
		t.Fatalf("no guide has a %s block", language)
	}
	return pages
}

// preparedStore starts a store, and runs the commands that a page gives before its first program.
func preparedStore(t *testing.T, page string) *rig.Server {
	t.Helper()
	store := rig.Serve(t, storeSettings()...)
	blocks := manual.Blocks(t, page)
	firstProgram := slices.IndexFunc(blocks, func(block manual.Block) bool {
		return block.Language == "ts" || block.Language == "python"
	})
	manual.RunShell(t, blocks[:firstProgram], store.URL, adminToken)
	return store
}

func TestGuidesInTypeScript(t *testing.T) {
	project := installTarball(t, packTarball(t))
	if err := os.Symlink(jsSource(t, "node_modules", "@types"), filepath.Join(project, "node_modules", "@types")); err != nil {
		t.Fatal(err)
	}
	pages := lessonsIn(t, "ts")
	for i, example := range compileExamples(t, project, pages...) {
		t.Run(pages[i], func(t *testing.T) {
			example.run(t, preparedStore(t, pages[i]), "node")
		})
	}
}

func TestGuidesInPython(t *testing.T) {
	t.Parallel()
	for _, page := range lessonsIn(t, "python") {
		t.Run(page, func(t *testing.T) {
			printsItsComments(t, fenced(t, page, "python"), python(t, reaching(preparedStore(t, page))))
		})
	}
}
