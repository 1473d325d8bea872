package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

// pollInterval is the time from one request to the next where the server does not wait.
const pollInterval = time.Second

// Watch yields each change once, oldest first, from o.After or o.Cursor, or else from the store's
// first answer. It never loses its place. To resume in another process, use WatchPages.
// Under o.Values it also fetches the values that are too large for a page. If one has expired or
// been erased by then, its ValueOmitted stays set.
//
// It rides out failures of the network and the store in silence. An error that a person must mend,
// such as a revoked token, is yielded, and Watch tries again if the loop goes on. Only op.ErrGone
// and the end of ctx come last.
//
// It asks the server to hold each request until there is a change, for o.Wait or else as long as
// it may. One that does not, such as a Lambda, is polled once a second.
func (c *Client) Watch(ctx context.Context, o op.Changes) iter.Seq2[op.KeyChange, error] {
	return func(yield func(op.KeyChange, error) bool) {
		for page, err := range c.WatchPages(ctx, o) {
			if err != nil {
				if !yield(op.KeyChange{}, err) {
					return
				}
				continue
			}
			for _, change := range page.Changes {
				if !yield(change, nil) {
					return
				}
			}
		}
	}
}

// WatchPages is Watch, a page at a time. Handle a page's changes, save its Cursor, and pass that
// as o.Cursor to resume. Unlike a revision, a cursor gets op.ErrGone if the store has since been
// restored from a backup.
//
// It yields a page whenever the cursor moves, so a page may have no changes.
func (c *Client) WatchPages(ctx context.Context, o op.Changes) iter.Seq2[*op.ChangesPage, error] {
	return func(yield func(*op.ChangesPage, error) bool) {
		if err := o.Validate(); err != nil {
			yield(nil, err)
			return
		}
		w := c.newWatcher(o)
		failures := 0
		for ctx.Err() == nil {
			cursor := w.next.Cursor
			page, pause, err := w.fetch(ctx)
			switch {
			case err == nil:
				failures = 0
				if page.Cursor != cursor && !yield(page, nil) {
					return
				}
			case ctx.Err() != nil: // the failure is only the end of ctx
			case errors.Is(err, op.ErrGone):
				yield(nil, err)
				return
			default:
				if !isTransient(err) && !yield(nil, err) {
					return
				}
				failures++
				pause = max(pollInterval, backoff(failures))
			}
			_ = sleep.For(ctx, pause) // the loop sees the end of ctx
		}
		yield(nil, ctx.Err())
	}
}

// isTransient reports whether time alone may mend err.
func isTransient(err error) bool {
	code := op.AsError(err).Code
	return code.Status() >= 500 || code == op.ErrThrottled || code == op.ErrJournalNotReady
}

// A watcher holds a watch's place, and paces its requests.
type watcher struct {
	client *Client
	// next is the request for the next page.
	next op.Changes
	// polling is set while the server is known not to wait.
	polling bool
}

func (c *Client) newWatcher(o op.Changes) *watcher {
	o.Wait = cmp.Or(o.Wait, op.MaxWait)
	if c.http.Timeout > 0 {
		o.Wait = min(o.Wait, c.http.Timeout/2)
	}
	return &watcher{client: c, next: o}
}

// fetch returns the next page, and how long to pause after it.
func (w *watcher) fetch(ctx context.Context) (*op.ChangesPage, time.Duration, error) {
	o := w.next
	// "Now" must become a cursor at once, or a wait that fails would move it.
	fromNow := o.Cursor == "" && o.After.IsZero()
	if fromNow {
		o.Wait = 0
	}
	sent := time.Now()
	page, err := w.client.changesWithValues(ctx, o)
	if fromNow && errors.Is(err, op.ErrJournalNotReady) {
		w.next.After = op.AtTime(time.Unix(0, 0).UTC()) // its beginning, which is still to come
	}
	if err != nil {
		return nil, 0, err
	}
	w.next.Cursor = page.Cursor
	w.next.After = op.Point{}
	if fromNow || page.More {
		return page, 0, nil
	}
	// An early reply with no changes shows that the server does not wait.
	cameEarly := time.Since(sent) < min(pollInterval, o.Wait)
	w.polling = cameEarly && (w.polling || len(page.Changes) == 0)
	if !w.polling {
		return page, 0, nil
	}
	return page, pollInterval - time.Since(sent), nil
}
