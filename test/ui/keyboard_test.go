//go:build ui

package ui

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// tabTo presses Tab until the named control has the focus, which must show, and then presses the keys.
func (b *tab) tabTo(name, keys string) {
	b.t.Helper()
	b.seeNo("Loading")
	b.await("Tab to reach "+name, func() bool {
		if on[bool](b, name, `return document.activeElement === this && getComputedStyle(this).outlineStyle !== "none"`) {
			return true
		}
		b.press(kb.Tab)
		return false
	})
	b.press(keys)
}

func TestKeyboardAloneIsEnough(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("a:1")
	b := openConsole(t, s.URL)
	b.tabTo("Token", adminToken+kb.Enter)
	b.tabTo("a:", kb.Enter)
	b.tabTo("a:1", kb.Enter)
	b.tabTo("Hex", " ")
	b.see("76 61 6c 75 65")
	b.tabTo("New key", kb.Enter)
	b.tabTo("Key", "b")
	b.tabTo("Value", "typed")
	b.tabTo("Save", kb.Enter)
	b.tabTo("Delete", kb.Enter)
	b.tabTo("Cancel", kb.Escape)
	s.holds("b", "typed")
	b.tabTo("Delete", kb.Enter)
	b.tabTo("Delete key", kb.Enter)
	b.treeIs("a:", "a:1")
	b.tabTo("Ring", kb.Enter)
	b.tabTo("Where does a key land?", "b"+kb.Enter)
	b.see("b is on node-")
	b.tabTo("Indexes", kb.Enter)
	b.tabTo("Name", "i"+kb.Tab+"f"+kb.Enter)
	b.find("Drop i")
	b.tabTo("Tokens", kb.Enter)
	b.tabTo("Name", "app"+kb.Enter)
	b.tabTo("Done", kb.Enter)
	b.find("Revoke app")
}
