package maintain

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// maxStalls is how many slices in a row a chore may try in vain before that is an error.
const maxStalls = 3

// stallCounts counts each chore's slices without progress, by its name. The zero value is ready.
type stallCounts struct {
	mu     sync.Mutex
	byName map[string]int
}

// note adds a slice, and returns how many in a row the chore has now stalled in.
func (s *stallCounts) note(name string, stalled bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !stalled {
		delete(s.byName, name)
		return 0
	}
	if s.byName == nil {
		s.byName = map[string]int{}
	}
	s.byName[name]++
	return s.byName[name]
}

// stallOf returns an error if the chore has been hindered from all progress for several slices.
func (m *Maintainer) stallOf(ctx context.Context, c *chore) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil
	}
	stalls := m.stalls.note(c.name, c.hindrance != nil && !c.advanced)
	if stalls > 0 && c.stalled != nil {
		stalls = max(stalls, c.stalled(ctx))
	}
	if stalls < maxStalls {
		return nil
	}
	why := c.hindrance.Error()
	if errors.Is(c.hindrance, store.ErrThrottled) {
		why = store.ErrThrottled.Error()
	}
	return &op.Error{Code: op.ErrUnavailable, Cause: c.hindrance,
		Message: fmt.Sprintf("maintenance has made no progress in %s for %d calls: %s", c.name, stalls, why)}
}
