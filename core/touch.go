package core

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

func touchMember(o *op.Touch) write.Member {
	return write.Member{
		If:         o.If,
		NeedsEntry: true,
		Detail:     detailOfWrite(o.Values),
		InPlace:    func(now int64) store.Update { return store.Update{Expires: routed.Expiry(now, o.TTL)} },
		Apply: func(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			if t.Live == nil {
				return nil, nil, notFound()
			}
			whole, err := t.Draft.Writable(ctx, t.Item, t.Live)
			if err != nil {
				return nil, nil, err
			}
			touched := *whole
			touched.Expires = t.Expiry(o.TTL)
			t.Write(&touched)
			return t.Result(), &touched, nil
		},
	}
}
