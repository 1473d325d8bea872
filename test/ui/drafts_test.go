//go:build ui

package ui

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"

	"github.com/ringkv/ringkv/core/op"
)

func TestEveryWayOutOfADraftAsks(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("k", "other")
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("other", "k", "Edit", "Cancel", "Edit") // nothing was typed, so nothing is asked
	b.fill("Value", "my draft")
	for _, way := range []string{"other", "New key", "Ring", "Keys", "Browse", "Cancel", "Sign out"} {
		b.click(way, "Keep editing")
		b.shows("Value", "my draft")
	}
	eval[int](b, "history.back(), 0")
	b.click("Keep editing")
	b.addressIs("#keys?key=k")

	eval[int](b, "setTimeout(() => location.reload())")
	b.await("the browser's question", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.prompts == 1
	})
	call(b, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: false})
	b.shows("Value", "my draft")

	b.click("Ring", "Discard", "Keys", "other")
	b.see("value of other")
	s.holds("k", "value of k")
}

// A dialog's close event comes a frame after the dialog has gone, and a click can come sooner.
func TestAClickRightAfterAnAnswerCounts(t *testing.T) {
	s := serve(t)
	s.putKeys("k")
	b := openConsole(t, s.URL)
	answerThenFollow := func(answer, address string) {
		on[bool](b, answer, `this.click();
			(async () => {
				for (let turn = 0; turn < 100; turn++) await null; // the page's promises run, but no event does
				document.querySelector("a[href='`+address+`']").click();
			})();
			return true`)
	}
	b.click("k", "Edit")
	b.fill("Value", "my draft")
	b.click("Ring")
	answerThenFollow("Keep editing", "#ring")
	answerThenFollow("Discard", "#indexes")
	b.addressIs("#indexes")
}

func TestOtherViewsKeepWhatWasTyped(t *testing.T) {
	b := openConsole(t, serve(t).URL)
	b.click("Indexes")
	b.fill("JSON field", "half.typed")
	b.click("Ring", "Indexes")
	b.shows("JSON field", "half.typed")
}

func TestConflictShowsEveryDifferenceAndKeepsWhatItSays(t *testing.T) {
	onBothFronts(t, saves, func(s *store, _ *standIn, b *tab) {
		clash := func(button string) (mine, theirs, after *op.Result) {
			s.put(op.Put{Key: "k", Value: "old", Type: "text/mine", Meta: json.RawMessage(`{"by":"me"}`), TTL: op.TTL(time.Hour)})
			mine = s.holds("k", "old")
			b.click("Browse", "k", "Edit")
			b.fill("Value", "my draft")
			long := strings.Repeat("a line of theirs\n", 400) + "their last line\n" + strings.Repeat("x", 24_000)
			s.put(op.Put{Key: "k", Value: long, Type: "text/theirs"})
			theirs = s.holds("k", long)
			b.click("Save")
			b.see("Type\ttext/theirs\ttext/mine", "Meta\tnone\t{\"by\":\"me\"}", "Expires\tnever\t", "- their last line", "(cut: 4,000 more", "+ my draft")
			b.save(button)
			return mine, theirs, s.holds("k", "my draft")
		}
		same := func(got, want *op.Result) {
			s.t.Helper()
			if got.Type != want.Type || string(got.Meta) != string(want.Meta) || !got.Expires.Equal(want.Expires) {
				s.t.Errorf("got the type %q, meta %s and expiry %v, want %q, %s and %v", got.Type, got.Meta, got.Expires, want.Type, want.Meta, want.Expires)
			}
		}
		mine, _, after := clash("Save mine anyway")
		same(after, mine)
		_, theirs, after := clash("Save my value only")
		same(after, theirs)
	})
}

func TestKeyThatExpiredDuringAnEditNeedsANewTimeToLive(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k", Value: "old", TTL: op.TTL(time.Hour)})
	in := s.standIn("/_/get")
	b := openConsole(t, in.URL)
	b.click("k", "Edit")
	b.fill("Value", "my draft")
	// To the page this is an expiry: the key is gone, and the store's clock has passed its time.
	s.must(s.client.Delete(t.Context(), op.Delete{Key: "k"}))
	in.play(in.ahead(2 * time.Hour))
	b.click("Save")
	b.see("this key expired at", "new time to live")
	b.hides("deleted")
	b.click("Save mine anyway")
	b.fill("Time to live", "5 min")
	s.lacks("k")
	b.save("Save mine anyway")
	if e := s.holds("k", "my draft"); e.Expires.Sub(e.Modified).Round(time.Second) != 5*time.Minute {
		t.Errorf("written at %v, it expires at %v", e.Modified, e.Expires)
	}
}

func TestTimeLeftFollowsTheStoresClock(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k", TTL: op.TTL(50*time.Hour + 30*time.Minute)})
	b := openConsole(t, s.URL)
	eval[int](b, "{ const real = Date.now; Date.now = () => real() + 9 * 86400e3; 0 }")
	b.click("k")
	b.see("2 d 2 h")
}

func TestTimeToLiveAsPeopleWriteIt(t *testing.T) {
	s := serve(t)
	s.putKeys("k")
	b := openConsole(t, s.URL)
	b.click("k")
	for text, want := range map[string]time.Duration{"1 hour": time.Hour, "1 h": time.Hour, "2 d 3 h": 51 * time.Hour, "900": 15 * time.Minute, "1 Hour": time.Hour, "60 Min": time.Hour} {
		b.click("Edit")
		b.fill("Time to live", text)
		b.save("Save")
		if e := s.holds("k", "value of k"); e.Expires.Sub(e.Modified).Round(time.Second) != want {
			t.Errorf("%q gave %v", text, e.Expires.Sub(e.Modified))
		}
	}
	b.click("Edit")
	for _, bad := range [][2]string{{"1 month", "be a duration"}, {"0", "be seconds"}, {"-5 s", "be a duration"}, {"1M", "be a duration"}} {
		b.fill("Time to live", bad[0])
		b.click("Save")
		b.see("Time to live must " + bad[1])
		b.hides(`"ttl"`, "KV-Fields")
	}
}

func TestDeleteAnywaySparesAVersionWrittenAfterTheWarning(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "n", Value: "1"})
	b := openConsole(t, s.URL)
	b.click("n", "Delete")
	s.put(op.Put{Key: "n", Value: "2"})
	b.click("Delete key")
	b.see("has changed", "+ 2")
	s.put(op.Put{Key: "n", Value: "3"})
	b.click("Delete anyway")
	b.see("+ 3")
	s.holds("n", "3")
	b.click("Delete anyway")
	b.see("no keys")
	s.lacks("n")
}

func TestMetaShowsAndStaysByteForByte(t *testing.T) {
	onBothFronts(t, saves, func(s *store, _ *standIn, b *tab) {
		meta := `{"z":"` + strings.Repeat("汉", 200) + `","1":12345678901234567890,"meta":{"s":"}\"\u00e9<"},"f":1.50}`
		s.put(op.Put{Key: "k", Value: `{"meta":{"a":1}}`, Meta: json.RawMessage(meta)})
		b.click("k")
		b.see(meta)
		b.click("Edit")
		b.fill("Value", "new")
		b.save("Save")
		if got := string(s.holds("k", "new").Meta); got != meta {
			s.t.Errorf("the meta became %s", got)
		}
	})
}

func TestTypeAndValueAgree(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "doc", Value: "{}", Type: "application/json"}, op.Put{Key: "picture", Value: gradient(t), Type: "image/png"})
	b := openConsole(t, s.URL)
	b.click("doc", "Edit")
	b.fill("Value", `{"a":}`)
	b.click("Save")
	b.see("not valid JSON")
	s.holds("doc", "{}")
	b.save("Save it as it is")
	s.holds("doc", `{"a":}`)

	b.click("picture", "Edit")
	b.upload("notes.unheard-of", "words")
	if hint := on[string](b, "Type", "return this.placeholder"); hint != "application/octet-stream" {
		t.Errorf("an empty type is hinted as %q", hint)
	}
	b.save("Save")
	if e := s.holds("picture", "words"); e.Type != "" {
		t.Errorf("the type is %q", e.Type)
	}
}

func TestValueOnlyStillHoldsAfterALostOrRefusedSave(t *testing.T) {
	onBothFronts(t, saves, func(s *store, in *standIn, b *tab) {
		for _, failure := range []http.HandlerFunc{in.loseReply, unavailable} {
			s.put(op.Put{Key: "k", Value: "old", Type: "text/mine", Meta: json.RawMessage(`{"by":"me"}`)})
			b.click("Browse", "k", "Edit")
			b.fill("Value", "my draft")
			s.put(op.Put{Key: "k", Value: "theirs", Type: "text/theirs", Meta: json.RawMessage(`{"by":"them"}`), TTL: op.TTL(time.Hour)})
			theirs := s.holds("k", "theirs")
			b.click("Save")
			b.see("Not saved")
			in.play(failure)
			b.click("Save my value only")
			b.seeNo("Not saved")
			in.stepAside()
			b.fill("Value", "my second draft")
			b.save("Save")
			if got := s.holds("k", "my second draft"); got.Type != theirs.Type || string(got.Meta) != string(theirs.Meta) || !got.Expires.Equal(theirs.Expires) {
				s.t.Errorf("%+v became %+v", theirs, got)
			}
		}
	})
}

func TestSaveMineAnywayDoesNotUndoATouchUnseen(t *testing.T) {
	s := serve(t)
	b := openConsole(t, s.URL)
	clashThenTouch := func(theirTTL time.Duration) (touched time.Time) {
		s.put(op.Put{Key: "k", Value: "old"})
		b.click("Browse", "k", "Edit")
		b.fill("Value", "my draft")
		s.put(op.Put{Key: "k", Value: "theirs", TTL: op.TTL(theirTTL)})
		b.click("Save")
		b.see("- theirs")
		touched = s.touch("k", 400*24*time.Hour)
		b.click("Save mine anyway")
		return touched
	}

	// The conflict showed no difference of expiry, so the touch stays.
	touched := clashThenTouch(0)
	b.find("Download")
	if got := s.holds("k", "my draft").Expires; !got.Equal(touched) {
		t.Errorf("it expires at %v, want %v", got, touched)
	}

	// The person agreed to replace another expiry, so they are asked again.
	touched = clashThenTouch(time.Hour)
	b.see(eval[string](b, fmt.Sprintf("new Date(%d).toLocaleString()", touched.UnixMilli())))
	s.holds("k", "theirs")
	b.save("Save mine anyway")
	if got := s.holds("k", "my draft").Expires; !got.IsZero() {
		t.Errorf("it expires at %v", got)
	}
}

func TestTypedJSONIsStoredAsJSON(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "untyped", Value: "{}"})
	b := openConsole(t, s.URL)
	for value, want := range map[string]string{`{"a":1}`: "application/json", "[1]": "application/json", "42": "", "{words": ""} {
		b.draft(value, value)
		b.save("Save")
		if got := s.holds(value, value).Type; got != want {
			t.Errorf("%s has the type %q, want %q", value, got, want)
		}
	}
	b.click("untyped", "Edit")
	b.fill("Value", "[]")
	b.save("Save")
	if got := s.holds("untyped", "[]").Type; got != "" {
		t.Errorf("an edit gave it the type %q", got)
	}
}
