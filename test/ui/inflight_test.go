//go:build ui

package ui

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/ringkv/ringkv/core/op"
)

func TestMoveDuringASlowSaveWaitsForItsOutcome(t *testing.T) {
	onBothFronts(t, saves, func(s *store, in *standIn, b *tab) {
		b.click("k", "Edit")
		b.fill("Value", "my draft")
		release := in.hold(unavailable)
		b.click("Save")
		b.isOff("Cancel")
		b.see("Saving…")
		b.click("other")
		b.see("Waiting for the store")
		release()
		b.see("store is failing")
		b.hides("Saving…")
		b.shows("Value", "my draft")

		release = in.hold(in.pass)
		b.click("Save", "New key")
		b.see("Waiting for the store")
		release()
		b.fill("Key", "next")
		s.holds("k", "my draft")
		b.save("Save")
		s.holds("next", "")
	})
}

func TestSaveWhoseReplyWasLostIsNoConflict(t *testing.T) {
	onBothFronts(t, saves, func(s *store, in *standIn, b *tab) {
		in.play(in.loseReply)
		b.draft("new", "first")
		b.click("Save")
		b.see("may or may not")
		version := s.holds("new", "first").Version
		in.stepAside()
		b.save("Save")
		b.see(version)

		in.play(in.loseReply)
		b.click("Edit")
		b.fill("Value", "second")
		b.click("Save")
		b.see("may or may not")
		in.stepAside()
		b.fill("Value", "third")
		b.save("Save")
		s.holds("new", "third")
	})
}

// Chromium sends a request again if a connection that it had used before drops.
func TestSaveThatTheBrowserRepeatsIsNoConflict(t *testing.T) {
	s := serve(t)
	in := s.standIn(saves)
	in.play(func(_ http.ResponseWriter, r *http.Request) {
		in.stepAside()
		in.pass(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	})
	b := openConsole(t, in.URL)
	b.draft("k", "mine")
	b.save("Save")
	s.holds("k", "mine")
}

func TestDeleteUnderWayCannotBeCancelledAndSurvivesALostReply(t *testing.T) {
	onBothFronts(t, "/_/delete", func(s *store, in *standIn, b *tab) {
		release := in.hold(in.loseReply)
		b.click("k", "Delete", "Delete key")
		b.isOff("Cancel")
		b.press(kb.Escape + kb.Escape)
		release()
		b.see("may or may not")
		b.click("Delete key")
		b.treeIs("other")
		s.lacks("k")
	})
}

func TestDropUnderWayCannotBeCancelled(t *testing.T) {
	s := serve(t)
	s.index(op.IndexCreate{Name: "i", Field: "f"})
	in := s.standIn("/_/index.drop")
	release := in.hold(unavailable)
	b := openConsole(t, in.URL)
	b.click("Indexes", "Drop i", "Drop index")
	b.isOff("Cancel")
	release()
	b.see("store is failing")
	b.click("Drop index")
	b.see("no indexes")
}

func TestSlowReadDoesNotReplaceALaterDraft(t *testing.T) {
	onBothFronts(t, "/_/get", func(_ *store, in *standIn, b *tab) {
		release := in.hold(in.pass)
		b.click("k")
		b.see("Loading")
		on[bool](b, "New key", "this.click(); return true")
		b.fill("Value", "my draft")
		release()
		b.until(`performance.getEntries().some((request) => request.name.endsWith("/_/get"))`)
		b.shows("Value", "my draft")
	})
}

func TestRequestThatHangsTimesOut(t *testing.T) {
	s := serve(t)
	in := s.standIn(saves)
	release := in.hold(unavailable)
	b := openConsole(t, in.URL)
	b.draft("k", "my draft")
	b.click("Save")
	b.isOff("Save")
	b.elapse(time.Minute)
	b.see("did not answer")
	release()
	b.save("Save")
	s.holds("k", "my draft")
}

func TestCancelAfterAFailedDeleteShowsWhatIsStored(t *testing.T) {
	onBothFronts(t, "/_/delete", func(s *store, in *standIn, b *tab) {
		b.click("k", "Delete")
		s.put(op.Put{Key: "k", Value: "newer"})
		b.click("Delete key")
		b.see("Not deleted")
		b.click("Cancel")
		b.seeNo("value of k")
		b.see("newer")

		in.play(in.loseReply)
		b.click("Delete", "Delete key")
		b.see("may or may not")
		b.click("Cancel")
		b.see("no such key")
		b.treeIs("other")
	})
}
