//go:build ui

package ui

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"

	"github.com/ringkv/ringkv/core/op"
)

func TestDeleteOfAKeyOrAFolderIsUndoneInOneStep(t *testing.T) {
	onBothFrontsWithTable(t, "/_/purge", func(s *store, in *standIn, b *tab) {
		s.putKeys(numbered("c:%02d", 65)...)
		s.journal("c:")
		b.click("Keys", "c:", "c:07", "Delete", "Delete key")
		b.see("Deleted c:07.")
		s.lacks("c:07")
		b.click("Undo")
		b.see("Reverted 1 key.", "value of c:07")

		b.click("Open c:", "Delete folder", "Delete keys")
		b.see("Deleted 65 keys.")
		s.has("c:", 0)
		b.click("Undo")
		b.see("Reverted 65 keys.")
		s.has("c:", 65)

		in.play(in.loseReply)
		b.click("Delete folder", "Delete keys")
		b.see("may or may not")
		in.stepAside()
		b.click("Delete keys")
		b.see("whose reply was lost")
		b.click("Undo")
		b.see("Reverted 65 keys.")
		s.holds("c:64", "value of c:64")
	})
}

func TestUndoAsksBeforeItTakesAColleaguesKey(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.putKeys("c:1", "c:2")
	b := openConsole(t, s.URL)
	b.click("Open c:", "Delete folder", "Delete keys")
	b.see("Deleted 2 keys.")
	s.putKeys("c:theirs")
	b.click("Undo")
	b.see("1 key will be deleted:\nc:theirs: created since", "2 keys will come back")
	b.click("Only bring back deleted keys")
	b.see("Reverted 2 keys.")
	b.treeIs("c:1", "c:2", "c:theirs")
}

func TestLargeDeleteIsOneRowAndRevertsWhole(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys(append(numbered("c:a:%04d", 1000), numbered("c:b:%04d", 1000)...)...)
	s.journal("c:")
	colleague := storeAt(t, s.Server, s.token(op.TokenCreate{Name: "colleague", Access: op.AccessWrite}))
	do[op.Purged](s, &op.Purge{Prefix: "c:a:"})
	colleague.putKeys("c:between")
	do[op.Purged](s, &op.Purge{Prefix: "c:b:"})
	b := newTab(t, s.URL)
	b.visit("/_/ui/#keys?prefix=c:")
	b.signIn(adminToken)
	b.see("2,000 keys deleted by (admin)", "c:between created by colleague")
	b.until(`document.querySelectorAll(".changes > li").length === 2`)
	b.click("Revert to before revision 1")
	b.see("2,000 keys will come back", "… and 1,800 more")
	b.click("Revert")
	b.see("Reverted 2,001 keys.")
	s.has("c:", 2000)
}

func TestFolderIsRevertedToATime(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.put(op.Put{Key: "c:k", Value: "good"})
	// The box takes whole seconds.
	point := time.Now().Truncate(time.Second).Add(time.Second)
	s.Await(t, "the next second", func() bool { return time.Since(point) > 10*time.Millisecond })
	s.put(op.Put{Key: "c:k", Value: "bad"})
	b := newTab(t, s.URL)
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	b.visit("/_/ui/#keys?prefix=c:")
	revertTo := func(at time.Time) {
		b.click("Revert to a time")
		local := at.In(time.FixedZone("Tokyo", 9*3600)).Format("2006-01-02T15:04:05")
		eval[string](b, fmt.Sprintf(`document.querySelector("dialog[open] input").value = %q`, local))
		b.click("Preview")
	}
	revertTo(point.Add(-time.Hour))
	b.see("does not go back that far")
	b.click("Cancel")
	revertTo(point)
	b.click("Revert")
	b.see("Reverted 1 key.")
	s.holds("c:k", "good")
}

func TestListStaysStillWhileItIsRead(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	for _, key := range numbered("c:%02d", 30) {
		s.put(op.Put{Key: key})
	}
	b := openConsole(t, s.URL)
	b.click("Open c:", "Older changes")
	b.see("c:00 created")
	const place = `document.querySelector(".changes > li:last-child").getBoundingClientRect().top`
	before := eval[float64](b, place)
	s.putKeys(numbered("c:new%03d", 300)...)
	b.pollFor("Show new")
	if after := eval[float64](b, place); after != before {
		t.Errorf("the last row moved from %v to %v", before, after)
	}
	b.see("c:00 created")
	b.click("Show new")
	b.seeNo("c:00 created")
	b.see("c:new")
}

func TestPreviewMarksEachKeyAndNamesThoseThatCannotComeBack(t *testing.T) {
	s := serve(t)
	s.putKeys("c:changed", "c:deleted", "c:erased")
	s.put(op.Put{Key: "c:brief", TTL: op.TTL(time.Hour)})
	s.journal("c:")
	s.put(op.Put{Key: "c:changed", Value: "bad"}, op.Put{Key: "c:new"}, op.Put{Key: "c:erased"})
	do[op.Result](s, &op.Delete{Key: "c:deleted"})
	do[op.Result](s, &op.Delete{Key: "c:brief"})
	do[op.Erased](s, &op.JournalErase{Key: "c:erased"})

	// To the page, the brief key's hour is over. The store would then pass over it, as this reply does.
	in := s.standIn("/_/")
	b := newTab(t, in.URL)
	b.visit("/_/ui/#keys?prefix=c:")
	b.see("c:new created")
	in.play(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		in.ahead(2*time.Hour)(reply, r)
		maps.Copy(w.Header(), reply.Header())
		body := reply.Body.String()
		if r.URL.Path == "/_/revert" {
			body = strings.Replace(body, `"c:brief",`, "", 1)
		}
		fmt.Fprint(w, body)
	})
	b.click("Revert to before revision 1")
	b.see("1 key will be deleted:\nc:new: created since", "1 key will be changed back:\nc:changed", "1 key will come back:\nc:deleted",
		"2 keys cannot come back:\nc:brief: its old value has expired\nc:erased: its old value was erased")

	// Each key that appears behind the preview is shown before it is deleted.
	for _, key := range []string{"c:newer", "c:newest"} {
		s.putKeys(key)
		b.click("Revert")
		b.see(key + ": created since")
		s.holds(key, "value of "+key)
	}
}

func TestFolderAboveAJournalPointsToIt(t *testing.T) {
	s := serve(t, guarded)
	s.journal("app:config:")
	s.putKeys("app:config:k")
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("Open app:")
	b.see("only for these parts")
	b.offersNone("Create a journal")
	eval[int](b, `document.querySelector(".folders a").click(), 0`)
	b.see("app:config:k created")

	reader := newTab(t, s.URL)
	reader.visit("/_/ui/#keys?prefix=app:")
	reader.signIn(s.token(op.TokenCreate{Name: "reader", Access: op.AccessRead}))
	reader.see("A folder inside it may have a history")
	reader.hides("no history is kept")
}
