package core

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/store"
)

// These are the three ways to run members. Each member's own work is in the file named for it.

// followers is all that follows from a write of a record. A key that none of them covers
// can be written without a read. The journals come last, so that their heads are read last.
func (m *Manager) followers() write.Followers {
	return write.Followers{
		index.Follower{},
		journal.Follower{Watchers: &m.watchers},
	}
}

func (m *Manager) senderOf(caller Caller) write.Sender { return m.senderWith(caller, access.Need{}) }

// senderWith is senderOf for writes that only the grants which meet a need can allow.
func (m *Manager) senderWith(caller Caller, need access.Need) write.Sender {
	sender := write.Sender{
		Name:       caller.Name(),
		Author:     caller.author(),
		DefaultTTL: caller.principal.DefaultTTL,
		InMessage:  caller.inMessage,
		MaxSize:    func(key string) int64 { return caller.principal.MaxSize(key, need) },
	}
	if meter, hasRate := m.authority.MeterOf(caller.principal); hasRate && !caller.unmetered {
		sender.Meter = meter
	}
	return sender
}

func (m *Manager) single(ctx context.Context, caller Caller, o op.Member) (*op.Result, error) {
	return m.runner.Single(ctx, m.senderOf(caller), o)
}

func (m *Manager) txn(ctx context.Context, caller Caller, o *op.Txn) (*op.Results, error) {
	return m.runner.Txn(ctx, m.senderOf(caller), o)
}

func (m *Manager) batch(ctx context.Context, caller Caller, o *op.Batch) (*op.Outcomes, error) {
	outcomes, err := m.runner.Batch(ctx, m.senderOf(caller), o, caller.principal.Authorize)
	if err != nil {
		return nil, routed.NotTheCallers(err)
	}
	if i := slices.IndexFunc(outcomes, write.IsServersFault); i >= 0 { // the reply is a success, so no front logs it
		requestlog.Failure(ctx, m.store.Log, requestlog.Request{Via: "batch", Kind: o.Ops[i].Kind(), Caller: caller.Name()}, outcomes[i].Err)
	}
	return &op.Outcomes{Results: outcomes}, nil
}

// detailOfWrite returns what the reply to a write shows for its "values", which is true by default.
func detailOfWrite(values *bool) routed.Detail {
	return routed.DetailOf(values == nil || *values, false)
}

// inherit gives a key's new entry the type, meta and expiry of its old one.
func inherit(e, old *store.Entry) {
	e.Type = old.Type
	e.Meta = old.Meta
	e.Expires = old.Expires
}

func notFound() error { return op.Errorf(op.ErrNotFound, "key not found") }
