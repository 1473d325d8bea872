//go:build ui

package ui

import (
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

func TestValueAsJSONTextAndHex(t *testing.T) {
	const value = `{"n":12345678901234567890,"s":"a, {b}","e":[]}`
	s := serve(t)
	s.put(op.Put{Key: "doc", Value: value})
	b := openConsole(t, s.URL)
	b.click("doc")
	b.see("{\n  \"n\": 12345678901234567890,\n  \"s\": \"a, {b}\",\n  \"e\": []\n}")
	b.click("Text")
	b.see(value)
	b.click("Hex")
	b.see("7b 22 6e 22 3a 31")
	b.offersNone("Image")
}

func TestValueAsImage(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "picture", Value: gradient(t)})
	b := openConsole(t, s.URL)
	b.click("picture")
	b.until(`document.querySelector("img")?.naturalWidth === 160`)
	b.offersNone("Text", "JSON")
}

func TestEntryTellsItsNodeSizeVersionAndTimeLeft(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "k", Value: "größe", TTL: op.TTL(50*time.Hour + 30*time.Minute)})
	b := openConsole(t, s.URL)
	b.click("k")
	b.see(s.ring(op.Ring{Key: "k"}).Owner, "\n7 B", s.holds("k", "größe").Version, "2 d 2 h")
}

func TestImageThatCannotBeDrawnIsExplained(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "picture", Value: "no picture at all", Type: "image/png"})
	b := openConsole(t, s.URL)
	b.click("picture")
	b.see("cannot draw the value as image/png")
}

func TestDownloadHasTheKeysNameAndTheStoredBytes(t *testing.T) {
	s, value := serve(t), gradient(t)
	b := openConsole(t, s.URL)
	for key, name := range map[string]string{
		"img/a.png":                "a.png",
		"my  file.txt":             "my  file.txt",
		"2026-12-31T02:50:00.json": "2026-12-31T02_50_00.json",
	} {
		s.put(op.Put{Key: key, Value: value})
		b.fill("Prefix", key)
		b.click("Browse")
		b.see(s.holds(key, value).Version)
		b.downloads("Download", name, value)
	}
}
