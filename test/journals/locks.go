package journals

import (
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// A revert of a prefix leaves Terraform's locks alone.
func terraformLocks(s *site.Site) {
	start(s, "tf:", 0)
	s.Fill("tf:done.lock", `{"ID":"first"}`, "tf:busy.lock", `{"ID":"first"}`, "tf:state", "1")
	s.Fill("tf:yarn.lock", "# yarn", "tf:lower.lock", `{"id":"a"}`, "tf:number.lock", `{"ID":1}`, "tf:other", `{"ID":"a"}`)
	to := op.AtRevision(listed(s, "tf:").Revision)
	for _, key := range []string{"tf:done.lock", "tf:yarn.lock", "tf:lower.lock", "tf:number.lock", "tf:other"} {
		s.Do(&op.Delete{Key: key})
	}
	s.Fill("tf:busy.lock", `{"ID":"second"}`, "tf:new.lock", `{"ID":"third"}`, "tf:state", "2")

	noLocks := []string{"tf:lower.lock", "tf:number.lock", "tf:other", "tf:state", "tf:yarn.lock"}
	reverts(s, op.Revert{Prefix: new("tf:"), To: to, DryRun: true}, noLocks)
	reverts(s, op.Revert{Prefix: new("tf:"), To: to}, noLocks)
	s.Refuses(&op.Get{Key: "tf:done.lock"}, op.ErrNotFound)
	s.Holds("tf:busy.lock", `{"ID":"second"}`)
	s.Holds("tf:new.lock", `{"ID":"third"}`)

	// Whoever names the lock itself means it.
	reverts(s, op.Revert{Key: "tf:done.lock"}, []string{"tf:done.lock"})
}
