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
	switch kv := d.kv; o := o.(type) {
	case *op.Get:
		return kv.Get(ctx, *o)
	case *op.Put:
		return kv.Put(ctx, *o)
	case *op.Delete:
		return kv.Delete(ctx, *o)
	case *op.Incr:
		return kv.Incr(ctx, *o)
	case *op.Touch:
		return kv.Touch(ctx, *o)
	case *op.Patch:
		return kv.Patch(ctx, *o)
	case *op.Check:
		return kv.Check(ctx, *o)
	case *op.Txn:
		results, err := kv.Txn(ctx, *o)
		return op.Results{Results: results}, err
	case *op.List:
		return d.list(ctx, *o)
	case *op.Count:
		return kv.Count(ctx, *o)
	case *op.Purge:
		return d.purge(ctx, *o)
	case *op.Query:
		if o.Count {
			n, err := kv.CountMatches(ctx, *o)
			return op.Tally{Count: n}, err
		}
		return collect("entries", kv.Matches(ctx, *o))
	case *op.History:
		return collect("changes", kv.PastChanges(ctx, *o))
	case *op.Changes:
		return kv.Changes(ctx, *o)
	case *op.Revert:
		return d.revert(ctx, *o)
	}
	return d.administer(ctx, o)
}

func (d *driver) administer(ctx context.Context, o op.Op) (any, error) {
	switch kv := d.kv; o := o.(type) {
	case *op.IndexCreate:
		return kv.CreateIndex(ctx, *o)
	case *op.IndexList:
		indexes, err := kv.Indexes(ctx)
		return op.Indexes{Indexes: indexes}, err
	case *op.IndexDrop:
		return kv.DropIndex(ctx, o.Name)
	case *op.JournalCreate:
		return kv.CreateJournal(ctx, *o)
	case *op.JournalList:
		journals, err := kv.Journals(ctx)
		return op.Journals{Journals: journals}, err
	case *op.JournalDrop:
		return kv.DropJournal(ctx, o.Name)
	case *op.JournalErase:
		return op.Erased{Key: o.Key}, kv.EraseHistory(ctx, o.Key)
	case *op.TokenCreate:
		return kv.CreateToken(ctx, *o)
	case *op.TokenList:
		tokens, err := kv.Tokens(ctx)
		return op.Tokens{Tokens: tokens}, err
	case *op.TokenRotate:
		return kv.RotateToken(ctx, *o)
	case *op.TokenRevoke:
		return kv.RevokeToken(ctx, o.Name)
	case *op.WhoAmI:
		return kv.WhoAmI(ctx)
	case *op.Ring:
		return kv.Ring(ctx, *o)
	case *op.Maintain:
		return kv.Maintain(ctx)
	}
	return nil, op.Errorf(op.ErrInternal, "the driver has no call for %s", o.Kind())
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
