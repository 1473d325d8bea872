package core

import (
	"context"
	"sync/atomic"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

func getMember(*op.Get) write.Member {
	return write.Member{
		NeedsEntry: true,
		MayMiss:    true,
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			if t.Live == nil {
				return nil, nil, notFound()
			}
			return t.Result(), t.Live, nil
		},
	}
}

// get needs no draft, and may be answered from the warm stores.
func (m *Manager) get(ctx context.Context, caller Caller, o *op.Get) (result *op.Result, err error) {
	if o.Revision != nil {
		return m.getAtRevision(ctx, caller, o)
	}
	it := catalog.Record(o.Key)
	answer := func(v *routed.View, found []*store.Entry) error {
		if found[0] == nil {
			return notFound()
		}
		e, err := v.WithValue(ctx, it, found[0])
		if err == nil {
			result = &op.Result{Entry: routed.Reply(o.Key, e)}
		}
		return err
	}
	if o.MaxAge > 0 {
		err = m.store.View(ctx, func(v *routed.View) error {
			e, age, err := v.ReadAged(ctx, it, o.MaxAge)
			if err == nil {
				err = answer(v, []*store.Entry{e})
			}
			if err == nil {
				result.Age = age
			}
			return err
		})
		return result, err
	}
	if found := caller.readAhead.take(o.Key); found != nil {
		if err = m.store.ViewOnce(ctx, func(v *routed.View) error { return answer(v, found) }); err == nil || found[0] == nil {
			return result, err
		}
	}
	err = m.store.Read(ctx, []catalog.Item{it}, answer)
	return result, err
}

// A readAhead is a record that was read in one call with its caller's token. It answers one get.
type readAhead struct {
	key   string
	found []*store.Entry
	taken atomic.Bool
}

// take returns nil unless this key was read ahead and has not been taken yet. Otherwise it
// returns one element: the live entry, or nil for a missing key.
func (r *readAhead) take(key string) []*store.Entry {
	if r == nil || r.key != key || r.taken.Swap(true) {
		return nil
	}
	return r.found
}
