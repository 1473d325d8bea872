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
	asked := routed.Under(store.Range{Start: o.Start, End: o.End}, o.Prefix)
	rest, err := reply.Resume(o.Kind(), asked, o.Cursor)
	if err != nil {
		return nil, err
	}
	totals := &op.Totals{}
	if o.Delimiter != "" {
		totals.Groups = []op.Group{}
	}
	folders := routed.Folders{Prefix: o.Prefix, Delimiter: o.Delimiter}
	last, err := m.visit(ctx, keyspace.Records, caller.narrow(rest, o), func(e *store.Entry) bool {
		return addToTotals(totals, folders.Of(e.Key), int64(e.Size))
	})
	totals.Cursor = reply.CursorAfter(o.Kind(), false, last)
	return totals, err
}

// addToTotals counts one key, whose folder may be "". It declines one that would begin more folders than a page holds.
func addToTotals(totals *op.Totals, folder string, size int64) (counted bool) {
	if folder != "" {
		count := len(totals.Groups)
		if count == 0 || totals.Groups[count-1].Prefix != folder {
			if count == op.MaxPage {
				return false
			}
			totals.Groups = append(totals.Groups, op.Group{Prefix: folder})
		}
		group := &totals.Groups[len(totals.Groups)-1]
		group.Keys++
		group.Bytes += size
	}
	totals.Keys++
	totals.Bytes += size
	return true
}

// visit shows take the live entries of a range, without values, until it declines
// one, which must not be the first, or time is up. last is the key after which
// the range goes on, or empty if it has ended.
func (m *Manager) visit(ctx context.Context, space string, rest routed.Parts, take func(*store.Entry) bool) (last string, err error) {
	// An attempt is short, so that it holds up no change of the catalog.
	rest.Limit = 5 * op.MaxPage
	start := time.Now()
	for {
		entries, walked, err := m.firstKeys(ctx, space, rest)
		if err != nil {
			return "", err
		}
		for _, e := range entries {
			if !take(e) {
				return last, nil
			}
			last = e.Key
		}
		if walked == "" || deadline.TimeIsUp(ctx, start) {
			return walked, nil
		}
		last = walked
		rest.Range = rest.After(walked)
	}
}

// firstKeys returns the first live entries of a range, up to its Limit, without values.
// walked is the key after which the range goes on, or empty if it has ended.
func (m *Manager) firstKeys(ctx context.Context, space string, parts routed.Parts) (entries []*store.Entry, walked string, err error) {
	parts.NoValues = true
	err = m.store.View(ctx, func(v *routed.View) (err error) {
		entries, walked, err = v.WalkParts(space, parts).Take(ctx, parts.Limit, 0)
		return err
	})
	return entries, walked, err
}
