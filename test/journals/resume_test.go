package journals

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// purged returns a site in memory where more keys have been deleted than one call of a revert
// restores, and the revert that brings them back. The first keys are the last that it comes to.
func purged(t *testing.T) (*site.Site, op.Revert) {
	s := site.New(t, engines.Memory(t))
	start(s, "f:", 0)
	members := puts("f:", 1300, "")
	s.DoAll(members)
	to := op.AtRevision(listed(s, "f:").Revision)
	for i, member := range members {
		members[i] = &op.Delete{Key: member.Target()}
	}
	s.DoAll(members)
	return s, op.Revert{Prefix: new("f:"), To: to}
}

func TestARevertUndoesNoDeleteBetweenItsCalls(t *testing.T) {
	s, o := purged(t)
	o.Cursor = s.Do(&o).(*op.Reverted).Cursor
	s.Fill("f:00000", "meanwhile")
	s.Do(&op.Delete{Key: "f:00000"})
	s.Do(&op.Put{Key: "f:00001", TTL: op.TTL(time.Second)})
	s.Advance(time.Second)
	site.Same(s, "the keys refused", revertAll(s, o).Refused, []op.Refused{
		{Key: "f:00001", Code: op.ErrConditionFailed}, {Key: "f:00000", Code: op.ErrConditionFailed},
	})
	site.Same(s, "the keys restored", len(contents(s, "f:")), 1298)
}

func TestARevertsCursorDoesNotOutliveWhatItRestored(t *testing.T) {
	s, o := purged(t)
	restore := backUp(s)
	o.Cursor = s.Do(&o).(*op.Reverted).Cursor
	restore()
	s.Refuses(&o, op.ErrGone)
	s.DoAll(puts("f:", 1300, "again"))
	s.Refuses(&o, op.ErrGone)
}

func TestAPageOfHistoryGoesOnUntilItHasSomething(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := site.New(t, engines.Memory(t))
		start(s, "f:", 0)
		s.Fill("f:quiet", "")
		s.DoAll(puts("f:busy", 4000, ""))
		firstPage := func(perScan time.Duration) *op.HistoryPage {
			slow := scanning(s, func(space string, found []*store.Entry) []*store.Entry {
				if strings.HasPrefix(space, "journal-") {
					time.Sleep(perScan)
				}
				return found
			})
			return slow.Do(&op.History{Prefix: new("f:quiet")}).(*op.HistoryPage)
		}
		are(s, "the first page", firstPage(600*time.Millisecond).Changes, "1 put f:quiet")

		late := firstPage(4 * time.Second)
		are(s, "a page whose time is up", late.Changes)
		are(s, "the rest", past(s, op.History{Prefix: new("f:quiet"), Cursor: late.Cursor}), "1 put f:quiet")
	})
}

func TestAnEraseStartsAgainAfterARestore(t *testing.T) {
	s := site.New(t, engines.Memory(t))
	start(s, "f:", 0)
	restore := backUp(s)
	leak := func() {
		for range 20 {
			s.Fill("f:a", "leaked")
		}
	}
	leak()
	cursor := s.DoLate(&op.JournalErase{Key: "f:a"}).(*op.Erased).Cursor
	if cursor == "" {
		t.Fatal("an erase that was out of time left no cursor")
	}
	restore()
	leak()
	s.Do(&op.JournalErase{Key: "f:a", Cursor: cursor})
	for _, c := range past(s, op.History{Key: "f:a"}) {
		if !c.Erased {
			t.Errorf("revision %d is not erased", c.Revision)
		}
	}
}
