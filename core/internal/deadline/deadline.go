// Package deadline tells long work when to stop, so that it can still answer or save its progress.
package deadline

import (
	"context"
	"time"
)

// margin is what long work leaves for its calls in flight to finish.
const margin = time.Second

// longWork is how long a request such as a purge goes on before it hands back a cursor.
const longWork = 10 * time.Second

// TimeIsUp reports whether long work that began at start should hand back a cursor.
func TimeIsUp(ctx context.Context, start time.Time) bool {
	return time.Since(start) > longWork || Near(ctx)
}

// Near reports whether it is too late to start more work.
func Near(ctx context.Context) bool { return Within(ctx, 0) }

// Within reports whether it will be too late to start more work after d.
func Within(ctx context.Context, d time.Duration) bool {
	end, ok := ctx.Deadline()
	return ctx.Err() != nil || ok && time.Until(end) < margin+d
}

// Sooner returns a context that ends early enough for one more call under ctx.
func Sooner(ctx context.Context) (context.Context, context.CancelFunc) {
	end, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, end.Add(-min(margin, time.Until(end)/3)))
}

// Half returns a context with half of the time that ctx has left.
func Half(ctx context.Context) (context.Context, context.CancelFunc) {
	end, ok := ctx.Deadline()
	if !ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, time.Until(end)/2)
}
