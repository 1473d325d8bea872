package core

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/document"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/store"
)

func patchMember(o *op.Patch) write.Member {
	return write.Member{
		If:         o.If,
		NeedsEntry: true,
		Detail:     detailOfWrite(o.Values),
		Apply: func(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			return applyPatch(ctx, t, o)
		},
	}
}

// entryToPatch returns the key's entry with its value, or an empty object for an upsert of an absent key.
func entryToPatch(ctx context.Context, t *write.Target, o *op.Patch) (*store.Entry, error) {
	switch {
	case t.Live != nil:
		return t.Draft.WithValue(ctx, t.Item, t.Live)
	case o.Upsert:
		return &store.Entry{Value: "{}", Type: "application/json", Expires: t.Expiry(o.TTL)}, nil
	}
	return nil, notFound()
}

func applyPatch(ctx context.Context, t *write.Target, o *op.Patch) (*op.Result, *store.Entry, error) {
	old, err := entryToPatch(ctx, t, o)
	if err != nil {
		return nil, nil, err
	}
	value := old.Value
	if len(o.Merge) > 0 {
		value, err = document.Merge(value, wire.Compact(o.Merge), op.MaxValue)
	}
	if err == nil && len(o.Add) > 0 {
		value, err = document.Add(value, o.Add, o.Escapes, op.MaxValue)
	}
	if err != nil {
		return nil, nil, patchRefusal(err)
	}
	e := t.Draft.NewEntry(value)
	inherit(e, old)
	if o.TTL != 0 && o.TTL != op.Keep {
		e.Expires = t.Expiry(o.TTL)
	}
	t.Write(e)
	return t.Result(), e, nil
}

func patchRefusal(err error) error {
	switch {
	case errors.Is(err, document.ErrNotAnInteger), errors.Is(err, document.ErrLookalike):
		return op.Errorf(op.ErrNotANumber, "%v", err)
	case errors.Is(err, document.ErrOverflow):
		return op.Errorf(op.ErrOutOfRange, "%v", err)
	case errors.Is(err, document.ErrTooLong):
		return op.Errorf(op.ErrTooLarge, "the patched value would pass the limit of %s", wire.Bytes(op.MaxValue))
	case errors.Is(err, document.ErrTooDeep):
		return op.Errorf(op.ErrTooLarge, "%v, so it cannot be patched", err)
	}
	return op.Errorf(op.ErrNotAnObject, "%v, so it cannot be patched; put a new one", err)
}
