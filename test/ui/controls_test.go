//go:build ui

package ui

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A control is something to operate, under the name that Chromium gives a screen reader.
type control struct {
	name string
	node cdp.BackendNodeID
}

func spoken(v *accessibility.Value) (text string) {
	if v != nil {
		_ = json.Unmarshal(v.Value, &text) // roles and names are strings
	}
	return strings.TrimSpace(text)
}

// controls returns those that can be reached now: behind a modal dialog, none can.
func (b *tab) controls() (found []control) {
	b.t.Helper()
	roles := []string{"button", "link", "textbox", "searchbox", "checkbox", "combobox", "DisclosureTriangle"}
	for _, node := range call(b, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if !node.Ignored && slices.Contains(roles, spoken(node.Role)) {
			found = append(found, control{spoken(node.Name), node.BackendDOMNodeID})
		}
	}
	return found
}

// find waits for the control with the name. A file input's name goes on to tell of its file.
func (b *tab) find(name string) (node cdp.BackendNodeID) {
	b.t.Helper()
	b.await(fmt.Sprintf("a control named %q", name), func() bool {
		for _, c := range b.controls() {
			if c.name == name || strings.HasPrefix(c.name, name+": ") {
				node = c.node
				return true
			}
		}
		return false
	})
	return node
}

// offersNone fails the test if a control has one of the names.
func (b *tab) offersNone(names ...string) {
	b.t.Helper()
	for _, c := range b.controls() {
		if slices.Contains(names, c.name) {
			b.t.Errorf("the page offers %q", c.name)
		}
	}
}

// on runs the body of a JavaScript function with the named control as this.
func on[T any](b *tab, name, body string) (result T) {
	b.t.Helper()
	object := call(b, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: b.find(name)}).Object
	reply := call(b, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: object.ObjectID, FunctionDeclaration: "function() {" + body + "}", ReturnByValue: new(true),
	})
	if err := json.Unmarshal(reply.Result.Value, &result); err != nil {
		b.t.Fatalf("%s on %q: %v, %+v", body, name, err, reply.ExceptionDetails)
	}
	return result
}

// aim returns the centre of a control that is ready to be clicked. The page may move before the
// mouse gets there, so a click that lands elsewhere is swallowed, and `window.missed` tells of it.
const aim = `this.scrollIntoView({block: "center"});
	const box = this.getBoundingClientRect(), centre = [box.x + box.width / 2, box.y + box.height / 2];
	if (this.matches(":disabled") || !this.contains(document.elementFromPoint(...centre))) return [];
	window.missed = true;
	window.aimed?.abort();
	window.aimed = new AbortController();
	addEventListener("click", (event) => {
		window.missed = !this.contains(event.target);
		if (missed) event.preventDefault(), event.stopPropagation();
	}, {capture: true, once: true, signal: aimed.signal});
	return centre`

// click clicks each control in turn with the mouse, so a covered one is not clicked.
func (b *tab) click(names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.await(fmt.Sprintf("%q to be under the mouse", name), func() bool {
			b.seeNo("Loading") // what arrives may replace the control
			centre := on[[]float64](b, name, aim)
			if len(centre) == 0 {
				return false
			}
			run(b, chromedp.MouseClickXY(centre[0], centre[1]))
			// An error means that the click has led to a new document.
			missed, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("window.missed === true"))
			return err != nil || !missed
		})
	}
}

// fill replaces the text of a field.
func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.focus(name)
	if text == "" {
		b.press(kb.Backspace)
		return
	}
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// choose picks an option by typing the start of its text.
func (b *tab) choose(name, option string) {
	b.t.Helper()
	b.focus(name)
	b.press(option)
}

// focus waits until a control takes the focus, which it does not while its form is busy. It selects any text there.
func (b *tab) focus(name string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%q to take the focus", name), func() bool {
		return on[bool](b, name, "this.focus(); this.select?.(); return document.activeElement === this")
	})
}

func (b *tab) press(keys string) {
	b.t.Helper()
	run(b, chromedp.KeyEvent(keys))
}

func (b *tab) value(name string) string {
	b.t.Helper()
	return on[string](b, name, "return this.value")
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.fill("Token", token)
	b.click("Sign in")
}

// shows fails the test unless the field has the text.
func (b *tab) shows(name, want string) {
	b.t.Helper()
	if got := b.value(name); got != want {
		b.t.Errorf("%s has %q, want %q", name, got, want)
	}
}

func (b *tab) hasFocus(name string) {
	b.t.Helper()
	b.await("the focus on "+name, func() bool { return on[bool](b, name, "return document.activeElement === this") })
}

func (b *tab) isOff(name string) {
	b.t.Helper()
	b.await(name+" to be off", func() bool { return on[bool](b, name, `return this.matches(":disabled")`) })
}
