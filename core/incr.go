package core

import (
	"context"
	"math"
	"strconv"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

func incrMember(o *op.Incr) write.Member {
	return write.Member{
		NeedsEntry: true,
		InPlace: func(int64) store.Update {
			addition := additionOf(o)
			addition.Version = routed.NewVersion()
			return store.Update{Add: &addition}
		},
		Apply: func(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
			return applyIncr(ctx, t, o)
		},
	}
}

func applyIncr(ctx context.Context, t *write.Target, o *op.Incr) (*op.Result, *store.Entry, error) {
	old, err := countOf(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	count, err := add(old, additionOf(o))
	if err != nil {
		return nil, nil, err
	}
	e := t.Draft.NewEntry(strconv.FormatInt(count, 10))
	if t.Live == nil {
		e.Expires = t.Expiry(o.TTL)
	} else {
		inherit(e, t.Live)
	}
	t.Write(e)
	return &op.Result{Entry: op.Entry{Key: t.Key}, Count: &count}, e, nil
}

// countOf returns the key's count, which is 0 if the key is absent. It loads no value that is too long to be one.
func countOf(ctx context.Context, t *write.Target) (int64, error) {
	if t.Live == nil {
		return 0, nil
	}
	if t.Live.IsLarge() {
		return 0, routed.LargeValue()
	}
	if t.Live.Size <= len("-9223372036854775808") {
		e, err := t.Draft.WithValue(ctx, t.Item, t.Live)
		if err != nil {
			return 0, err
		}
		if count, ok := store.ParseCount(e.Value); ok {
			return count, nil
		}
	}
	return 0, op.Errorf(op.ErrNotANumber, "the value is not a count, which is a 64-bit integer in plain decimal")
}

func additionOf(o *op.Incr) store.Addition {
	addition := store.Addition{By: 1, Min: math.MinInt64, Max: math.MaxInt64}
	if o.By != nil {
		addition.By = *o.By
	}
	if o.Min != nil {
		addition.Min = *o.Min
	}
	if o.Max != nil {
		addition.Max = *o.Max
	}
	return addition
}

func add(count int64, a store.Addition) (int64, error) {
	sum := count + a.By
	wrapped := (sum < count) != (a.By < 0)
	switch {
	case wrapped:
		return 0, op.Errorf(op.ErrOutOfRange, "the count would overflow 64 bits")
	case sum < a.Min:
		return 0, op.Errorf(op.ErrOutOfRange, `the count would be below "min"`)
	case sum > a.Max:
		return 0, op.Errorf(op.ErrOutOfRange, `the count would be above "max"`)
	}
	return sum, nil
}
