package core

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

func getMember(o *op.Get) write.Member {
	return write.Member{
		NeedsEntry: true,
		MayMiss:    true,
		Detail:     routed.DetailOf(true, o.URLs),
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			if t.Live == nil {
				return nil, nil, notFound()
			}
			return t.Result(), t.Live, nil
		},
	}
}

// get needs no draft, and may be answered from the warm stores.
func (r *Request) get(ctx context.Context, o *op.Get) (*op.Result, error) {
	m := r.manager
	var e *store.Entry
	var age time.Duration
	var err error
	switch {
	case o.Revision != nil:
		e, err = m.journals().EntryAt(ctx, o.Key, *o.Revision)
	case o.MaxAge > 0:
		e, age, err = m.readAged(ctx, o)
	default:
		e, err = r.readNow(ctx, o.Key)
	}
	if err != nil {
		return nil, err
	}
	if e == nil {
		return nil, notFound()
	}
	shown, err := m.store.Show(ctx, o.Key, e, r.caller.detail(true, o.URLs))
	if err != nil {
		return nil, err
	}
	if e.IsLarge() {
		r.largeValue = e
	}
	return &op.Result{Entry: shown, Age: age}, nil
}

// readNow returns a key's live entry, with its value unless that is large, or nil.
func (r *Request) readNow(ctx context.Context, key string) (e *store.Entry, err error) {
	record := catalog.Record(key)
	complete := func(v *routed.View, found *store.Entry) (err error) {
		e = nil
		if found != nil {
			e, err = v.WithSmallValue(ctx, record, found)
		}
		return err
	}
	if r.prefetch != nil {
		err = r.manager.store.ViewOnce(ctx, func(v *routed.View) error { return complete(v, r.prefetch.Entry) })
		if err == nil || r.prefetch.Entry == nil {
			return e, err
		}
		// Its value could not be loaded, so it may have been replaced.
	}
	err = r.manager.store.Read(ctx, []catalog.Item{record}, func(v *routed.View, found []*store.Entry) error {
		return complete(v, found[0])
	})
	return e, err
}

// readAged is readNow for a get that allows an answer from the warm stores.
func (m *Manager) readAged(ctx context.Context, o *op.Get) (e *store.Entry, age time.Duration, err error) {
	err = m.store.View(ctx, func(v *routed.View) (err error) {
		e, age, err = v.ReadAged(ctx, catalog.Record(o.Key), o.MaxAge)
		return err
	})
	return e, age, err
}
