//go:build ui

package ui

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/dom"

	"github.com/ringkv/ringkv/core/op"
)

// save presses a button that saves, and waits until the entry is shown.
func (b *tab) save(button string) {
	b.t.Helper()
	b.click(button)
	b.find("Download")
}

func (b *tab) draft(key, value string) {
	b.t.Helper()
	b.click("New key")
	b.fill("Key", key)
	b.fill("Value", value)
}

func (b *tab) upload(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
	call(b, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, BackendNodeID: b.find("Or upload a file")})
}

func TestCreate(t *testing.T) {
	const key, value = "_/../ü %2F?#", "line one\nzwölf 🙂"
	s := serve(t)
	b := openConsole(t, s.URL)
	b.draft(key, value)
	b.fill("Type", "text/markdown")
	b.fill("Time to live", "soon")
	b.click("Save")
	b.seeAlert()
	b.fill("Time to live", "1h")
	b.save("Save")
	b.treeIs("_/", "_/../", key)
	if e := s.holds(key, value); e.Type != "text/markdown" || e.Expires.Sub(e.Modified).Round(time.Minute) != time.Hour {
		t.Errorf("stored %+v", e)
	}
}

func TestCreateLeavesAnExistingKeyAlone(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k", Value: "first"})
	b := openConsole(t, s.URL)
	b.draft("k", "second")
	b.click("Save")
	b.seeAlert()
	s.holds("k", "first")
}

func TestEditChangesTheValueAlone(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k\xff", Value: "a\r\nb", Type: "text/csv", TTL: op.TTL(time.Hour), Meta: json.RawMessage(`{"id":12345678901234567890}`)})
	before := s.holds("k\xff", "a\r\nb")
	b := openConsole(t, s.URL)
	b.click(`k\xff`, "Edit")
	b.fill("Value", b.value("Value")+"\nc")
	b.save("Save")
	after := s.holds("k\xff", "a\r\nb\r\nc")
	if after.Type != before.Type || !after.Expires.Equal(before.Expires) || string(after.Meta) != string(before.Meta) {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestUploadUpToTheLimitOfMemory(t *testing.T) {
	s, value := serve(t), strings.Repeat("\x00\xff\r\x80", op.MaxValue/4)
	b := openConsole(t, s.URL)
	b.draft("file", "")
	b.upload("over.pdf", value+"!")
	b.click("Save")
	b.see("that the memory store has")
	b.upload("fits.pdf", value)
	b.save("Save")
	if e := s.holds("file", value); e.Type != "application/pdf" {
		t.Errorf("the type is %q", e.Type)
	}
}

func TestDeleteAsksFirstAndSparesANewerValue(t *testing.T) {
	s := serve(t)
	s.putKeys("k", "other")
	b := openConsole(t, s.URL)
	b.click("k", "Delete", "Cancel", "Delete")
	s.holds("k", "value of k")
	s.put(op.Put{Key: "k", Value: "newer"})
	b.click("Delete key")
	b.seeAlert()
	s.holds("k", "newer")
	b.click("Cancel", "k", "Delete", "Delete key")
	b.treeIs("other")
	s.lacks("k")
}

func TestConflictKeepsTheUsersText(t *testing.T) {
	s := serve(t)
	s.putKeys("k")
	b := openConsole(t, s.URL)
	b.click("k", "Edit")
	b.fill("Value", "my draft")
	// Overwriting is conditional too, on the version that the conflict showed.
	for _, round := range []struct{ theirs, button string }{{"their first", "Save"}, {"their second", "Save mine anyway"}} {
		s.put(op.Put{Key: "k", Value: round.theirs})
		b.click(round.button)
		b.see(round.theirs)
		s.holds("k", round.theirs)
		if text := b.value("Value"); text != "my draft" {
			t.Fatalf("after a conflict the text is %q", text)
		}
	}
	s.must(s.client.Delete(t.Context(), op.Delete{Key: "k"}))
	b.click("Save")
	b.see("deleted")
	b.save("Save mine anyway")
	s.holds("k", "my draft")
}
