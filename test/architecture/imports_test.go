package architecture_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// In these lists, a name that ends in /... is a package and all those under it.
var (
	shared   = []string{"internal/base/...", "core/op"}
	contract = plus(shared, "ring", "store")
	leaves   = plus(contract, "core/internal/deadline", "core/internal/document", "core/internal/sortkey")
	catalog  = plus(leaves, "core/internal/catalog")
	routed   = plus(catalog, "core/internal/routed")
	derived  = plus(routed, "core/internal/index", "core/internal/journal")
	members  = plus(derived, "core/internal/reply")
	library  = plus(contract, "internal/admission", "core", "store/...")
	handler  = plus(library, "internal/httpapi/...", "internal/settings")
)

// mayImport has a row for each part of the product, from the bottom up, with what it may import
// from this module.
var mayImport = map[string][]string{
	"ring":              nil,
	"internal/base/...": plus(shared, "store"),
	"core/op":           shared,
	"store/...":         {"internal/base/...", "store/..."},
	"client":            shared,

	"internal/admission": shared,

	"core/internal/deadline":   leaves,
	"core/internal/document":   leaves,
	"core/internal/sortkey":    leaves,
	"core/internal/catalog":    leaves,
	"core/internal/routed":     plus(catalog, "store/memory"),
	"core/internal/index":      routed,
	"core/internal/journal":    plus(routed, "core/internal/reply", "core/internal/write"),
	"core/internal/reply":      routed,
	"core/internal/access/...": plus(routed, "core/internal/access/..."),
	"core/internal/large":      routed,
	"core/internal/maintain":   plus(derived, "core/internal/large"),
	"core/internal/write":      plus(routed, "core/internal/reply"),
	"core/internal/history":    plus(members, "core/internal/large", "core/internal/write"),
	"core":                     plus(members, "internal/admission", "core/internal/access", "core/internal/history", "core/internal/large", "core/internal/write", "core/internal/maintain", "store/memory"),

	"internal/settings":    library,
	"internal/httpapi/...": plus(contract, "internal/admission", "core", "internal/httpapi/..."),
	"internal/server/...":  plus(handler, "internal/server/..."),
	"internal/lambda/...":  plus(handler, "internal/lambda/..."),
	"internal/cli/...":     plus(shared, "client", "internal/cli/..."),
	"internal/deploy/...":  plus(shared, "client", "internal/cli/...", "internal/deploy/..."),
	"internal/release":     {"internal/deploy/..."},

	"functions/...": plus(shared, "internal/lambda/..."),
	"cmd/...":       plus(shared, "ring", "client", "internal/cli/...", "internal/deploy/...", "internal/server/...", "internal/settings"),
}

func plus(list []string, more ...string) []string { return slices.Concat(list, more) }

func matches(pattern, folder string) bool {
	parent, isTree := strings.CutSuffix(pattern, "/...")
	return folder == pattern || isTree && within(folder, parent)
}

// misplaced returns what is wrong with a package's imports.
func misplaced(p listed) (faults []string) {
	for pattern, allowed := range mayImport {
		if !matches(pattern, p.folder()) {
			continue
		}
		for _, path := range p.Imports {
			folder, ours := strings.CutPrefix(path, module)
			if ours && !slices.ContainsFunc(allowed, func(a string) bool { return matches(a, folder) }) {
				faults = append(faults, fmt.Sprintf("%s imports %s, which is not below it", p.folder(), folder))
			}
		}
		return faults
	}
	return []string{p.folder() + " has no row in mayImport"}
}

func TestImportsPointDown(t *testing.T) {
	for _, p := range goList(t, rig.Root(t), "./...") {
		if !within(p.folder(), "test") && !strings.Contains(p.ImportPath, "/node_modules/") {
			for _, fault := range misplaced(p) {
				t.Error(fault)
			}
		}
	}
}

func TestAnImportThatPointsUpIsCaught(t *testing.T) {
	for from, to := range map[string]string{
		"core/internal/catalog": "core/internal/routed", "core/internal/index": "core/internal/journal", "core": "internal/httpapi",
		"internal/base/wire": "core", "client": "store", "store/disk": "core/op", "internal/lambda/function": "internal/server", "novel": "ring",
	} {
		if len(misplaced(listed{ImportPath: module + from, Imports: []string{module + to}})) != 1 {
			t.Errorf("%s may import %s", from, to)
		}
	}
}

// Within core, only routed names the engine's type, and none of its exported functions hands the
// engine out. WithStore alone may take one, to pass it on.
func TestOnlyRoutedHoldsTheEngine(t *testing.T) {
	root, inRouted := rig.Root(t), 0
	for _, p := range goList(t, root, "./core/...") {
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, p.folder(), name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for _, declaration := range file.Decls {
				f, isFunc := declaration.(*ast.FuncDecl)
				switch {
				case !namesEngine(declaration):
				case p.folder() == "core" && isFunc && f.Name.Name == "WithStore":
				case p.folder() != "core/internal/routed":
					t.Errorf("%s/%s names store.Store", p.folder(), name)
				case isFunc && f.Name.IsExported() && f.Type.Results != nil && namesEngine(f.Type.Results):
					t.Errorf("routed's %s returns the engine", f.Name.Name)
				default:
					inRouted++
				}
			}
		}
	}
	if inRouted == 0 {
		t.Error("routed does not name store.Store, so this test looks for the wrong thing")
	}
}

func namesEngine(node ast.Node) bool {
	for n := range ast.Preorder(node) {
		if s, ok := n.(*ast.SelectorExpr); ok && types.ExprString(s) == "store.Store" {
			return true
		}
	}
	return false
}
