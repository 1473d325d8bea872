package history

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// The cursor of changes holds the last revision that has been read, which is also its anchor.
var changesCursor = cursorKind{name: "changes", revisions: 1}

// A Feed reads a scope's changes for one request, oldest first, and waits for more.
type Feed struct {
	request  request
	watchers *journal.Watchers
	asked    *op.Changes
	// leave is set once the feed has waited.
	leave func()
}

// Follow returns a feed that starts where o says. The caller closes it.
func (s Service) Follow(scope journal.Scope, o *op.Changes) *Feed {
	return &Feed{request: request{store: s.Store, scope: scope}, watchers: s.Watchers, asked: o}
}

// Next returns the page after the last that it returned. The page may be empty.
// A request that waits has no deadline, so each page gets its own.
func (f *Feed) Next(ctx context.Context) (*op.ChangesPage, error) {
	q := &f.request
	ctx, cancel := q.store.Bounded(ctx)
	defer cancel()
	if q.journalID == 0 {
		if err := q.locate(ctx, changesCursor, f.asked.Cursor); err != nil {
			return nil, err
		}
	}
	if shared := f.fromNews(ctx); shared != nil {
		return shared, nil
	}
	var p *page
	var next *cursor
	err := q.read(ctx, func(v *routed.View, r *journal.Reader) error {
		after, err := f.startingPoint(ctx, v, r)
		if err != nil {
			return err
		}
		p = newPage(journal.Span{After: after, UpTo: r.Head.Revision}, f.asked.Limit, f.asked.Values)
		if err := p.fill(ctx, v, r, q.scope); err != nil {
			return err
		}
		if !q.scope.IsPrefix && after < r.Head.Revision {
			if err := r.Confirm(ctx, v, after); err != nil {
				return err
			}
		}
		next, err = newCursor(ctx, v, r, p.rest.After, p.rest.After)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f.moveOn(p, next), nil
}

// moveOn returns a page as a reply, and puts the feed after it.
func (f *Feed) moveOn(p *page, next *cursor) *op.ChangesPage {
	// No store is restored within a request, so the next page is spared the read that checks a tag.
	f.request.cursor = &cursor{journalID: next.journalID, anchor: next.anchor, revisions: next.revisions}
	return &op.ChangesPage{Changes: p.changes, Revision: p.rest.After, Cursor: changesCursor.encode(next), More: !p.rest.IsEmpty()}
}

// Close ends the feed.
func (f *Feed) Close() {
	if f.leave != nil {
		f.leave()
	}
}

// startingPoint returns the revision after which the next page begins.
func (f *Feed) startingPoint(ctx context.Context, v *routed.View, r *journal.Reader) (int64, error) {
	switch {
	case f.request.cursor != nil:
		after := f.request.cursor.revisions[0]
		return after, r.Check(after)
	case !f.asked.After.IsZero():
		return r.ResolveOrBeginning(ctx, v, f.asked.After)
	}
	// Whoever starts from now may read the records next, and must find every earlier change there.
	return r.Head.Revision, r.AwaitApplied(ctx, v)
}

// Wait returns true once the journal may have gone past the last page, and false
// when ctx ends. Next must have returned a page that reached the head.
func (f *Feed) Wait(ctx context.Context) bool {
	q := &f.request
	if f.leave == nil {
		f.leave = f.watchers.Join(q.journalID)
	}
	var poll journal.Poll
	if q.store.Traits.Shared {
		poll = f.newestRevision
	}
	return f.watchers.Wait(ctx, q.journalID, q.cursor.anchor, poll)
}

func (f *Feed) newestRevision(ctx context.Context) (newest int64, err error) {
	err = f.request.read(ctx, func(_ *routed.View, r *journal.Reader) error {
		newest = r.Head.Revision
		return nil
	})
	return newest, err
}
