package maintain

import (
	"cmp"
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

// A chore is one kind of work, and what has become of it in this slice.
type chore struct {
	name string
	do   func(context.Context) (status, error)
	// main is set for the chore that the others must leave time for. It comes last, since it may use all that is left.
	main bool
	// stalled, if set, counts a slice without progress where all processes see it, and returns the count.
	stalled func(context.Context) int

	status
	// over is set once the chore is not to run again in this slice.
	over bool
	// hindrance is the throttle or time-out that the chore last met.
	hindrance error
}

// A status is what a chore tells of itself.
type status struct {
	// pending describes the work that is left. It is empty if there is none.
	pending string
	// waiting is set if that work cannot go on yet.
	waiting bool
	// advanced is set if some of it was done, whatever failed afterwards.
	advanced bool
	// failure is a part that could not be done, and does not stop the rest.
	failure error
}

// runOnce runs the chore once, and reports whether it was throttled.
func (c *chore) runOnce(ctx context.Context) (throttled bool) {
	if !c.main {
		var stop context.CancelFunc
		ctx, stop = deadline.Half(ctx)
		defer stop()
	}
	s, err := c.do(ctx)
	c.pending = s.pending
	c.advanced = c.advanced || s.advanced
	c.failure = cmp.Or(c.failure, s.failure)
	c.over = s.pending == "" || s.waiting || err != nil
	switch {
	case err == nil:
	case errors.Is(err, store.ErrThrottled):
		c.pending = "waiting for the store to stop throttling"
		c.hindrance = err
		return true
	case errors.Is(err, errOutOfTime) || ctx.Err() != nil:
		c.pending = cmp.Or(c.pending, c.name)
		c.hindrance = errOutOfTime
	default:
		c.failure = routed.NotTheCallers(err)
	}
	return false
}
