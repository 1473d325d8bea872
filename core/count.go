package core

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

func (m *Manager) count(ctx context.Context, caller Caller, o *op.Count) (*op.Totals, error) {
	r, err := reply.Resume(o.Kind(), caller.principal.Narrow(routed.Under(store.Range{Start: o.Start, End: o.End}, o.Prefix)), o.Cursor)
	if err != nil {
		return nil, err
	}
	totals, folders := &op.Totals{}, routed.Folders{Prefix: o.Prefix, Delimiter: o.Delimiter}
	if o.Delimiter != "" {
		totals.Groups = []op.Group{}
	}
	last, err := m.visit(ctx, keyspace.Records, r, func(e *store.Entry) bool {
		if folder := folders.Of(e.Key); folder != "" {
			if n := len(totals.Groups); n == 0 || totals.Groups[n-1].Prefix != folder {
				if n == op.MaxPage {
					return false
				}
				totals.Groups = append(totals.Groups, op.Group{Prefix: folder})
			}
			g := &totals.Groups[len(totals.Groups)-1]
			g.Keys, g.Bytes = g.Keys+1, g.Bytes+int64(e.Size)
		}
		totals.Keys, totals.Bytes = totals.Keys+1, totals.Bytes+int64(e.Size)
		return true
	})
	totals.Cursor = reply.CursorAfter(o.Kind(), false, last)
	return totals, err
}

// visit shows take the live entries of a range, without values, until it declines
// one, which must not be the first, or time is up. last is the key after which
// the range goes on, or empty if it has ended.
func (m *Manager) visit(ctx context.Context, space string, r store.Range, take func(*store.Entry) bool) (last string, err error) {
	// An attempt is short, so that it holds up no change of the catalog.
	r.Limit, r.NoValues = 5*op.MaxPage, true
	for start := time.Now(); ; r = r.After(last) {
		var entries []*store.Entry
		var walked string
		if err := m.store.View(ctx, func(v *routed.View) (err error) {
			entries, walked, err = v.Walk(space, r).Take(ctx, r.Limit, 0)
			return err
		}); err != nil {
			return "", err
		}
		for _, e := range entries {
			if !take(e) {
				return last, nil
			}
			last = e.Key
		}
		if last = walked; last == "" || deadline.TimeIsUp(ctx, start) {
			return last, nil
		}
	}
}
