//go:build ui

package ui

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/core/op"
)

func TestTokenIsCreatedWithGrantsRateAndMint(t *testing.T) {
	s := serve(t, guarded)
	b := openAsAdmin(t, s.URL)
	b.click("Tokens", "Add a grant", "Add a grant")
	b.fill("Name", "login")
	b.fill("Key prefix", "user:")
	b.choose("Access", "write")
	b.fill("Key prefix 2", "unwanted:")
	b.fill("Key prefix 3", "flags:")
	b.click("History 3", "Remove grant 2")
	b.shows("Key prefix 2", "flags:")
	b.fill("Writes a minute", "60")
	b.fill("Mints tokens of up to", "12 h")
	for typed, refusal := range map[string]string{"1,000": "Largest value must be a size", "2 GiB": "Grant 1: "} {
		b.fill("Largest value", typed)
		b.click("Create token")
		b.see(refusal)
	}
	b.fill("Largest value", "8 KiB")
	b.click("Create token")
	who, err := storeAt(t, s.Server, b.value("New token")).client.WhoAmI(t.Context())
	s.must(nil, err)
	want := &op.Token{Name: "login", Access: op.AccessWrite, Rate: 60, Mint: op.TTL(12 * time.Hour), Grants: &op.Grants{
		{Prefix: "user:", Access: op.AccessWrite, History: true, MaxSize: 8192},
		{Prefix: "flags:", Access: op.AccessRead},
	}}
	if diff := cmp.Diff(want, who); diff != "" {
		t.Error(diff)
	}
	b.click("Done")
	b.see("user: write, history, values up to 8.0 KiB\nflags: read\n", "60 writes a minute", "Mints tokens of up to 12 h")
	b.offersNone("Key prefix 2")
	b.click("Rotate login")
	b.shows("The old secret works for", "12 h")
}

func TestAdminTokenIsCreated(t *testing.T) {
	s := serve(t, guarded)
	b := openAsAdmin(t, s.URL)
	b.click("Tokens", "Admin")
	b.offersNone("Key prefix")
	b.fill("Name", "root")
	b.click("Create token", "Done")
	b.see("root\tadmin\t")
	b.find("Key prefix")
}

func TestEachGrantOffersItsOwn(t *testing.T) {
	s := serve(t, guarded)
	s.journal("")
	s.putKeys("all:k", "look:k", "look:mine:k", "now:k", "other:k")
	b := openConsole(t, s.URL)
	b.signIn(s.token(op.TokenCreate{Name: "app", Grants: &op.Grants{
		{Prefix: "all:", Access: op.AccessWrite, History: true},
		{Prefix: "look:", Access: op.AccessRead, History: true},
		{Prefix: "look:mine:", Access: op.AccessWrite},
		{Prefix: "now:", Access: op.AccessWrite},
	}}))
	b.see("app: write on all:, read on look:")
	b.treeIs("all:", "look:", "now:")
	b.click("New key")
	b.shows("Key", "all:")

	b.click("look:", "look:k")
	b.see("created by")
	b.offersNone("Edit", "Delete")
	b.hides("Revert")
	b.click("Open look:")
	b.see("Recent changes")
	b.offersNone("Delete folder", "Revert to a time")

	// One grant shows the history, and another writes, but neither reverts.
	b.click("Open look:mine:", "Delete folder", "Delete keys")
	b.see("Deleted 1 key.", "deleted by app")
	b.hides("Undo", "Revert")

	b.click("Up one folder", "Up one folder")
	b.see("the history of each part by itself:\n\nall:\nlook:")
	b.click("now:", "now:k")
	b.see("may not see the history")
	b.click("Delete", "Delete key")
	b.see("Deleted now:k.")
	b.offersNone("Undo")

	b.click("Open all:", "Delete folder", "Delete keys", "Undo")
	b.see("Reverted 1 key.")
	s.holds("all:k", "value of all:k")
	b.until(`!document.querySelector("[role=alert]")`)
}

func TestMintedTokenGetsItsOwnGrants(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("user:1:name", "user:2:name")
	grants := &op.Grants{{Prefix: "user:", Access: op.AccessWrite}}
	login := storeAt(t, s.Server, s.token(op.TokenCreate{Name: "login", Grants: grants, Mint: op.TTL(time.Hour)}))
	minted, err := login.client.MintToken(t.Context(), op.TokenMint{
		Subject: "1", TTL: op.TTL(time.Hour), Grants: &op.Grants{{Prefix: "user:1:", Access: op.AccessWrite}},
	})
	s.must(nil, err)
	b := openConsole(t, s.URL)
	b.signIn(minted.Token)
	b.see("login/1: write on user:1:")
	b.treeIs("user:1:name")
	b.click("user:1:name", "Edit")
	b.fill("Value", "Ada")
	b.save("Save")
	s.holds("user:1:name", "Ada")
	b.offersNone("Tokens", "Trust")
}
