package maintain

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// advanceChange is the chore that does a page of the pending change's work, or takes its next step.
//
// On DynamoDB, moving an entry of up to 1 KB takes five write units: four to copy it, and one to remove
// the old copy. A move also scans the old nodes twice and the new ones once, and reads each entry that it copies.
func (m *Maintainer) advanceChange(ctx context.Context) (status, error) {
	l, err := m.Store.LatestLayout(ctx)
	if err != nil {
		return status{}, err
	}
	c, ok := l.Pending(m.Store.Wanted)
	if !ok {
		return status{}, nil
	}
	s := status{pending: c.String()}
	if m.Passive {
		return status{pending: s.pending + ", which is left to another process: KV_MAINTAIN is false", waiting: true}, nil
	}
	done, advanced, err := m.doTasks(ctx, l, tasksOf(l, c))
	s.advanced = advanced
	if failure, ok := errors.AsType[*index.BuildError](err); ok {
		return s, m.failIndex(ctx, c.Index.ID, failure.Reason)
	}
	switch {
	case errors.Is(err, errOvertaken):
		s.waiting = true
		return s, nil
	case errors.Is(err, routed.ErrRetry):
		return s, nil
	case err != nil || !done:
		return s, err
	case !m.stepIsOver(l, l.SteppedAt):
		s.waiting = true
		return s, nil
	}
	err = m.takeStep(ctx, l, c)
	s.advanced = err == nil
	return s, err
}

// stepIsOver reports whether every process has learnt of a step that was taken at the given time.
func (m *Maintainer) stepIsOver(l *catalog.Layout, steppedAt int64) bool {
	return !m.Store.Traits.Shared || m.Store.Now() >= steppedAt+l.StepMS
}

// takeStep moves the change on by one step, unless the catalog has moved on since l.
func (m *Maintainer) takeStep(ctx context.Context, l *catalog.Layout, pending catalog.Change) error {
	var reached *catalog.Step // nil if no step was taken
	err := m.Store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		reached = nil
		current, ok := c.Pending(m.Store.Wanted)
		if ok && c.Epoch == l.Epoch && current.String() == pending.String() {
			reached = new(c.Advance(current, m.Store.Wanted, m.Store.Now(), m.Skip))
		}
		return nil
	})
	if err == nil && reached != nil {
		m.Store.Log.InfoContext(ctx, "took a step", slog.String("change", pending.String()), slog.String("next", string(*reached)))
	}
	return err
}

// failIndex marks an index that is being backfilled as failed, so that it is removed.
func (m *Maintainer) failIndex(ctx context.Context, id int, reason string) error {
	return m.Store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		i := slices.IndexFunc(c.Indexes, func(x catalog.Index) bool { return x.ID == id })
		if i >= 0 && c.Indexes[i].Step == catalog.Backfill {
			c.Indexes[i].Failure = reason
			m.Store.Log.WarnContext(ctx, "an index cannot be built; index.list says why", slog.String("index", c.Indexes[i].Name))
		}
		return nil
	})
}
