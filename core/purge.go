package core

import (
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

func (m *Manager) purge(ctx context.Context, caller Caller, o *op.Purge) (*op.Purged, error) {
	walk, purgeSome := o.Kind(), m.purgeRecords
	if o.Receipts {
		walk, purgeSome = "purge receipts", m.purgeReceipts
	}
	r, err := reply.Resume(walk, caller.principal.Narrow(routed.Under(store.Range{Limit: op.MaxPage, NoValues: true}, o.Prefix)), o.Cursor)
	if err != nil {
		return nil, err
	}
	purged := &op.Purged{Cursor: o.Cursor}
	for start := time.Now(); ; {
		deleted, last, err := purgeSome(ctx, caller, r)
		purged.Deleted += deleted
		if last != "" {
			r, purged.Cursor = r.After(last), reply.CursorAt(walk, false, last)
		}
		switch {
		case err != nil && purged.Deleted == 0:
			return nil, err
		case err != nil: // an error would deny the deletes that were made
			requestlog.Failure(ctx, m.store.Log, requestlog.Request{Via: "purge", Kind: "delete", Caller: caller.Name()}, reply.Error(err))
			if purged.Cursor == "" {
				purged.Cursor = reply.CursorAt(walk, false, "")
			}
			return purged, nil
		case last == "":
			return &op.Purged{Deleted: purged.Deleted}, nil
		case deadline.TimeIsUp(ctx, start):
			return purged, nil
		}
	}
}

// purgeRecords deletes the first keys of r. All keys up to last are then gone; with
// no error, an empty last means that the range has ended.
func (m *Manager) purgeRecords(ctx context.Context, caller Caller, r store.Range) (deleted int, last string, err error) {
	var entries []*store.Entry
	var walked string
	if err := m.store.View(ctx, func(v *routed.View) (err error) {
		entries, walked, err = v.Walk(keyspace.Records, r).Take(ctx, r.Limit, 0)
		return err
	}); err != nil {
		return 0, "", err
	}
	deletes := make([]op.Member, len(entries))
	for i, e := range entries {
		deletes[i] = &op.Delete{Key: e.Key}
	}
	outcomes, err := m.runner.Batch(ctx, caller.sender(), &op.Batch{Ops: deletes}, caller.principal.Authorize)
	if err != nil {
		return 0, "", err
	}
	return countDeleted(entries, walked, func(i int) *op.Error { return outcomes[i].Err })
}

// purgeReceipts is purgeRecords for receipts, as many as fit one commit.
func (m *Manager) purgeReceipts(ctx context.Context, _ Caller, r store.Range) (deleted int, last string, err error) {
	receipt := func(e *store.Entry) catalog.Item { return catalog.Item{Space: keyspace.Receipts, Key: e.Key} }
	var entries []*store.Entry
	var walked string
	r.Limit = op.MaxTxn
	err = m.store.Write(ctx, func(d *routed.Draft) (err error) {
		if entries, walked, err = d.Walk(keyspace.Receipts, r).Take(ctx, r.Limit, 0); err != nil {
			return err
		}
		for _, e := range entries {
			d.Cell(receipt(e)).Write(nil)
		}
		d.Independent, d.Frees = true, true
		return d.Commit(ctx)
	})
	if partial, ok := errors.AsType[*routed.PartialError](err); ok {
		return countDeleted(entries, walked, func(i int) *op.Error {
			if err := partial.Errs[receipt(entries[i])]; err != nil {
				return reply.Error(err)
			}
			return nil
		})
	} else if err != nil {
		return 0, "", err
	}
	return len(entries), walked, nil
}

// countDeleted sums up the deletes of the entries that a walk has found, as purgeRecords returns them.
func countDeleted(entries []*store.Entry, walked string, failureOf func(i int) *op.Error) (deleted int, last string, err error) {
	for i, e := range entries {
		switch failure := failureOf(i); {
		case failure == nil:
			if deleted++; err == nil {
				last = e.Key
			}
		case err == nil || failure.Code == op.ErrOutcomeUnknown:
			err = failure
		}
	}
	if err == nil {
		last = walked
	}
	return deleted, last, err
}
