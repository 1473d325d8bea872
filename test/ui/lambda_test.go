//go:build ui

package ui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

func TestConsoleThroughTheLambda(t *testing.T) {
	for name, gateway := range map[string]rig.Gateway{
		"REST stage":   {Shape: rig.RESTAPI, Stage: "Prod"},
		"HTTP stage":   {Shape: rig.HTTPAPI, Stage: "live"},
		"base path":    {Shape: rig.RESTAPI, Stage: "Prod", BasePath: "kv"},
		"Function URL": {Shape: rig.FunctionURL},
	} {
		t.Run(name, func(t *testing.T) {
			s := storeAt(t, gateway.Start(t, rig.StartLambda(t, guarded, "KV_STORE=memory")), adminToken)
			s.putKeys("k")
			b := newTab(t, s.URL)
			b.visit("/_/ui")
			b.signIn(adminToken)
			b.click("k")
			b.see("value of k", "memory")
			b.until("document.styleSheets[0].cssRules.length > 0")
			b.click("Edit")
			b.fill("Value", "größe")
			b.save("Save")
			s.holds("k", "größe")
		})
	}
}

// On a shared table a journal is starting until maintenance has run, and a large value lies in the bucket.
func TestMainPathsThroughTheLambdaOnATable(t *testing.T) {
	s := lambdaWithTable(t)
	s.putKeys("c:early:1", "c:early:2", "c:spare")
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("Journals")
	b.fill("Name", "config")
	b.fill("Key prefix", "c:")
	b.click("Create journal")
	b.see("starting")

	// Nothing is recorded yet, so a delete works but offers no Undo.
	b.click("Keys", "c:", "c:spare")
	b.see("value of c:spare", "The journal is starting")
	b.click("Delete", "Delete key")
	b.see("Deleted c:spare.")
	b.offersNone("Undo")
	b.click("Open c:early:", "Delete folder", "Delete keys")
	b.see("Deleted 2 keys.", "The journal is starting")
	b.offersNone("Undo")
	s.maintain()
	b.pollFor("No change is recorded")

	large := `{"city":"Osaka","notes":"` + strings.Repeat("n", 40_000) + `"}`
	b.draft("c:shop", large)
	b.save("Save")
	b.click("Edit")
	b.fill("Value", `{"city":"Lisbon"}`)
	s.put(op.Put{Key: "c:shop", Value: `{"city":"Nairobi"}`})
	b.click("Save")
	b.save("Save mine anyway")
	s.holds("c:shop", `{"city":"Lisbon"}`)
	theirs := do[op.HistoryPage](s, &op.History{Key: "c:shop"}).Changes[1].Revision
	b.click(fmt.Sprintf("Revision %d of c:shop", theirs))
	b.see(`-   "city": "Osaka",`)
	b.click(fmt.Sprint("Revert to before revision ", theirs), "Revert")
	b.see("Reverted 1 key.")
	s.holds("c:shop", large)

	b.click("Indexes")
	b.fill("Name", "city")
	b.fill("JSON field", "city")
	b.click("Create index")
	b.see("building")
	s.maintain()
	b.pollFor("ready")
	b.click("Query city")
	b.matchesAre("c:shop")

	b.click("Tokens")
	b.fill("Name", "reader")
	b.click("Create token")
	secret := b.value("New token")
	b.click("Done", "Sign out")
	b.signIn(secret)
	b.click("Ring")
	b.locate("c:shop")
	b.see("c:shop is on default")
}
