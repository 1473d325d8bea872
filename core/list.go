package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// afterFolder is the kind of a listing's cursor that holds a folder, and not a key.
const afterFolder = "list after folder"

func (m *Manager) list(ctx context.Context, caller Caller, o *op.List) (page *op.Page, err error) {
	r := store.Range{Start: o.Start, End: o.End, Reverse: o.Reverse, Limit: cmp.Or(o.Limit, reply.DefaultLimit), NoValues: !o.Values}
	r = caller.principal.Narrow(routed.Under(r, o.Prefix))
	if folder, ok := reply.CursorKey(afterFolder, r.Reverse, o.Cursor); ok {
		r = routed.PastFolder(r, folder)
	} else if r, err = reply.Resume(o.Kind(), r, o.Cursor); err != nil {
		return nil, err
	}
	folders := routed.Folders{Prefix: o.Prefix, Delimiter: o.Delimiter}
	listing := routed.Listing{Start: r.Start, End: r.End, Reverse: r.Reverse, Values: o.Values, Limit: r.Limit, Folders: folders}
	err = m.store.View(ctx, func(v *routed.View) (err error) {
		page, err = v.PageAged(listing, o.MaxAge, func() (*op.Page, error) { return readPage(ctx, v, o, r, folders) })
		return err
	})
	return page, err
}

func readPage(ctx context.Context, v *routed.View, o *op.List, r store.Range, folders routed.Folders) (*op.Page, error) {
	walk, maxBytes := v.Walk(keyspace.Records, r), 0
	if walk.Folders = folders; o.Values {
		maxBytes = reply.MaxBytes
	}
	entries, last, err := walk.Take(ctx, r.Limit, maxBytes)
	if err != nil {
		return nil, err
	}
	found := make([]routed.Found, len(entries))
	for i, e := range entries {
		found[i] = routed.Found{Key: e.Key, Position: e.Key, Entry: e, Source: catalog.Record(e.Key)}
	}
	page, last, err := reply.FillPage(ctx, v, found, last, o.Values)
	if err != nil {
		return nil, err
	}
	if page.Cursor = reply.CursorAfter(o.Kind(), r.Reverse, last); slices.Contains(page.Prefixes, last) {
		page.Cursor = reply.CursorAt(afterFolder, r.Reverse, last)
	}
	if o.Delimiter != "" && page.Prefixes == nil {
		page.Prefixes = []string{}
	}
	return page, nil
}
