package journals

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/site"
)

// An edited engine is a shared one whose scans show what a case makes of them.
type edited struct {
	store.Store
	edit func(space string, found []*store.Entry) []*store.Entry
}

func (e edited) Traits() store.Traits {
	traits := e.Store.Traits()
	traits.Shared = true
	return traits
}

func (e edited) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	found, err := e.Store.Scan(ctx, r)
	found.Entries = e.edit(r.Space, found.Entries)
	return found, err
}

func scanning(s *site.Site, edit func(space string, found []*store.Entry) []*store.Entry) *site.Site {
	return s.Via(s.NewManager(nil, core.WithStore(edited{s.Engine, edit})))
}

// No reader skips a change when a scan shows part of a commit.
// On DynamoDB a query can pass an item just before a transaction writes it, and then meet the transaction's other items.
func partOfACommit(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", "1")
	s.Do(txn(put("f:a", "2"), put("f:b", "2"), put("f:c", "2")))
	s.Fill("f:a", "3")
	for _, missed := range [][]string{{"f:a"}, {"f:b"}, {"f:c"}, {"f:a", "f:b", "f:c"}} {
		// The next two scans of the log miss those rows of revision 2, and every scan of the key rows does.
		lagging := func() *site.Site {
			scans := 0
			return scanning(s, func(space string, found []*store.Entry) []*store.Entry {
				if scans++; scans > 2 && space == keyspace.Journal(1, keyspace.JournalLog) {
					return found
				}
				return slices.DeleteFunc(found, func(e *store.Entry) bool {
					return strings.Contains(e.Meta, `"rev":2`) && slices.Contains(missed, e.Note)
				})
			})
		}
		are(s, "the changes", since(lagging(), "f:", 0), "1 put f:a", "2 put f:a", "2 put f:b", "2 put f:c", "3 put f:a")
		are(s, "the history", past(lagging(), op.History{Prefix: new("f:")}), "3 put f:a", "2 put f:c", "2 put f:b", "2 put f:a", "1 put f:a")
		are(s, "a key's changes", follow(lagging(), op.Changes{Key: "f:a", After: op.AtRevision(0)}), "1 put f:a", "2 put f:a", "3 put f:a")
		site.Same(s, "the value at 1", entry(lagging(), at("f:a", 1)).Value, "1")
		reverts(lagging(), op.Revert{Prefix: new("f:"), To: op.AtRevision(1), DryRun: true}, []string{"f:a", "f:b", "f:c"})
	}
}

// Trimming removes a few rows at once, in any order. Here it has come as far as the second of them during a read.
func trimmedDuringARead(s *site.Site) {
	start(s, "f:", op.TTL(time.Hour))
	s.Fill("f:a", "1", "f:a", "2")
	s.Advance(2 * time.Hour)
	s.Fill("f:a", "3")
	s.Advance(time.Hour / 2)
	rows, head := stored(s, 1), store.Shard{Space: keyspace.Journal(1, keyspace.JournalHead)}
	oldHead := s.Stored(head)[0]
	s.Settle()
	newHead := s.Stored(head)[0]
	putStored(s, store.Shard{Space: keyspace.Journal(1, keyspace.JournalLog)}, rows[1])
	putStored(s, store.Shard{Space: keyspace.Journal(1, keyspace.JournalKeys)}, rows[4])
	overtaken := func() *site.Site {
		putStored(s, head, oldHead)
		return scanning(s, func(_ string, found []*store.Entry) []*store.Entry {
			putStored(s, head, newHead)
			return found
		})
	}
	are(s, "the history", past(overtaken(), op.History{Key: "f:a"}), "3 put f:a")
	for _, behind := range []op.Op{
		&op.Changes{Key: "f:a", After: op.AtRevision(0)}, &op.Changes{Prefix: new("f:"), After: op.AtRevision(1)},
		at("f:a", 1), &op.Revert{Key: "f:a", To: op.AtRevision(1)},
	} {
		overtaken().Refuses(behind, op.ErrGone)
	}
	s.Holds("f:a", "3")
}
