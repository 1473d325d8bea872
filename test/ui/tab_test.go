//go:build ui

package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience bounds each wait for the page.
const patience = 30 * time.Second

// timers lets a test fire the page's timers early.
const timers = `{
	const pending = new Map(), set = setTimeout, clear = clearTimeout;
	window.clearTimeout = (id) => { pending.delete(id); clear(id); };
	window.setTimeout = (action, delay = 0) => {
		const fire = () => { clearTimeout(id); action(); }, id = set(fire, delay);
		pending.set(id, { delay, fire });
		return id;
	};
	window.elapse = (time) => [...pending.values()].filter(({ delay }) => delay <= time).map(({ fire }) => fire()).length;
}`

// A tab fails its test on an uncaught exception, a breach of the content security policy,
// a request outside its base URL and its bucket, or a token that goes to a signed URL.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
	// bucket is what the signed URLs of S3 start with. Set it before the first visit.
	bucket string

	mu        sync.Mutex
	requested []string
	faults    []string
	// prompts counts the times that the browser has asked whether to leave the page.
	prompts int
}

// newTab opens an empty tab for the front at base.
func newTab(t *testing.T, base string) *tab {
	t.Helper()
	b := &tab{t: t, base: base}
	ctx, closeTab := chromedp.NewContext(chromium, chromedp.WithListener(b.note))
	b.ctx = ctx
	t.Cleanup(func() {
		for _, fault := range b.takeFaults() {
			t.Errorf("the browser reports: %s", fault)
		}
		closeTab()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: timers})
	b.wear(light)
	return b
}

// openConsole opens the console of the front at base.
func openConsole(t *testing.T, base string) *tab {
	t.Helper()
	b := newTab(t, base)
	b.visit("/_/ui/")
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *page.EventJavascriptDialogOpening:
		b.prompts++
	case *log.EventEntryAdded:
		// The network's entries are refusals such as a 401, which the console must handle.
		if e.Entry.Level == log.EntryLevelError && e.Entry.Source != log.EntrySourceNetwork {
			b.faults = append(b.faults, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		toBucket := b.bucket != "" && strings.HasPrefix(e.Request.URL, b.bucket)
		isSigned := toBucket || strings.HasPrefix(e.Request.URL, b.base+signed)
		if isSigned && e.Request.Headers["Authorization"] != nil {
			b.faults = append(b.faults, "a token for a signed URL")
		}
		if path, ok := strings.CutPrefix(e.Request.URL, b.base+"/"); ok {
			b.requested = append(b.requested, "/"+path)
		} else if !toBucket && strings.HasPrefix(e.Request.URL, "http") && !strings.HasSuffix(e.Request.URL, "/favicon.ico") {
			b.faults = append(b.faults, "a request to "+e.Request.URL)
		}
	}
}

// takeFaults returns the faults so far, which then do not fail the test.
func (b *tab) takeFaults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults := b.faults
	b.faults = nil
	return faults
}

// requests returns what the tab has asked for under its base URL.
func (b *tab) requests() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requested)
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	return run(b, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}

func eval[T any](b *tab, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

func (b *tab) visit(path string) {
	b.t.Helper()
	run(b, chromedp.Navigate(b.base+path))
}

// text returns what a person can read on the page.
func (b *tab) text() string {
	b.t.Helper()
	return eval[string](b, "document.documentElement.innerText ?? document.documentElement.textContent")
}

func (b *tab) await(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s; the page says:\n%.1500s", what, b.text())
		}
	}
}

// see waits until the page shows each text.
func (b *tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(fmt.Sprintf("the text %q", text), func() bool { return strings.Contains(b.text(), text) })
	}
}

// seeNo waits until the page does not show the text.
func (b *tab) seeNo(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(b.text(), text) })
}

// until waits until a JavaScript expression is truthy.
func (b *tab) until(expression string) {
	b.t.Helper()
	b.await(expression, func() bool { return eval[bool](b, "Boolean("+expression+")") })
}

// seeAlert waits until the page announces an error.
func (b *tab) seeAlert() {
	b.t.Helper()
	b.until(`document.querySelector("[role=alert]")?.innerText`)
}

// elapse fires the page's timers of up to this length.
func (b *tab) elapse(d time.Duration) {
	b.t.Helper()
	eval[int](b, fmt.Sprintf("elapse(%d)", d.Milliseconds()))
}

// pollFor hurries the page's polls until it shows the text.
func (b *tab) pollFor(text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("a poll to bring %q", text), func() bool {
		b.elapse(10 * time.Second)
		return strings.Contains(b.text(), text)
	})
}

// hides fails the test if the page shows one of the texts now.
func (b *tab) hides(texts ...string) {
	b.t.Helper()
	shown := b.text()
	for _, text := range texts {
		if strings.Contains(shown, text) {
			b.t.Errorf("the page shows %q:\n%.1500s", text, shown)
		}
	}
}

// onScreen waits until the element that a selector finds begins within the window.
func (b *tab) onScreen(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(({top = -1} = {}) => top >= 0 && top < innerHeight - 20)(document.querySelector(%q)?.getBoundingClientRect())", selector))
}
