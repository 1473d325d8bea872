package history

// However many requests wait on a journal, a process reads each change once. Each request then picks
// from that news what lies in its own scope.

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// fromNews returns the feed's next page with no read of its own, or else nil.
func (f *Feed) fromNews(ctx context.Context) *op.ChangesPage {
	q := &f.request
	if hasWaited := f.leave != nil; !hasWaited {
		return f.emptyPageByFreshNews()
	}
	seen := q.cursor.anchor
	news := f.watchers.News(ctx, q.journalID, seen, func() *journal.News { return f.readNews(ctx, seen) })
	if news == nil {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(news.Changes), func(c journal.Change) bool {
		return c.After.Revision <= seen || !q.scope.Holds(c.Key())
	})
	head := news.Head.Revision
	p := newPage(journal.Span{After: seen, UpTo: head}, f.asked.Limit, f.asked.Values)
	for revision := range journal.ByRevision(own) {
		if !p.add(revision) {
			return nil
		}
	}
	p.rest = p.rest.Past(head)
	return f.moveOn(p, cursorAtHead(news.Reader, head))
}

// readNews returns nil after a failure, which each request then meets and reports for itself.
func (f *Feed) readNews(ctx context.Context, seen int64) (news *journal.News) {
	err := f.request.read(ctx, func(v *routed.View, r *journal.Reader) (err error) {
		news, err = r.ReadNews(ctx, v, seen)
		return err
	})
	if err != nil {
		return nil
	}
	return news
}

// emptyPageByFreshNews is for the watchers that have just had the news, and all come back for more.
// They go straight to waiting. If another process has written meanwhile, the next poll shows it.
func (f *Feed) emptyPageByFreshNews() *op.ChangesPage {
	if f.asked.Wait < 2*journal.PollEvery {
		return nil
	}
	news := f.watchers.FreshNews(f.request.journalID)
	if news == nil {
		return nil
	}
	head := news.Head.Revision
	atHead := cursorAtHead(news.Reader, head)
	if f.asked.Cursor != changesCursor.encode(atHead) {
		return nil
	}
	return f.moveOn(newPage(journal.Span{After: head, UpTo: head}, f.asked.Limit, f.asked.Values), atHead)
}
