package history

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
)

// An erase's cursor holds the last revision that is done.
var eraseCursor = cursorKind{name: "journal.erase", revisions: 1}

// Erase removes the values, types and metas from a key's changes, oldest first and a few to a commit.
func (s Service) Erase(ctx context.Context, sender write.Sender, o *op.JournalErase) (*op.Erased, error) {
	e := &eraser{request: request{store: s.Store, scope: journal.Scope{Key: o.Key}, allowStarting: true}}
	if err := e.locate(ctx, eraseCursor, o.Cursor); err != nil {
		return nil, err
	}
	start := time.Now()
	for erasedSome := false; ; erasedSome = true {
		err := s.Store.Write(ctx, func(d *routed.Draft) error { return e.eraseSome(ctx, d) })
		switch {
		case err != nil && !erasedSome:
			return nil, err
		case err != nil: // an error would deny what has been erased
			s.logFailure(ctx, o.Kind(), sender, err)
		case e.rest.IsEmpty():
			return &op.Erased{Key: o.Key}, nil
		case !deadline.TimeIsUp(ctx, start):
			continue
		}
		return &op.Erased{Key: o.Key, Cursor: eraseCursor.encode(e.cursor)}, nil
	}
}

// An eraser is one call of an erase. It keeps the request's cursor at its progress.
type eraser struct {
	request
	// reader is nil at first and after a failed attempt, since trimming may have been the cause.
	reader *journal.Reader
	rest   journal.Span
}

func (e *eraser) eraseSome(ctx context.Context, d *routed.Draft) error {
	if e.reader == nil {
		if err := e.begin(ctx, d.View); err != nil {
			return err
		}
	}
	rest, err := e.reader.Erase(ctx, d, e.scope.Key, e.rest)
	if err != nil {
		e.reader = nil
		return err
	}
	e.rest = rest
	e.cursor = cursorAtHead(e.reader, rest.After)
	return nil
}

// begin finds the revisions that are left. Erasing twice does no harm, so after a
// cursor from another history it starts again from the oldest.
func (e *eraser) begin(ctx context.Context, v *routed.View) error {
	r, err := e.open(ctx, v)
	if err != nil {
		return err
	}
	after := r.Head.Floor
	if e.cursor != nil {
		err := e.cursor.verify(ctx, v, r)
		if err == nil {
			after = max(after, e.cursor.revisions[0])
		} else if !errors.Is(err, op.ErrGone) {
			return err
		}
	}
	e.reader = r
	e.rest = journal.Span{After: after, UpTo: r.Head.Revision}
	return nil
}
