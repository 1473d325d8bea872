package maintain

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

const (
	// maxChunk entries, with a check and a write each, fill one commit.
	maxChunk = 50
	// entryBytes is how much of a value counts as one more entry. A full chunk then
	// takes some 400 of the 1,000 write units that a partition has in a second.
	entryBytes = 4 << 10
	// loadCost is what fetching a value that is kept apart counts.
	loadCost = 10
	// pagePerChunk is how many entries are scanned at a time, for each that a chunk may hold.
	pagePerChunk = 20
)

// pace is how many entries maintenance puts in one commit. It starts at one, so
// that some work gets done however slow the store is, and doubles with each
// success. A throttle halves it, and a time-out sets it back.
type pace struct {
	// beyondFirst is the chunk less one, so that the zero value is the start.
	beyondFirst atomic.Int64
}

func (p *pace) chunk() int { return 1 + int(p.beyondFirst.Load()) }

func (p *pace) adjust(ctx context.Context, err error) {
	switch {
	case err == nil:
		p.beyondFirst.Store(int64(min(2*p.chunk(), maxChunk) - 1))
	case errors.Is(err, store.ErrThrottled):
		p.beyondFirst.Store(p.beyondFirst.Load() / 2)
	case ctx.Err() != nil:
		p.beyondFirst.Store(0)
	}
}

// cost returns what an entry counts toward a chunk.
func (t task) cost(s *routed.Store, e *store.Entry) int {
	switch {
	case e.Object.Name != "" && t.loads:
		return loadCost
	case t.NoValues && !s.Traits.Shared:
		return t.leastCost
	}
	return max(t.leastCost, 1+(s.Inline(e.Size)+len(e.Key)+len(e.Meta))/entryBytes)
}
