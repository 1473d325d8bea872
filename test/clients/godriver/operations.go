package main

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/ringkv/ringkv/core/op"
)

// operate makes the client's call for an operation.
func (d *driver) operate(ctx context.Context, request []byte) (any, error) {
	var form op.Form // not by ParseForm, whose limit the largest value passes in base64
	if err := json.Unmarshal(request, &form); err != nil {
		return nil, err
	}
	o, err := form.Op()
	if err != nil {
		return nil, err
	}
	// These are the operations whose replies the protocol puts together from parts.
	switch o := o.(type) {
	case *op.List:
		return d.list(ctx, *o)
	case *op.Purge:
		return d.purge(ctx, *o)
	case *op.Query:
		if o.Count {
			n, err := d.kv.CountMatches(ctx, *o)
			return op.Tally{Count: n}, err
		}
		return collect("entries", d.kv.Matches(ctx, *o))
	case *op.History:
		return collect("changes", d.kv.PastChanges(ctx, *o))
	case *op.Revert:
		return d.revert(ctx, *o)
	case *op.TrustList:
		rules, err := d.kv.Trusts(ctx)
		return op.TrustRules{Rules: rules}, err
	case *op.JournalErase:
		return op.Erased{Key: o.Key}, d.kv.EraseHistory(ctx, o.Key)
	}
	return d.callByName(ctx, o)
}

func collect[T any](name string, items iter.Seq2[T, error]) (any, error) {
	all := []T{}
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return object{name: all}, nil
}

func (d *driver) list(ctx context.Context, o op.List) (any, error) {
	if o.Delimiter == "" {
		return collect("entries", d.kv.Entries(ctx, o))
	}
	all := op.Page{Prefixes: []string{}}
	for more := true; more; more = o.Cursor != "" {
		page, err := d.kv.List(ctx, o)
		if err != nil {
			return nil, err
		}
		all.Entries, all.Prefixes, o.Cursor = append(all.Entries, page.Entries...), append(all.Prefixes, page.Prefixes...), page.Cursor
	}
	return all, nil
}

func (d *driver) purge(ctx context.Context, o op.Purge) (any, error) {
	var all op.Purged
	for more := true; more; more = o.Cursor != "" {
		part, err := d.kv.Purge(ctx, o)
		if err != nil {
			return nil, err
		}
		all.Deleted, o.Cursor = all.Deleted+part.Deleted, part.Cursor
	}
	return all, nil
}

func (d *driver) revert(ctx context.Context, o op.Revert) (any, error) {
	var all op.Reverted
	for more := true; more; more = o.Cursor != "" {
		part, err := d.kv.Revert(ctx, o)
		if err != nil {
			return nil, err
		}
		all.Reverted, all.Refused = append(all.Reverted, part.Reverted...), append(all.Refused, part.Refused...)
		all.Revision, o.Cursor = part.Revision, part.Cursor
	}
	return all, nil
}
