package routed

import (
	"context"
	"time"
)

// longestRequest keeps a request to a remote store within a gateway's 29 s.
const longestRequest = 25 * time.Second

// Bounded gives a request a deadline, if the store is remote and it has no earlier one.
func (s *Store) Bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if !s.Traits.Shared {
		return ctx, func() {}
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= longestRequest {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, longestRequest)
}
