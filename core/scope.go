package core

import (
	"context"
	"encoding/binary"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A journalRequest is the keys that a request reads from a journal, and where its cursor left off.
type journalRequest struct {
	kind string
	// evenStarting lets it use a journal that is not ready.
	evenStarting bool

	scope journal.Scope
	// id is the journal's.
	id int
	// resumeAt is the revisions that the cursor held, or nil if there was none.
	resumeAt []int64
}

// locate fills in q: it clamps the key or prefix to the caller's, finds the journal that covers
// it, and decodes the cursor. revisions is how many of them this kind of cursor holds.
func (m *Manager) locate(ctx context.Context, q *journalRequest, caller Caller, key string, prefix *string, cursor string, revisions int) error {
	if q.scope.Key = key; prefix != nil {
		q.scope = journal.Scope{Key: *prefix, IsPrefix: true}
		if r := caller.principal.Narrow(routed.Under(store.Range{}, *prefix)); r.Holds(r.Start) {
			q.scope.Key = r.Start
		}
	}
	if err := caller.principal.Reach(q.scope.Key); err != nil {
		return err
	}
	if cursor != "" {
		text, ok := reply.CursorKey(q.kind, false, cursor)
		numbers := make([]int64, 1+revisions)
		if n, _ := binary.Decode([]byte(text), binary.BigEndian, numbers); !ok || n == 0 || n != len(text) {
			return reply.BadCursor()
		}
		q.id, q.resumeAt = int(numbers[0]), numbers[1:]
	}
	l, err := m.layoutWhere(ctx, func(l *catalog.Layout) error { _, err := q.journalIn(l); return err })
	if err == nil {
		j, _ := q.journalIn(l)
		q.id = j.ID
	}
	return err
}

// cursor holds no key, so it tells nothing of other callers' keys.
func (q *journalRequest) cursor(revisions ...int64) string {
	text, _ := binary.Append(nil, binary.BigEndian, append([]int64{int64(q.id)}, revisions...))
	return reply.CursorAt(q.kind, false, string(text))
}

func (q *journalRequest) journalIn(l *catalog.Layout) (*catalog.Journal, error) {
	j := l.FindJournal(func(j *catalog.Journal) bool { return j.Covers(q.scope.Key) })
	switch {
	case q.id != 0 && l.FindJournal(withID(q.id)) == nil:
		return nil, op.Errorf(op.ErrGone, "the journal has been dropped")
	case j == nil:
		return nil, op.Errorf(op.ErrNotFound,
			`no one journal covers that; an admin can create one with journal.create, as in {"name":"flags","prefix":"flags:"}`)
	case q.id != 0 && q.id != j.ID:
		return nil, reply.BadCursor()
	case !j.IsReady() && !q.evenStarting:
		return nil, op.Errorf(op.ErrJournalNotReady, "the journal is starting, and is ready once every container writes it; that takes a minute or two")
	}
	return j, nil
}

func (q *journalRequest) open(ctx context.Context, v *routed.View) (*journal.Reader, error) {
	j, err := q.journalIn(v.Layout)
	if err != nil {
		return nil, err
	}
	return journal.Open(ctx, v, j)
}

// readJournal is an attempt that gets the journal's reader.
func (m *Manager) readJournal(ctx context.Context, q *journalRequest, try func(*routed.View, *journal.Reader) error) error {
	return m.store.View(ctx, func(v *routed.View) error {
		r, err := q.open(ctx, v)
		if err != nil {
			return err
		}
		return try(v, r)
	})
}
