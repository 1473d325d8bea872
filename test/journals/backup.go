package journals

import (
	"fmt"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// backUp copies the first journal, and returns a function that puts the copy back a second later.
func backUp(s *site.Site) (restore func()) {
	saved := map[store.Shard][]*store.Entry{}
	for _, part := range []string{keyspace.JournalHead, keyspace.JournalLog, keyspace.JournalKeys} {
		shard := store.Shard{Space: keyspace.Journal(1, part)}
		saved[shard] = s.Stored(shard)
	}
	return func() {
		for shard, entries := range saved {
			for _, e := range s.Stored(shard) {
				commit(s, store.Write{Address: store.Address{Shard: shard, Key: e.Key}, Action: store.Delete})
			}
			for _, e := range entries {
				putStored(s, shard, e)
			}
		}
		s.Advance(time.Second)
	}
}

// putStored writes an entry straight to the engine.
func putStored(s *site.Site, shard store.Shard, e *store.Entry) {
	commit(s, store.Write{Address: store.Address{Shard: shard, Key: e.Key}, Action: store.Put, Entry: e})
}

func commit(s *site.Site, w store.Write) {
	now := func() int64 { return s.Now().UnixMilli() }
	s.Must(s.Engine.Commit(s.Context(), store.Commit{Now: now, Writes: []store.Write{w}}))
}

// A cursor gets "gone" in a restored store.
func restoredFromABackup(s *site.Site) {
	start(s, "f:", 0)
	s.Fill("f:a", "kept")
	earlier := &op.Changes{Prefix: new("f:"), Cursor: page(s, op.Changes{Prefix: new("f:")}).Cursor}
	restore := backUp(s)
	s.Fill("f:a", "lost", "f:a", "lost too")
	cursor := page(s, op.Changes{Prefix: new("f:")}).Cursor
	later := []op.Op{
		&op.Changes{Prefix: new("f:"), Cursor: cursor},
		&op.Changes{Key: "f:a", Cursor: cursor},
		&op.History{Key: "f:a", Cursor: s.Do(&op.History{Key: "f:a", Limit: 2}).(*op.HistoryPage).Cursor},
	}
	restarted := s.Via(s.NewManager(nil))
	for _, o := range later {
		restarted.Do(o)
	}

	restore()
	// The journal is first behind the cursors, then level with them, and then ahead.
	for writes := range 4 {
		for _, o := range later {
			mentions(s, s.Refuses(o, op.ErrGone), "restored")
		}
		site.Same(s, "the changes after a cursor that is older than the backup", len(follow(s, *earlier)), writes)
		s.Fill("f:a", fmt.Sprint(writes))
	}
}

// A cursor gets "gone" in a rebuilt store.
// The journals are created again in either order, and the cursor is at the beginning or after a change.
func rebuiltFromDefinitions(s *site.Site) {
	start(s, "f:", 0)
	start(s, "g:", 0)
	cursors := []string{page(s, op.Changes{Key: "f:a"}).Cursor}
	s.Fill("f:a", "")
	cursors = append(cursors, page(s, op.Changes{Key: "f:a"}).Cursor)
	for _, prefixes := range [][]string{{"f:", "g:"}, {"g:", "f:"}} {
		rebuilt := site.New(s.T, engines.Memory(s.T))
		rebuilt.SetClock(s.Now().Add(time.Hour))
		for _, prefix := range prefixes {
			start(rebuilt, prefix, 0)
		}
		rebuilt.Fill("f:a", "", "g:a", "")
		for _, cursor := range cursors {
			rebuilt.Refuses(&op.Changes{Key: "f:a", Cursor: cursor}, op.ErrGone)
		}
	}
}
