//go:build ui

package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

// treeIs waits until the tree shows just these folders and keys, in order.
func (b *tab) treeIs(want ...string) {
	b.t.Helper()
	b.await(fmt.Sprintf("the tree %.200s", fmt.Sprint(want)), func() bool {
		return slices.Equal(want, eval[[]string](b,
			`[...document.querySelectorAll(".tree :is(summary, .key)")].filter((item) => item.checkVisibility()).map((item) => item.ariaLabel)`))
	})
}

func numbered(format string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func (s *store) putKeys(keys ...string) {
	s.t.Helper()
	s.putMany(len(keys), func(i int) op.Put { return op.Put{Key: keys[i], Value: "value of " + keys[i]} })
}

func TestTreeFoldsAtColonsAndSlashes(t *testing.T) {
	s := serve(t)
	s.putKeys("a", "a/x", "a:b/c", "a:d", "z")
	b := openConsole(t, s.URL)
	b.treeIs("a", "a/", "a:", "z")
	b.click("a:", "a:b/", "a:b/c")
	b.see("value of a:b/c")
	b.treeIs("a", "a/", "a:", "a:b/", "a:b/c", "a:d", "z")
	b.click("a:")
	b.treeIs("a", "a/", "a:", "z")
	b.fill("Prefix", "a:")
	b.click("Browse")
	b.treeIs("a:b/", "a:b/c", "a:d") // a folder that was left open stays so
}

func TestTreePagesShowEachBranchOnce(t *testing.T) {
	s := serve(t)
	before, after := numbered("a%03d", 130), numbered("c%03d", 130)
	s.putKeys(slices.Concat(before, numbered("b:%03d", 250), after)...)
	b := openConsole(t, s.URL)
	b.treeIs(before[:100]...)
	b.click("Load more")
	b.treeIs(slices.Concat(before, []string{"b:"}, after[:69])...)
	b.hasFocus("a100")
	b.click("Load more")
	b.treeIs(slices.Concat(before, []string{"b:"}, after)...)
	b.offersNone("Load more")
}

func TestLargeStoreOpensWithAHandfulOfRequests(t *testing.T) {
	for _, folders := range []int{2, 500, 20_000} {
		t.Run(fmt.Sprint(folders, " folders"), func(t *testing.T) {
			s := serve(t)
			s.putMany(20_000, func(i int) op.Put { return op.Put{Key: fmt.Sprintf("f%06d:%06d", i%folders, i)} })
			b := openConsole(t, s.URL)
			b.find("f000001:")
			all := b.requests()
			calls := slices.DeleteFunc(slices.Clone(all), func(path string) bool { return strings.HasPrefix(path, "/_/ui/") })
			t.Logf("%d files of the console, and the calls %v", len(all)-len(calls), calls)
			if !slices.Contains(calls, "/_/list") || len(calls) > 6 {
				t.Errorf("opening took the calls %v, want a listing and six at most", calls)
			}
			b.click("f000001:")
			b.find("f000001:000001")
			if more := b.requests()[len(all):]; len(more) != 1 {
				t.Errorf("a folder took the requests %v, want one", more)
			}
		})
	}
}

// showsSelected waits until the tree has the key selected and in view, with room to read it.
func (b *tab) showsSelected(key string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(() => {
		const row = document.querySelector(".key[aria-current]");
		if (row?.ariaLabel !== %q) return false;
		const box = row.getBoundingClientRect(), frame = document.querySelector(".tree").getBoundingClientRect();
		return box.top >= frame.top && box.bottom <= frame.bottom + 1 && box.left >= frame.left - 1 && box.right <= frame.right + 1 && box.width > 200;
	})()`, key))
}

func TestTreeShowsAndScrollsToAKeyPastItsFirstPage(t *testing.T) {
	s, outer, inner := serve(t), numbered("a%03d", 150), numbered("b:%03d", 150)
	s.putKeys(slices.Concat(outer, inner)...)
	b := newTab(t, s.URL)
	b.visit("/_/ui/#keys?key=b:140")
	b.treeIs(slices.Concat(outer[:100], []string{"b:"}, inner[:100], []string{"b:140"})...)
	b.showsSelected("b:140")
	b.inspect("far-key", light)
	b.click("Load more")
	b.treeIs(slices.Concat(outer, []string{"b:"}, inner[:100], []string{"b:140"})...)
	b.click("Load more")
	b.treeIs(slices.Concat(outer, []string{"b:"}, inner)...)
	eval[int](b, `location.hash = "#keys?key=a005", 0`)
	b.showsSelected("a005")
}

func TestDeepKeyCanBeReadOnAPhone(t *testing.T) {
	s, key := serve(t), strings.Repeat("folder/", 18)+"quarterly-report.txt"
	s.putKeys(key)
	b := newTab(t, s.URL)
	b.wear(phone)
	b.visit("/_/ui/#keys?key=" + key)
	b.showsSelected(key)
	b.inspect("deep-key", phone)
}
