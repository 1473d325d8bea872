package core

import (
	"cmp"
	"context"
	"fmt"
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
	asked, err := rangeToList(o)
	if err != nil {
		return nil, err
	}
	parts := caller.narrow(asked, o)
	listing := routed.Listing{
		Start:    parts.Start,
		End:      parts.End,
		Prefixes: fmt.Sprintf("%q", parts.Prefixes),
		Reverse:  o.Reverse,
		Values:   o.Values,
		Limit:    parts.Limit,
		Folders:  routed.Folders{Prefix: o.Prefix, Delimiter: o.Delimiter},
	}
	detail := caller.detail(o.Values, o.URLs)
	maxAge := o.MaxAge
	if detail == routed.WithValueOrURL { // a signed URL is not for whoever asks next
		maxAge = 0
	}
	err = m.store.View(ctx, func(v *routed.View) (err error) {
		walk := v.WalkParts(keyspace.Records, parts)
		walk.Folders = listing.Folders
		page, err = v.PageAged(listing, maxAge, func() (*op.Page, error) { return readPage(ctx, v, walk, o, parts.Limit, detail) })
		return err
	})
	return page, err
}

// rangeToList returns what is left of a listing after its cursor.
func rangeToList(o *op.List) (store.Range, error) {
	r := routed.Under(store.Range{Start: o.Start, End: o.End, Reverse: o.Reverse}, o.Prefix)
	r.Limit = cmp.Or(o.Limit, reply.DefaultLimit)
	r.NoValues = !o.Values
	if folder, ok := reply.CursorKey(afterFolder, o.Reverse, o.Cursor); ok {
		return routed.PastFolder(r, folder), nil
	}
	return reply.Resume(o.Kind(), r, o.Cursor)
}

func readPage(ctx context.Context, v *routed.View, walk *routed.Walk, o *op.List, limit int, detail routed.Detail) (*op.Page, error) {
	maxBytes := 0
	if o.Values {
		maxBytes = reply.MaxBytes
	}
	entries, last, err := walk.Take(ctx, limit, maxBytes)
	if err != nil {
		return nil, err
	}
	found := make([]routed.Found, len(entries))
	for i, e := range entries {
		found[i] = routed.Found{Key: e.Key, Position: e.Key, Entry: e, Source: catalog.Record(e.Key)}
	}
	page, last, err := reply.FillPage(ctx, v, found, last, detail)
	if err != nil {
		return nil, err
	}
	page.Cursor = reply.CursorAfter(o.Kind(), o.Reverse, last)
	if slices.Contains(page.Prefixes, last) {
		page.Cursor = reply.CursorAt(afterFolder, o.Reverse, last)
	}
	if o.Delimiter != "" && page.Prefixes == nil {
		page.Prefixes = []string{}
	}
	return page, nil
}
