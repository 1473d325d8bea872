//go:build ui

package ui

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// journal declares a journal and waits until it is ready.
func (s *store) journal(prefix string) {
	s.t.Helper()
	do[op.Journal](s, &op.JournalCreate{Name: "config", Prefix: prefix})
	s.maintain()
}

func TestJournalIsCreatedListedAndDropped(t *testing.T) {
	s := serve(t)
	s.putKeys("c:k")
	b := openConsole(t, s.URL)
	b.click("c:", "c:k", "Create a journal")
	b.see("no journals")
	b.fill("Name", "config")
	b.fill("Key prefix", "c:")
	b.fill("Forget changes after", "5 min")
	b.click("Create journal")
	b.see("Forget changes after must be an hour or more")
	b.fill("Forget changes after", "1 week")
	b.click("Create journal")
	b.pollFor("ready")
	b.see("config\tc:\t7d")
	b.click("c:")
	b.see("No change is recorded")
	b.click("Journals", "Drop config", "Drop journal")
	b.see("no journals")
}

func TestKeyShowsWhoChangedWhatAndIsReverted(t *testing.T) {
	s := serve(t, guarded)
	s.journal("c:")
	const first = `{"limit":12345678901234567890,"on":true}`
	s.put(op.Put{Key: "c:k", Value: first, Type: "application/json"})
	storeAt(t, s.Server, s.token(op.TokenCreate{Name: "deployer", Access: op.AccessWrite})).
		put(op.Put{Key: "c:k", Value: `{"limit":12345678901234567891,"on":true}`, TTL: op.TTL(time.Hour)})
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("c:", "c:k", "Revision 2 of c:k")
	b.see("Last changed by\ndeployer", "created by (admin)", `-   "limit": 12345678901234567890,`, `+   "limit": 12345678901234567891,`, "Type\tapplication/json\tnone")

	b.click("Revert to before revision 2")
	b.see("- Now, + Reverted")
	s.put(op.Put{Key: "c:k", Value: "a surprise"})
	b.click("Revert")
	b.see("changed since the preview", "- a surprise")
	s.holds("c:k", "a surprise")
	b.click("Revert")
	b.see("Last changed by\n(admin)", "revision 4")
	s.holds("c:k", first)

	do[op.Result](s, &op.Delete{Key: "c:k"})
	b.click("c:k")
	b.see("no such key", "deleted by (admin)")
	b.click("Revert to before revision 5", "Revert")
	b.find("Download")
	s.holds("c:k", first)
}

func TestHistoryPagesFetchesLargeValuesAndTellsOfErasedOnes(t *testing.T) {
	s, lines := serve(t, guarded), strings.Repeat("the same line\n", 3000)
	s.journal("")
	for i := range 22 {
		s.put(op.Put{Key: "k", Value: fmt.Sprint(lines, "edition ", i)})
	}
	b := openConsole(t, s.URL)
	b.signIn(s.token(op.TokenCreate{Name: "reader", Access: op.AccessRead}))
	b.click("k", "Older changes")
	b.hasFocus("Revision 2 of k")
	b.click("Revision 2 of k")
	b.see("- edition 0", "+ edition 1")
	b.offersNone("Revert to before revision 2", "Older changes")
	do[op.Erased](s, &op.JournalErase{Key: "k"})
	b.click("k", "Revision 21 of k")
	b.see("were erased")
}

func TestPrefixFollowsItsChangesThroughAFailure(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.putKeys("c:a:1")
	in := s.standIn("/_/changes")
	b := newTab(t, in.URL)
	b.visit("/_/ui/#keys?prefix=c:a:")
	b.click("Revision 1 of c:a:1")
	b.see("+ value of c:a:1")
	in.play(unavailable)
	b.pollFor("store is failing")
	s.put(op.Put{Key: "c:a:2"}, op.Put{Key: "c:b:1"}, op.Put{Key: "c:a:3"})
	in.stepAside()
	b.pollFor("Show new")
	b.see("+ value of c:a:1")
	b.hasFocus("Revision 1 of c:a:1")
	b.click("Show new")
	b.until(`[...document.querySelectorAll(".changes summary code")].map((key) => key.textContent).join() === "c:a:3,c:a:2,c:a:1"`)
}

func TestPrefixIsRevertedAfterAPreview(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.index(op.IndexCreate{Name: "port", Field: "port", Unique: true})
	s.put(op.Put{Key: "c:a", Value: "good"}, op.Put{Key: "c:port", Value: `{"port":1}`},
		op.Put{Key: "c:a", Value: "bad"}, op.Put{Key: "c:new\xff"}, op.Put{Key: "c:port", Value: `{"port":2}`}, op.Put{Key: "taker", Value: `{"port":1}`})
	b := openConsole(t, s.URL)
	b.click("Open c:", "Revert to before revision 3")
	b.see("Revert every key starting with c: to before revision 3?")
	b.see("will be deleted:\nc:new\\xff", "will be changed back:\nc:a\nc:port")
	s.holds("c:a", "bad")
	b.click("Revert")
	b.see("Reverted 2 keys", "c:port: would clash in a unique index")
	b.treeIs("c:a", "c:port")
	s.holds("c:a", "good")
}

// unlessDryRun lets a revert's preview through, and gives the revert itself this answer.
func (in *standIn) unlessDryRun(answer http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(`"dry_run":true`)) {
			in.pass(w, r)
		} else {
			answer(w, r)
		}
	}
}

func TestRevertThroughSlowFailedAndLostReplies(t *testing.T) {
	onBothFrontsWithTable(t, "/_/revert", func(s *store, in *standIn, b *tab) {
		s.journal("k")
		s.put(op.Put{Key: "k", Value: "bad"})
		in.play(in.loseReply)
		b.click("k", "Revert to before revision 1")
		b.see("The gateway answered 504")
		b.hides("may or may not") // a preview changes nothing
		b.isOff("Revert")
		in.stepAside()
		b.click("Try again")
		b.see("+ value of k")

		release := in.hold(unavailable)
		b.click("Revert")
		b.isOff("Cancel")
		release()
		b.see("store is failing")
		s.holds("k", "bad")

		in.play(in.unlessDryRun(in.loseReply))
		b.click("Revert")
		b.see("may or may not")
		version := s.holds("k", "value of k").Version
		b.click("Revert")
		b.see("nothing to revert")
		b.isOff("Revert")
		b.click("Cancel")
		b.see(version)
	})
}

func TestRevertTellsOfAKeyWhoseOutcomeIsUnknown(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.put(op.Put{Key: "c:a"}, op.Put{Key: "c:b"})
	in := s.standIn("/_/revert")
	in.play(in.unlessDryRun(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":{"reverted":["c:a"],"refused":[{"key":"c:b","code":"outcome_unknown"}],"revision":0}}`)
	}))
	b := openConsole(t, in.URL)
	b.click("Open c:", "Revert to before revision 1", "Revert")
	b.see("Reverted 1 key.", "c:b: may or may not be reverted")
}

func TestPrefixTellsThatItsJournalWasDropped(t *testing.T) {
	s := serve(t)
	s.journal("c:")
	s.putKeys("c:old")
	b := openConsole(t, s.URL)
	b.click("Open c:")
	b.see("c:old created")
	do[op.Journal](s, &op.JournalDrop{Name: "config"})
	b.pollFor("No journal covers this")
	b.hides("c:old created")
}

// Only on a shared table does a journal take a step to start.
func TestJournalStartsThroughTheLambda(t *testing.T) {
	s := lambdaWithTable(t)
	s.putKeys("c:k")
	in := s.standIn("/_/journal.create")
	in.play(in.loseReply)
	b := openConsole(t, in.URL)
	b.signIn(adminToken)
	b.click("Journals")
	b.fill("Name", "config")
	b.fill("Key prefix", "c:")
	b.click("Create journal")
	b.see("may or may not", "starting")
	b.click("c:")
	b.see("The journal is starting")
	s.maintain()
	b.pollFor("No change is recorded")
	s.put(op.Put{Key: "c:k", Value: "new"})
	b.pollFor("c:k changed by (admin)")
}
