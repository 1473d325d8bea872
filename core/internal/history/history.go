package history

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A history's cursor holds the next revision to read. Its anchor is the head that the first page saw.
var historyCursor = cursorKind{name: "history", revisions: 1}

// History returns a page of a scope's changes, newest first. It goes on until
// the page has a change, the history has ended or its time is up.
func (s Service) History(ctx context.Context, scope journal.Scope, o *op.History) (*op.HistoryPage, error) {
	q := &request{store: s.Store, scope: scope}
	if err := q.locate(ctx, historyCursor, o.Cursor); err != nil {
		return nil, err
	}
	// One long attempt would hold up a change of the catalog, so there are several short ones.
	start := time.Now()
	for {
		changes, next, err := q.olderChanges(ctx, o)
		switch {
		case err != nil:
			return nil, err
		case next == nil:
			return &op.HistoryPage{Changes: changes}, nil
		case len(changes) > 0 || deadline.TimeIsUp(ctx, start):
			return &op.HistoryPage{Changes: changes, Cursor: historyCursor.encode(next)}, nil
		}
		q.cursor = next
	}
}

// olderChanges reads backward from the request's cursor. next is nil once it has come to the oldest change.
func (q *request) olderChanges(ctx context.Context, o *op.History) (changes []op.KeyChange, next *cursor, err error) {
	err = q.read(ctx, func(v *routed.View, r *journal.Reader) error {
		from := q.cursor
		if from == nil {
			from = cursorAtHead(r, r.Head.Revision)
		}
		newest := from.revisions[0]
		if err := r.Check(newest); err != nil {
			return err
		}
		p := newPage(journal.Span{After: r.Oldest(), UpTo: newest, Reverse: true}, o.Limit, o.Values)
		if err := p.fill(ctx, v, r, q.scope); err != nil {
			return err
		}
		if !q.scope.IsPrefix && len(p.changes) > 0 {
			oldest := p.changes[len(p.changes)-1].Revision
			err := r.Confirm(ctx, v, oldest-1)
			if errors.Is(err, op.ErrGone) {
				return routed.ErrRetry // trimming has overtaken the page, and may have left a gap in it
			}
			if err != nil {
				return err
			}
		}
		changes = p.changes
		if p.rest.IsEmpty() {
			return nil
		}
		if from.tag == 0 {
			from = cursorAtHead(r)
		}
		next = &cursor{journalID: r.ID, tag: from.tag, anchor: from.anchor, revisions: []int64{p.rest.UpTo}}
		return nil
	})
	return changes, next, err
}

// EntryAt returns a key's whole entry as it was just after a revision, or nil if it had none or that has expired.
func (s Service) EntryAt(ctx context.Context, key string, revision int64) (e *store.Entry, err error) {
	q := &request{store: s.Store, scope: journal.Scope{Key: key}}
	if err := q.locate(ctx, cursorKind{}, ""); err != nil {
		return nil, err
	}
	err = q.read(ctx, func(v *routed.View, r *journal.Reader) (err error) {
		e, err = r.EntryAt(ctx, v, key, revision)
		return err
	})
	return e, err
}
