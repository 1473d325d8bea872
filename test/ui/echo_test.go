//go:build ui

package ui

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ringkv/ringkv/core/op"
)

// stopClock makes all that follows happen at once for the page, however slow the machine is.
func (b *tab) stopClock() {
	b.t.Helper()
	eval[int](b, "{ const stopped = performance.now(); performance.now = () => stopped; 0 }")
}

func (b *tab) restartClock() {
	b.t.Helper()
	eval[bool](b, "delete performance.now")
}

// clickTwice clicks a control, and once more when the answer to the question that this raises
// has come under the pointer. The browser counts that second click as clicks.
func (b *tab) clickTwice(name, answer string, clicks int) {
	b.t.Helper()
	eval[int](b, `addEventListener("mousedown", (event) => { window.spot = [event.clientX, event.clientY] }, {capture: true}), 0`)
	b.click(name)
	spot := eval[[]float64](b, "spot")
	b.await(answer+" to be on", func() bool { return on[bool](b, answer, `return !this.matches(":disabled")`) })
	b.seeNo("ing…")
	if !on[bool](b, answer, fmt.Sprintf(`Object.assign(this.style, {position: "fixed", left: "%fpx", top: "%fpx", zIndex: 1});
		window.wasAnswered = false;
		this.addEventListener("click", () => { wasAnswered = true });
		return document.elementFromPoint(...spot) === this`, spot[0]-10, spot[1]-10)) {
		b.t.Fatalf("%s is not under the pointer", answer)
	}
	run(b, chromedp.MouseClickXY(spot[0], spot[1], chromedp.ClickCount(clicks)))
	if eval[bool](b, "wasAnswered") {
		b.t.Fatalf("a double click on %s has answered with %s", name, answer)
	}
	on[bool](b, answer, `this.style.position = ""; return true`)
}

func TestNoQuestionIsAnsweredByTheClickThatRaisedIt(t *testing.T) {
	for name, doubleClick := range map[string]func(b *tab, name, answer string){
		"a slow double click": func(b *tab, name, answer string) {
			// For the page, a second passes whenever it looks.
			eval[int](b, "{ let time = 0; performance.now = () => time += 1000; 0 }")
			b.clickTwice(name, answer, 2)
		},
		"two taps that the browser does not count": func(b *tab, name, answer string) {
			b.stopClock()
			b.clickTwice(name, answer, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t)
			s.journal("")
			s.put(op.Put{Key: "k", Value: "{}", Type: "application/json"})
			b := openConsole(t, s.URL)
			b.wear(look{"short", "light", 1280, 593})
			ask := func(name, answer string) {
				t.Helper()
				eval[int](b, `dispatchEvent(new KeyboardEvent("keydown", {key: "Shift"})), 0`) // ends the last gesture
				doubleClick(b, name, answer)
				b.restartClock()
			}

			b.click("k", "Edit")
			b.fill("Value", "{")
			ask("Save", "Save it as it is")
			b.fill("Value", "[]")
			s.put(op.Put{Key: "k", Value: "theirs"})
			ask("Save", "Save mine anyway")
			ask("Cancel", "Discard")
			b.click("Discard")

			ask("Revert to before revision 2", "Revert")
			s.put(op.Put{Key: "k", Value: "their second"})
			ask("Revert", "Revert")
			b.click("Cancel")
			b.see("their second")

			ask("Delete", "Delete key")
			s.put(op.Put{Key: "k", Value: "their third"})
			ask("Delete key", "Delete anyway")
			s.holds("k", "their third")
			ask("Delete anyway", "Undo")
			s.lacks("k")
		})
	}
}

func TestNoQuestionIsAnsweredByTheKeyThatRaisedIt(t *testing.T) {
	s := serve(t)
	s.token(op.TokenCreate{Name: "app", Access: op.AccessRead})
	b := openConsole(t, s.URL)
	b.click("Tokens")
	b.stopClock()
	b.tabTo("Rotate app", kb.Enter)
	b.hasFocus("The old secret works for")
	eval[int](b, `addEventListener("submit", () => { window.wasAnswered = true }), 0`)
	enter := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Text: "\r"}
	call(b, input.DispatchKeyEvent, enter)
	b.restartClock()
	enter.AutoRepeat = new(true)
	call(b, input.DispatchKeyEvent, enter)
	if eval[bool](b, `"wasAnswered" in window`) {
		t.Fatal("a second Enter has rotated the token")
	}
	b.fill("The old secret works for", "")
	b.press("0" + kb.Enter)
	b.find("Done")
}
