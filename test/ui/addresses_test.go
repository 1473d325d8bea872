//go:build ui

package ui

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ringkv/ringkv/core/op"
)

func (b *tab) addressIs(hash string) {
	b.t.Helper()
	b.until(fmt.Sprintf("location.hash === %q", hash))
}

func TestAddressesSurviveReloadAndBack(t *testing.T) {
	onBothFronts(t, saves, func(s *store, in *standIn, b *tab) {
		const address = "#keys?key=d/a%20%2B%26key%3D%23%25%FF"
		s.put(op.Put{Key: "d/a +&key=#%\xff", Value: "the odd one"})
		b.click("Browse", "d/", `d/a +&key=#%\xff`)
		b.addressIs(address)
		b.click("Open d/")
		b.addressIs("#keys?prefix=d/")
		run(b, chromedp.Reload())
		b.treeIs(`d/a +&key=#%\xff`)
		b.shows("Prefix", "d/")
		eval[int](b, "history.back(), 0")
		b.see("the odd one")
		b.treeIs("d/", `d/a +&key=#%\xff`, "k", "other")

		shared := newTab(b.t, in.URL)
		shared.visit("/_/ui/" + address)
		shared.signIn(adminToken)
		shared.see("the odd one")
	})
}

func TestKeysThatDifferLookDifferent(t *testing.T) {
	s := serve(t)
	s.putKeys(`\xff`, "a  b", "a b", "a b ", "a\u00a0b", "a␣␣b", "e\u0301", "é", "\xff")
	b := openConsole(t, s.URL)
	b.treeIs(`\\xff`, "a␣␣b", "a b", "a b␣", `a\u{a0}b`, `a\u{2423}\u{2423}b`, `e\u{301}`, "é", `\xff`)
	b.click("a␣␣b", "Delete")
	b.see("Delete a␣␣b?")
	b.click("Delete key")
	b.see("Deleted a␣␣b.")
	s.lacks("a  b")
}

func TestEveryBoxReadsAKeyAsItIsShown(t *testing.T) {
	const shown, prefix = `a\xff␣␣:`, "a\xff  :"
	s := serve(t)
	s.putKeys(prefix+"1", "b")
	b := openConsole(t, s.URL)
	b.fill("Prefix", shown)
	b.click("Browse")
	b.treeIs(shown + "1")
	b.click("New key")
	b.shows("Key", shown)
	b.fill("Key", shown+`c:\dir`)
	b.save("Save")
	s.holds(prefix+`c:\dir`, "")

	b.click("Ring")
	b.locate(shown)
	b.see(shown + " is on " + s.ring(op.Ring{Key: prefix}).Owner)
	for view, create := range map[string]string{"Indexes": "Create index", "Journals": "Create journal", "Tokens": "Create token"} {
		b.click(view)
		b.fill("Name", "named")
		b.fill("Key prefix", shown)
		if view == "Indexes" {
			b.fill("JSON field", "f")
		}
		b.click(create)
		if view == "Tokens" {
			b.click("Done")
			b.see("\n" + shown + " read")
		} else {
			b.see("\t" + shown + "\t")
		}
	}
}

func TestWholeKeyInThePrefixBoxOpensTheKey(t *testing.T) {
	s := serve(t)
	s.putKeys("user:1", "user:10")
	b := openConsole(t, s.URL)
	b.fill("Prefix", "user:1")
	b.click("Browse")
	b.see("value of user:1")
	b.treeIs("user:1", "user:10")
	b.offersNone("Delete folder")

	b.fill("Prefix", "use")
	b.click("Browse")
	b.find("Delete all that start so")
	b.offersNone("Delete folder")
}
