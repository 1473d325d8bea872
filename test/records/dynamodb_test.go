package records

import (
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

func TestPatches(t *testing.T) { Patches.Run(t, engines.Emulated) }

// A refusal's "current" is the stored entry, and never one that the caller may not read. A repeat under
// the same idempotency key gets the first refusal's.
func TestRefusals(t *testing.T) { Refusals.Run(t, engines.Emulated) }

// Folders are the same in both directions and at any page size, and show nothing past a token's prefix.
func TestFolders(t *testing.T) { Folders.Run(t, engines.Emulated) }

// A count equals a listing's totals, across cursors and within a token's prefix.
func TestCounts(t *testing.T) { Counts.Run(t, engines.Emulated) }

func TestFoldersCostTheSameAtAnySize(t *testing.T) {
	s := site.OnOwnEmulator(t)
	for prefix, size := range map[string]int{"small:": 40, "large:": 400} {
		folders := fillFolders(s, prefix, size)
		s.Proxy.Reset()
		lists(s, op.List{Prefix: prefix, Delimiter: "/", Limit: 10}, nil, folders)
		queries, items := 0, 0
		for _, call := range s.Proxy.Calls() {
			if call.Op == "Query" {
				queries, items = queries+1, items+call.ItemsRead()
			}
		}
		if most := (len(folders) + 1) * len(site.Nodes()); queries > most || items > 5*most || items < len(folders) {
			t.Errorf("%d folders of %d keys took %d queries, which read %d items", len(folders), size, queries, items)
		}
	}
}

// A cached page or 404 hides no write of its own container, and widens no token's reach.
func TestReadsWithAnAge(t *testing.T) { ReadsWithAnAge.Run(t, engines.Emulated) }
