package manual_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// projectFiles returns the files whose names end in one of the suffixes, without those that are
// built or installed.
func projectFiles(t *testing.T, suffixes ...string) []string {
	t.Helper()
	notOurs := []string{".git", ".tools", ".aws-sam", ".venv", "node_modules", "bin", "dist", "ringkv-data"}
	var files []string
	err := fs.WalkDir(os.DirFS(rig.Root(t)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains(notOurs, entry.Name()) {
			return fs.SkipDir
		}
		isSuffix := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
		if entry.Type().IsRegular() && slices.ContainsFunc(suffixes, isSuffix) {
			files = append(files, path)
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found no files that end in %q (%v)", suffixes, err)
	}
	return files
}
