package client

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// clockSlack is how far the clocks of a store's containers may differ.
const clockSlack = time.Second

// An Allowance is a rate limiter's answer.
type Allowance struct {
	Allowed bool
	// Remaining is how many more the window admits.
	Remaining int64
	// ResetAt is when the window ends, by the store's clock.
	ResetAt time.Time
}

// Limit admits up to most calls under a key in a window that the first of them opens. It is one
// request, and a refused call is not counted. Up to twice as many can pass around a window's end.
func (c *Client) Limit(ctx context.Context, key string, most int64, window time.Duration) (Allowance, error) {
	if most < 1 || window <= 0 {
		return Allowance{}, op.Errorf(op.ErrInvalid, "a rate limit needs a maximum and a window above zero, not %d in %s", most, window)
	}
	result, err := c.Incr(ctx, op.Incr{Key: key, Max: &most, TTL: op.TTL(window)})
	if err == nil && result.Count == nil {
		err = op.Errorf(op.ErrOutcomeUnknown, "the reply has no count; check the URL")
	}
	if err == nil {
		return Allowance{Allowed: true, Remaining: most - *result.Count, ResetAt: c.windowEnd(ctx, &result.Entry, window)}, nil
	}
	refusal := op.AsError(err)
	if refusal.Code != op.ErrOutOfRange {
		return Allowance{}, err
	}
	if refusal.Current == nil { // a store of the first release does not tell
		return Allowance{}, nil
	}
	return Allowance{ResetAt: c.windowEnd(ctx, refusal.Current, window)}, nil
}

// windowEnd returns the counter's expiry. One that a put or a plain incr left with none, or with
// too late a one, gets a window from now.
func (c *Client) windowEnd(ctx context.Context, counter *op.Entry, window time.Duration) time.Time {
	if !counter.Expires.IsZero() && counter.Expires.Sub(counter.Modified) <= window+clockSlack {
		return counter.Expires
	}
	// Adding 0 renews Modified, so that the next call finds the window in order.
	results, err := c.Txn(ctx, op.Txn{Ops: []op.Member{
		&op.Incr{Key: counter.Key, By: new(int64), TTL: op.TTL(window)},
		&op.Touch{Key: counter.Key, TTL: op.TTL(window)},
	}})
	if err != nil || len(results) != 2 || results[1] == nil {
		return time.Now().Add(window) // the verdict stands, and the next call tries again
	}
	return results[1].Expires
}
