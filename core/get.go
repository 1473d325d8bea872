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
	if r.prefetch != nil {
		found := []*store.Entry{r.prefetch.Entry}
		if err = m.store.ViewOnce(ctx, func(v *routed.View) error { return answer(v, found) }); err == nil || found[0] == nil {
			return result, err
		}
	}
	err = m.store.Read(ctx, []catalog.Item{it}, answer)
	return result, err
}
