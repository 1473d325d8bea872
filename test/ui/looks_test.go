//go:build ui

package ui

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/ringkv/ringkv/core/op"
)

// The manual's picture is history-light.png, from: make test-ui ARGS='-run EveryView -shots=DIR'
var shots = flag.String("shots", "", "a folder for a screenshot of every view in every look")

type look struct {
	name, scheme  string
	width, height int64
}

var (
	light = look{"light", "light", 1200, 720}
	dark  = look{"dark", "dark", 1200, 720}
	phone = look{"phone", "light", 360, 740}
	night = look{"night", "dark", 360, 740}
)

func (b *tab) wear(l look) {
	b.t.Helper()
	run(b, chromedp.EmulateViewport(l.width, l.height))
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}},
	})
}

// inspect checks that the view fits the look's width, has its colours and names all its controls.
func (b *tab) inspect(view string, l look) {
	b.t.Helper()
	b.seeNo("Loading")
	if over := eval[int](b, "scrollTo(0, 0), document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		b.t.Errorf("%s is %d pixels too wide", view, over)
	}
	for _, c := range b.controls() {
		if c.name == "" {
			b.t.Errorf("%s has a control without a name", view)
		}
	}
	shot := run(b, chromedp.FullScreenshot(100))
	picture, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		b.t.Fatal(err)
	}
	if shade := brightness(picture); (shade < 100) != (l.scheme == "dark") {
		b.t.Errorf("%s has a brightness of %d in 255", view, shade)
	}
	if *shots == "" {
		return
	}
	if err := os.MkdirAll(*shots, 0o755); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(*shots, view+"-"+l.name+".png"), shot, 0o644); err != nil {
		b.t.Fatal(err)
	}
}

func brightness(picture image.Image) int {
	sum, n := 0, 0
	for y := 0; y < picture.Bounds().Dy(); y += 10 {
		for x := 0; x < picture.Bounds().Dx(); x += 10 {
			sum += int(color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y)
			n++
		}
	}
	return sum / n
}

// gradient returns a PNG that is 160 pixels wide.
func gradient(t *testing.T) string {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 160, 120))
	for i := range 160 * 120 {
		picture.Set(i%160, i/160, color.RGBA{R: uint8(40 + i%160), G: uint8(90 + i/160), B: 220, A: 255})
	}
	var encoded strings.Builder
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

// stockShop fills the store as a small shop would.
func (s *store) stockShop() {
	s.t.Helper()
	s.journal("config:")
	s.put(op.Put{Key: "config:checkout", Value: `{"currency":"EUR","free_shipping_from":50,"gift_wrap":false}`, Type: "application/json"})
	storeAt(s.t, s.Server, s.token(op.TokenCreate{Name: "deploy", Access: op.AccessWrite, Prefix: "config:"})).put(
		op.Put{Key: "config:search", Value: `{"fuzzy":true}`, Type: "application/json"},
		op.Put{Key: "config:checkout", Value: `{"currency":"EUR","free_shipping_from":35,"gift_wrap":false}`, Type: "application/json"})
	s.putMany(6, func(i int) op.Put {
		return op.Put{Key: fmt.Sprint("users:", 1001+i), Type: "application/json", Value: fmt.Sprintf(
			`{"email":"user%d@example.com","plan":%q,"credits":%d,"roles":["buyer","reviewer"],"address":{"city":%q,"verified":true}}`,
			1001+i, []string{"team", "free"}[i%2], 120+35*i, []string{"Lisbon", "Osaka", "Nairobi"}[i%3])}
	})
	s.put(
		op.Put{Key: "assets/banner.png", Value: gradient(s.t), Type: "image/png"},
		op.Put{Key: "motd", Value: "Orders placed before noon ship today.", Type: "text/plain", TTL: op.TTL(6 * time.Hour)},
		op.Put{Key: "orders/2026/1042", Value: `{"total":59.90}`},
		op.Put{Key: "sessions:9f2c41d7", Value: "1001", TTL: op.TTL(30 * time.Minute)},
		op.Put{Key: "visits", Value: "48213"},
	)
	s.index(op.IndexCreate{Name: "email", Prefix: "users:", Field: "email", Unique: true, IgnoreCase: true})
	s.index(op.IndexCreate{Name: "city", Prefix: "users:", Field: "address.city", Clustered: true})
	s.token(op.TokenCreate{Name: "storefront", Access: op.AccessWrite, Prefix: "sessions:", DefaultTTL: op.TTL(30 * time.Minute)})
	s.token(op.TokenCreate{Name: "reports", Access: op.AccessRead, TTL: op.TTL(30 * 24 * time.Hour)})
}

// index declares an index and waits until it is ready.
func (s *store) index(o op.IndexCreate) {
	s.t.Helper()
	s.Await(s.t, "the index", func() bool {
		index, err := s.client.CreateIndex(s.t.Context(), o)
		s.must(nil, err)
		return index.State == op.IndexReady
	})
}

func TestEveryViewInEveryLook(t *testing.T) {
	for _, l := range []look{light, dark, phone, night} {
		t.Run(l.name, func(t *testing.T) {
			s := serve(t, guarded, "KV_STORE=disk")
			s.stockShop()
			ring := s.standIn("/_/ring")
			b := openConsole(t, ring.URL)
			b.wear(l)
			view := func(name, text string) {
				t.Helper()
				b.see(text)
				b.inspect(name, l)
			}
			view("sign-in", "Sign in")
			b.signIn(adminToken)
			b.click("assets/", "assets/banner.png")
			view("image", "image/png")
			b.click("Hex")
			view("hex", "89 50 4e 47")
			b.click("assets/", "users:", "users:1001")
			view("keys", "Lisbon")
			b.click("Delete")
			view("delete", "Delete key")
			b.click("Cancel", "config:", "config:checkout", "Revision 3 of config:checkout")
			view("history", "+ After")
			b.click("Revert to before revision 3")
			view("revert", "+ Reverted")
			b.click("Cancel", "Open config:", "Count keys")
			view("folder", "2 keys")
			b.click("Revert to before revision 2")
			view("revert-folder", "will be changed back")
			b.click("Cancel", "Delete folder")
			view("delete-folder", "starting with")
			b.click("Delete keys")
			view("deleted", "2 keys deleted by")
			s.put(op.Put{Key: "config:theme", Value: "dark"})
			b.click("Undo")
			view("undo", "will come back")
			b.click("Cancel", "Revert to a time")
			view("revert-time", "time zone")
			b.click("Cancel", "Journals")
			view("journals", "30d")
			b.click("Keys", "motd", "Edit")
			b.fill("Value", "Orders placed before two ship today.")
			view("editor", "Save")
			s.put(op.Put{Key: "motd", Value: "Closed for stocktaking."})
			b.click("Save")
			view("conflict", "stocktaking")
			b.click("Indexes")
			view("discard", "Discard what")
			b.click("Discard", "Query city")
			view("indexes", "Osaka")
			s.index(op.IndexCreate{Name: "credits", Prefix: "users:", Fields: op.FieldList{"plan", "credits"}})
			s.index(op.IndexCreate{Name: "phone", Prefix: "users:", Field: "phone"})
			do[op.Index](s, &op.IndexCreate{Name: "plan", Prefix: "users:", Field: "plan", Unique: true})
			b.pollFor("failed")
			b.click("Query credits")
			b.choose("Field", "credits")
			b.choose("Match", "from")
			b.fill("plan equals", "team")
			b.fill("Field value", "200")
			b.click("Run query")
			view("indexes-wide", "1 result")
			b.click("Tokens")
			b.fill("Name", "build-cache")
			b.click("Create token")
			view("secret", "Copy it now")
			b.click("Done", "Rotate reports")
			view("rotate", "new secret")
			b.click("Rotate token", "Done")
			view("tokens", "Old secret")
			b.click("Ring")
			b.locate("users:1001")
			view("ring", "users:1001")
			ring.play(s.changing("backfill", 48200, 12050))
			b.click("Locate")
			view("change", "backfill")

			b = openConsole(t, serve(t).URL)
			b.wear(l)
			view("empty", "no keys")
		})
	}
}

func TestLongestNamesFitAPhone(t *testing.T) {
	s, key, name := serve(t, guarded), strings.Repeat("k", op.MaxKey), strings.Repeat("n", op.MaxName)
	s.put(op.Put{Key: key, Value: `{"f":"` + name + `"}`, Type: "text/" + name})
	s.index(op.IndexCreate{Name: name, Prefix: key, Field: "f"})
	b := openConsole(t, s.URL)
	b.wear(phone)
	b.signIn(s.token(op.TokenCreate{Name: name, Access: op.AccessAdmin}))
	b.click(key)
	b.find("Download")
	b.inspect("long-key", phone)
	b.click("Indexes", "Query "+name)
	b.matchesAre(key)
	b.inspect("long-index", phone)
	b.click("Tokens")
	b.find("Revoke " + name)
	b.inspect("long-token", phone)
	b.click("Ring")
	b.locate(key)
	b.see(key)
	b.inspect("long-ring", phone)
}
