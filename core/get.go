package core

import (
	"context"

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
func (r *Request) get(ctx context.Context, o *op.Get) (result *op.Result, err error) {
	m := r.manager
	if o.Revision != nil {
		return m.getAtRevision(ctx, r.caller, o)
	}
	if o.MaxAge > 0 {
		return m.getAged(ctx, o)
	}
	answer := func(v *routed.View, e *store.Entry) (err error) {
		result, err = resultOfGet(ctx, v, o.Key, e)
		return err
	}
	if r.prefetch != nil {
		err = m.store.ViewOnce(ctx, func(v *routed.View) error { return answer(v, r.prefetch.Entry) })
		if err == nil || r.prefetch.Entry == nil {
			return result, err
		}
		// Its value could not be loaded, so it may have been replaced.
	}
	err = m.store.Read(ctx, []catalog.Item{catalog.Record(o.Key)}, func(v *routed.View, found []*store.Entry) error {
		return answer(v, found[0])
	})
	return result, err
}

// getAged is a get that allows an answer from the warm stores.
func (m *Manager) getAged(ctx context.Context, o *op.Get) (result *op.Result, err error) {
	err = m.store.View(ctx, func(v *routed.View) error {
		e, age, err := v.ReadAged(ctx, catalog.Record(o.Key), o.MaxAge)
		if err != nil {
			return err
		}
		result, err = resultOfGet(ctx, v, o.Key, e)
		if err != nil {
			return err
		}
		result.Age = age
		return nil
	})
	return result, err
}

// resultOfGet returns the answer for a key's live entry, or nil, and loads the value if it must.
func resultOfGet(ctx context.Context, v *routed.View, key string, e *store.Entry) (*op.Result, error) {
	if e == nil {
		return nil, notFound()
	}
	whole, err := v.WithValue(ctx, catalog.Record(key), e)
	if err != nil {
		return nil, err
	}
	return &op.Result{Entry: routed.Reply(key, whole)}, nil
}
