package core

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/history"
	"github.com/ringkv/ringkv/core/op"
)

// WithWaiting has the manager call begin each time that a Changes with Wait starts
// to wait, and then resume when it stops. The wait also ends with the context that
// begin returns, and the reply is then the empty one. So a program can end the waits
// when it shuts down, or allow none at all.
func WithWaiting(begin func(context.Context) (waiting context.Context, resume func())) Option {
	return func(m *Manager) { m.beginWait = begin }
}

// changes reads a page, and while that is empty waits and reads again, for as long as the request allows.
func (r *Request) changes(ctx context.Context, o *op.Changes) (*op.ChangesPage, error) {
	until := time.Now().Add(o.Wait)
	scope, err := r.caller.journalScope(o, o.Key, o.Prefix)
	if err != nil {
		return nil, err
	}
	feed := r.manager.journals().Follow(scope, o)
	defer feed.Close()
	for {
		page, err := feed.Next(ctx)
		if err != nil || len(page.Changes) > 0 || page.More {
			return page, err
		}
		if !r.waitForChange(ctx, feed, until) {
			return page, nil
		}
		if err := r.manager.authority.Confirm(ctx, r.caller.principal); err != nil {
			return nil, err
		}
	}
}

// waitForChange reports whether the feed may have more before a time. Meanwhile the request holds no place.
func (r *Request) waitForChange(ctx context.Context, feed *history.Feed, until time.Time) bool {
	if !time.Now().Before(until) {
		return false
	}
	ctx, resume := r.ticket.Wait(ctx)
	defer resume()
	if begin := r.manager.beginWait; begin != nil {
		ctx, resume = begin(ctx)
		defer resume()
	}
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	return feed.Wait(ctx)
}
