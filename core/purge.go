package core

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/store"
)

func purgeSubject(o *op.Purge) string {
	if o.Receipts {
		return "receipts"
	}
	return strconv.Quote(o.Prefix)
}

// purge deletes a page of keys at a time, until the range has ended or it must hand back a cursor.
func (m *Manager) purge(ctx context.Context, caller Caller, o *op.Purge) (*op.Purged, error) {
	cursorKind := o.Kind()
	purgeSome := m.purgeRecords
	if o.Receipts {
		cursorKind = "purge receipts"
		purgeSome = m.purgeReceipts
	}
	asked, err := reply.Resume(cursorKind, routed.Under(store.Range{Limit: op.MaxPage}, o.Prefix), o.Cursor)
	if err != nil {
		return nil, err
	}
	rest := caller.narrow(asked, o)
	purged := &op.Purged{Cursor: cmp.Or(o.Cursor, reply.CursorAt(cursorKind, false, ""))}
	start := time.Now()
	for {
		deleted, last, err := purgeSome(ctx, caller, rest)
		purged.Deleted += deleted
		if last != "" {
			rest.Range = rest.After(last)
			purged.Cursor = reply.CursorAt(cursorKind, false, last)
		}
		switch {
		case err != nil && purged.Deleted == 0:
			return nil, err
		case err != nil: // an error would deny the deletes that were made
			requestlog.Failure(ctx, m.store.Log, requestlog.Request{Via: "purge", Kind: "delete", Caller: caller.Name()}, reply.Error(err))
			return purged, nil
		case last == "":
			return &op.Purged{Deleted: purged.Deleted}, nil
		case deadline.TimeIsUp(ctx, start):
			return purged, nil
		}
	}
}

// purgeRecords deletes the first keys of a range. All keys up to last are then gone; with
// no error, an empty last means that the range has ended.
func (m *Manager) purgeRecords(ctx context.Context, caller Caller, rest routed.Parts) (deleted int, last string, err error) {
	entries, walked, err := m.firstKeys(ctx, keyspace.Records, rest)
	if err != nil {
		return 0, "", err
	}
	deletes := make([]op.Member, len(entries))
	for i, e := range entries {
		deletes[i] = &op.Delete{Key: e.Key}
	}
	outcomes, err := m.runner.Batch(ctx, m.senderOf(caller), &op.Batch{Ops: deletes}, caller.principal.Authorize)
	if err != nil {
		return 0, "", err
	}
	return countDeleted(entries, walked, func(i int) *op.Error { return outcomes[i].Err })
}

// purgeReceipts is purgeRecords for receipts, as many as fit one commit.
func (m *Manager) purgeReceipts(ctx context.Context, _ Caller, rest routed.Parts) (deleted int, last string, err error) {
	rest.Limit = op.MaxTxn
	entries, walked, err := m.firstKeys(ctx, keyspace.Receipts, rest)
	if err != nil {
		return 0, "", err
	}
	receipt := func(i int) catalog.Item { return catalog.Item{Space: keyspace.Receipts, Key: entries[i].Key} }
	err = m.store.Write(ctx, func(d *routed.Draft) error {
		for i := range entries {
			d.Cell(receipt(i)).Write(nil)
		}
		d.Independent = true
		d.Frees = true
		return d.Commit(ctx)
	})
	partial, isPartial := errors.AsType[*routed.PartialError](err)
	if err != nil && !isPartial {
		return 0, "", err
	}
	return countDeleted(entries, walked, func(i int) *op.Error {
		if !isPartial || partial.Errs[receipt(i)] == nil {
			return nil
		}
		return reply.Error(partial.Errs[receipt(i)])
	})
}

// countDeleted sums up the deletes of the entries that a walk has found, as purgeRecords returns them.
// Its error is the first failure, unless a later one has an unknown outcome.
func countDeleted(entries []*store.Entry, walked string, failureOf func(i int) *op.Error) (deleted int, last string, err error) {
	for i, e := range entries {
		failure := failureOf(i)
		if failure == nil {
			deleted++
		} else if err == nil || failure.Code == op.ErrOutcomeUnknown {
			err = failure
		}
		if err == nil {
			last = e.Key
		}
	}
	if err == nil {
		last = walked
	}
	return deleted, last, err
}
