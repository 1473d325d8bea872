//go:build ui

package ui

import (
	"net/http"
	"strings"
	"testing"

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
