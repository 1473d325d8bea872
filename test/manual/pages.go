// Package manual reads the pages of the manual and runs their examples, so that tests keep them true.
//
// Go's test cache forgets a package's result when a file that it read changes. So the tests that
// read the manual are here, or behind a build tag, and an edit of a page runs no other test again.
//
// In the README, the tutorial and the guides, a block's language decides how it is tested. The programs run
// in test/clients, by make test-clients.
//
//   - sh: The page's blocks run as one script, on an empty store.
//   - text: It is what that script must print. "..." stands for any part of a line.
//   - ts, python: The page's blocks run as one program, after the sh blocks above the page's first program.
//     Each line that prints must match its comment.
//   - yaml: Only the guide to GitHub Actions has one. Its first step runs for several kinds of run.
//   - bash: It does not run with the page. Use it for commands that install or deploy.
//
// Each --issuer is replaced with a stand-in on loopback, and a script that names any other https address is
// refused. A program gets the admin token, unless the page's commands saved another as NAME.token.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

var fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// A Block is one fenced block of code or output.
type Block struct {
	Language string
	Text     string
}

// Read returns the text of a file. Its path starts at the root of the repository.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(rig.Root(t), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Lessons returns the pages whose examples must all run: the tutorial and the guides.
func Lessons(t testing.TB) []string {
	t.Helper()
	guides, err := fs.Glob(os.DirFS(rig.Root(t)), "docs/guides/*.md")
	if err != nil || len(guides) == 0 {
		t.Fatalf("found no guides (%v)", err)
	}
	return append(guides, "docs/tutorial.md")
}

// Blocks returns the fenced blocks of a page, in order.
func Blocks(t testing.TB, page string) []Block {
	t.Helper()
	var blocks []Block
	for _, match := range fencedBlock.FindAllStringSubmatch(Read(t, page), -1) {
		blocks = append(blocks, Block{Language: match[1], Text: match[2]})
	}
	return blocks
}

// Join returns the text of all the blocks in one language.
func Join(blocks []Block, language string) string {
	var text strings.Builder
	for _, block := range blocks {
		if block.Language == language {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}

// BlockWith returns the text of the first block of a page that contains word.
func BlockWith(t testing.TB, page, word string) string {
	t.Helper()
	for _, block := range Blocks(t, page) {
		if strings.Contains(block.Text, word) {
			return block.Text
		}
	}
	t.Fatalf("%s has no block with %q", page, word)
	return ""
}

// Prose returns the text of a page without its fenced blocks.
func Prose(t testing.TB, page string) string {
	t.Helper()
	return fencedBlock.ReplaceAllString(Read(t, page), "")
}
