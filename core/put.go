package core

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/store"
)

func putMember(o *op.Put) write.Member {
	member := write.Member{
		If:         o.If,
		NeedsEntry: o.TTL == op.Keep,
		Apply: func(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			e, err := entryOfPut(ctx, t, o)
			if err != nil {
				return nil, nil, err
			}
			e.Type = o.Type
			e.Meta = wire.Compact(o.Meta)
			e.Expires = expiryOfPut(t, o)
			t.Write(e)
			return &op.Result{Entry: routed.Reply(t.Key, e), Stored: true}, nil, nil
		},
	}
	if o.Upload != "" {
		member.Items = []catalog.Item{large.SlotOf(o.Upload)}
	}
	return member
}

func entryOfPut(ctx context.Context, t *write.Target, o *op.Put) (*store.Entry, error) {
	if o.Upload != "" {
		return large.Finish(ctx, t.Draft, t.Identity(), t.Key, o.Upload)
	}
	return t.Draft.NewEntry(o.Value), nil
}

func expiryOfPut(t *write.Target, o *op.Put) int64 {
	switch {
	case !o.Expires.IsZero():
		return max(1, o.Expires.UnixMilli()) // 0 would mean never
	case o.TTL == op.Keep && t.Live != nil:
		return t.Live.Expires
	}
	return t.Expiry(o.TTL)
}

func deleteMember(o *op.Delete) write.Member {
	return write.Member{
		If:    o.If,
		Frees: true,
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			t.Write(nil)
			return &op.Result{Entry: op.Entry{Key: t.Key}, Deleted: true}, nil, nil
		},
	}
}

func checkMember(o *op.Check) write.Member {
	return write.Member{
		If: o.If,
		Apply: func(_ context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			return t.Result(), nil, nil
		},
	}
}
