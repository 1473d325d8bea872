//go:build ui

package ui

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

func TestOnlyMemoryIsWarnedOf(t *testing.T) {
	for _, engine := range []string{"memory", "disk"} {
		b := openConsole(t, serve(t, "KV_STORE="+engine).URL)
		b.find("New key")
		if warned := strings.Contains(b.text(), "memory"); warned != (engine == "memory") {
			t.Errorf("on %s the page says:\n%s", engine, b.text())
		}
	}
}

func TestEmptyStatesSayWhatToDo(t *testing.T) {
	s := serve(t)
	b := openConsole(t, s.URL)
	b.until(`document.querySelector(".tree")?.innerText.includes("New key")`)
	s.putKeys("brief")
	b.click("Browse")
	b.treeIs("brief")
	s.must(s.client.Delete(t.Context(), op.Delete{Key: "brief"}))
	b.click("brief")
	b.see("no such key")
	b.fill("Prefix", "nowhere:")
	b.click("Browse")
	b.see("nowhere:")
}

func TestLoadingThenAnErrorThatCanBeRetried(t *testing.T) {
	s := serve(t)
	s.putKeys("k")
	list, release := s.standIn("/_/list"), make(chan struct{})
	list.play(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
	})
	b := openConsole(t, list.URL)
	b.see("Browse", "Loading")
	close(release)
	b.seeAlert()
	list.stepAside()
	b.click("Try again")
	b.treeIs("k")
}

func TestStoreThatHasStoppedCostsNoText(t *testing.T) {
	s := serve(t)
	b := openConsole(t, s.URL)
	b.draft("k", "my draft")
	s.Kill()
	b.click("Save")
	b.seeAlert()
	if text := b.value("Value"); text != "my draft" {
		t.Errorf("after the error the text is %q", text)
	}
}

func TestCountdownAsksTheStoreBeforeItSaysExpired(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k", TTL: op.TTL(time.Hour)})
	b := openConsole(t, s.URL)
	// The next reply sets the page's clock right again.
	skip := func(hours int) {
		eval[int](b, fmt.Sprintf("{ const real = Date.now; Date.now = () => real() + %d * 3600e3; 0 }", hours))
	}
	b.click("k")
	b.see("Time left")
	s.touch("k", 50*time.Hour+30*time.Minute)
	skip(2)
	b.see("2 d 2 h")
	s.must(s.client.Delete(t.Context(), op.Delete{Key: "k"}))
	skip(60)
	b.see("Time left\nexpired")
}

func TestOutsideItsPrefixATokenIsToldSo(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("app:1", "other:1")
	b := openConsole(t, s.URL)
	b.see("whoever runs this store")
	b.hides("make deploy")
	b.signIn(s.token(op.TokenCreate{Name: "app", Access: op.AccessWrite, Prefix: "app:"}))
	b.fill("Prefix", "other:")
	b.click("Browse")
	b.see("reaches only the keys that start with app:", "cannot look here")
	b.hides("No key starts")
	b.offersNone("Delete folder", "Count keys")
}
