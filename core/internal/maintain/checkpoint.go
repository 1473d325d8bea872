package maintain

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

const checkpointName = "place"

// A Checkpoint is how far the tasks of a step have come. Its JSON is part of the stored format.
type Checkpoint struct {
	// Epoch is the catalog's, during that step.
	Epoch int64 `json:"epoch"`
	// Task is a position in the step's list of tasks, and After the last key that it has done.
	Task    int    `json:"task"`
	After   []byte `json:"after,omitempty"`
	Scanned int64  `json:"scanned"`
	Written int64  `json:"written"`
	// Stalls counts the slices since that have got no further.
	Stalls int `json:"stalls,omitempty"`
}

// ReadCheckpoint returns the checkpoint of l's step, and the entry to replace with the next.
func ReadCheckpoint(ctx context.Context, s *routed.Store, l *catalog.Layout) (p Checkpoint, saved *store.Entry, err error) {
	saved, err = s.ReadSystem(ctx, checkpointName, &p)
	if p.Epoch < l.Epoch { // it is that of an earlier step
		p = Checkpoint{Epoch: l.Epoch}
	}
	return p, saved, err
}

// countStall keeps the count in the checkpoint, since each slice may run in another
// container. If the store will not even take that, the process's own count serves.
func (m *Maintainer) countStall(ctx context.Context) int {
	l, err := m.Store.Layout(ctx)
	if err != nil || m.Passive {
		return 0
	}
	if _, pending := l.Pending(m.Store.Wanted); !pending {
		return 0
	}
	p, saved, err := ReadCheckpoint(ctx, m.Store, l)
	if err != nil {
		return 0
	}
	p.Stalls++
	if err := m.Store.SwapSystem(ctx, checkpointName, saved, p); err != nil {
		return 0
	}
	return p.Stalls
}
