//go:build ui

package ui

import (
	"errors"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ringkv/ringkv/core/op"
)

func TestTokenIsAskedForAndKeptForTheTabOnly(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("k")
	b := openConsole(t, s.URL)
	b.signIn("wrong")
	b.seeAlert()
	b.signIn(adminToken)
	b.treeIs("k")
	run(b, chromedp.Reload())
	b.click("k")
	b.see("value of k")
	lasting := eval[string](b, "JSON.stringify([location.href, document.cookie, localStorage, history.state])")
	if seen := lasting + strings.Join(b.requests(), " "); strings.Contains(seen, adminToken) {
		t.Errorf("the token is in %s", seen)
	}
	openConsole(t, s.URL).find("Sign in")
	b.click("Sign out")
	b.find("Sign in")
	b.until("sessionStorage.length === 0")
}

func TestTokenIsCreatedShownOnceAndRevoked(t *testing.T) {
	s := serve(t, guarded)
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("Tokens")
	b.see("no tokens")
	b.fill("Name", "app")
	b.choose("Access", "write")
	b.fill("Key prefix", "app:")
	b.fill("Token expires after", "36h30m")
	b.fill("Its keys expire after", "30 minutes")
	b.click("Create token")
	app := storeAt(t, s.Server, b.value("New token")).client
	if who, err := app.WhoAmI(t.Context()); err != nil || who.Access != op.AccessWrite || who.Prefix != "app:" {
		t.Errorf("the new token is %+v, %v", who, err)
	}
	b.click("Done")
	b.see("app: write, history\n", "1 d 12 h", "Keys expire after 30 min")
	b.offersNone("New token")
	b.click("Revoke app", "Revoke token")
	b.see("no tokens")
	b.await("the token to stop working", func() bool {
		_, err := app.WhoAmI(t.Context())
		return errors.Is(err, op.ErrUnauthorized)
	})
}

func TestWhatATokenMayNotDoIsNotOffered(t *testing.T) {
	s := serve(t, guarded)
	s.put(op.Put{Key: "app:1", Value: `{"f":1}`}, op.Put{Key: "other"})
	s.index(op.IndexCreate{Name: "f", Prefix: "app:", Field: "f"})
	for _, access := range []op.Access{op.AccessRead, op.AccessWrite} {
		t.Run(string(access), func(t *testing.T) {
			b := newTab(t, s.URL)
			b.visit("/_/ui/#tokens")
			b.signIn(s.token(op.TokenCreate{Name: string(access), Access: access, Prefix: "app:"}))
			b.treeIs("app:1")
			b.click("app:1")
			b.find("Download")
			for _, write := range []string{"New key", "Edit", "Delete"} {
				if access == op.AccessWrite {
					b.find(write)
				} else {
					b.offersNone(write)
				}
			}
			b.click("Indexes")
			b.fill("Index", "f")
			b.click("Run query")
			b.matchesAre("app:1")
			b.offersNone("Tokens", "Trust", "Journals", "Create token", "Create index", "Drop f")
		})
	}
}

func TestTokenThatEndsMidwayCostsNoText(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("k")
	b := openConsole(t, s.URL)
	b.signIn(s.token(op.TokenCreate{Name: "old", Access: op.AccessWrite}))
	b.click("k", "Edit")
	b.fill("Value", "my draft")
	s.must(s.client.RevokeToken(t.Context(), "old"))
	b.click("Save")
	b.signIn(adminToken)
	b.find("Tokens")
	b.hides("not valid")
	b.save("Save")
	s.holds("k", "my draft")
}

func TestSecretIsOnScreenCanBeCopiedAndStaysUntilDone(t *testing.T) {
	s := serve(t)
	b := openConsole(t, s.URL)
	b.wear(phone)
	b.click("Tokens")
	b.fill("Name", "app")
	b.click("Create token")
	secret := b.value("New token")
	b.onScreen("dialog input")
	b.offersNone("Create token")
	b.press(kb.Escape + kb.Escape)
	b.click("Copy")
	b.see("Copied")
	b.click("Done")
	b.fill("Name", "")
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
	b.shows("Name", secret)
}

func TestTokenWhoseReplyWasLostIsListedAndCanBeRotated(t *testing.T) {
	onBothFrontsWithTable(t, "/_/token.create", func(s *store, in *standIn, b *tab) {
		in.play(in.loseReply)
		b.click("Tokens")
		b.fill("Name", "app")
		b.click("Create token")
		b.see("may or may not")
		rotate := func(grace string) *store {
			b.click("Rotate app")
			b.fill("The old secret works for", grace)
			b.click("Rotate token")
			defer b.click("Done")
			return storeAt(s.t, s.Server, b.value("New token"))
		}
		first, second := rotate("1 h"), rotate("1 hour")
		s.must(first.client.WhoAmI(s.t.Context()))
		s.must(rotate("0").client.WhoAmI(s.t.Context()))
		b.await("the old secret to stop working", func() bool {
			_, err := second.client.WhoAmI(s.t.Context())
			return errors.Is(err, op.ErrUnauthorized)
		})
	})
}

func TestRotatingOnesOwnTokenKeepsTheTabSignedIn(t *testing.T) {
	s := serve(t, guarded)
	b := openConsole(t, s.URL)
	b.signIn(s.token(op.TokenCreate{Name: "me", Access: op.AccessAdmin}))
	b.click("Tokens", "Rotate me")
	b.fill("The old secret works for", "0")
	b.click("Rotate token", "Done", "Ring")
	b.see("node-a")
}

func TestListShowsARunningGrace(t *testing.T) {
	s := serve(t)
	s.token(op.TokenCreate{Name: "app", Access: op.AccessRead})
	b := openConsole(t, s.URL)
	b.click("Tokens", "Rotate app")
	b.fill("The old secret works for", "50 h 30 min")
	b.click("Rotate token", "Done")
	b.see("Old secret ends in 2 d 2 h")
	b.click("Rotate app")
	b.fill("The old secret works for", "0")
	b.click("Rotate token", "Done")
	b.seeNo("Old secret")
}
