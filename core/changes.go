package core

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// WithWaiting has the manager call begin each time that a Changes with Wait starts
// to wait, and then resume when it stops. The wait also ends with the context that
// begin returns, and the reply is then the empty one. So a program can end the waits
// when it shuts down, or allow none at all.
func WithWaiting(begin func(context.Context) (waiting context.Context, resume func())) Option {
	return func(m *Manager) { m.beginWait = begin }
}

func (r *Request) changes(ctx context.Context, o *op.Changes) (*op.ChangesPage, error) {
	m, caller := r.manager, r.caller
	q, until := &journalRequest{kind: o.Kind()}, time.Now().Add(o.Wait)
	reading, cancel := m.store.Bounded(ctx)
	defer cancel()
	if err := m.locate(reading, q, caller, o.Key, o.Prefix, o.Cursor, 1); err != nil {
		return nil, err
	}
	page, err := m.changesNow(reading, q, o)
	for err == nil && len(page.Changes) == 0 && !page.More && r.waitForChange(ctx, q, page.Revision, until) {
		if err = m.authority.Confirm(ctx, caller.principal); err == nil {
			q.resumeAt = []int64{page.Revision}
			page, err = m.changesNow(ctx, q, o)
		}
	}
	return page, err
}

func (m *Manager) changesNow(ctx context.Context, q *journalRequest, o *op.Changes) (*op.ChangesPage, error) {
	ctx, cancel := m.store.Bounded(ctx)
	defer cancel()
	page := &op.ChangesPage{}
	return page, m.readJournal(ctx, q, func(v *routed.View, r *journal.Reader) (err error) {
		span := journal.Span{After: r.Head.Revision, UpTo: r.Head.Revision}
		switch {
		case q.resumeAt != nil && q.resumeAt[0] > r.Head.Revision:
			err = op.Errorf(op.ErrGone, "the cursor is ahead of the journal, so the store has been restored from a backup")
		case q.resumeAt != nil:
			span.After, err = q.resumeAt[0], r.Check(q.resumeAt[0])
		case !o.After.IsZero():
			span.After, err = r.Resolve(ctx, v, o.After, true)
		}
		rest := span
		if err == nil {
			page.Changes, rest, err = readChanges(ctx, v, r, q.scope, span, o.Limit, o.Values)
		}
		if err == nil && !q.scope.IsPrefix && !span.IsEmpty() {
			err = r.Confirm(ctx, v, span.After)
		}
		page.Revision, page.Cursor, page.More = rest.After, q.cursor(rest.After), !rest.IsEmpty()
		return err
	})
}

// waitForChange reports whether the journal may have passed a revision before a time.
func (r *Request) waitForChange(ctx context.Context, q *journalRequest, seen int64, until time.Time) bool {
	if !time.Now().Before(until) {
		return false
	}
	m := r.manager
	ctx, resume := r.ticket.Wait(ctx)
	defer resume()
	if m.beginWait != nil {
		ctx, resume = m.beginWait(ctx)
		defer resume()
	}
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	if !m.store.Traits.Shared {
		return m.watchers.Wait(ctx, q.id, seen, nil)
	}
	return m.watchers.Wait(ctx, q.id, seen, func(ctx context.Context) (newest int64, err error) {
		err = m.readJournal(ctx, q, func(_ *routed.View, r *journal.Reader) error {
			newest = r.Head.Revision
			return nil
		})
		return newest, err
	})
}
