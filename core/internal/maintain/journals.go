package maintain

import (
	"context"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// tendJournals is the chore that does a little for each journal: a step, a page of trimming or one of sweeping.
// It needs no checkpoint, since what is done is gone.
func (m *Maintainer) tendJournals(ctx context.Context) (all status, err error) {
	l, err := m.Store.Layout(ctx)
	if err != nil || m.Passive {
		return all, err
	}
	var faults []error
	for i := range l.Journals {
		s, err := m.tend(ctx, l, &l.Journals[i])
		faults = append(faults, err)
		all.advanced = all.advanced || s.advanced
		// Work that can go on is told of before work that waits.
		if s.pending != "" && (all.pending == "" || all.waiting) {
			all.pending = s.pending
			all.waiting = s.waiting
		}
	}
	return all, errors.Join(faults...)
}

// tend does a little for one journal.
func (m *Maintainer) tend(ctx context.Context, l *catalog.Layout, j *catalog.Journal) (status, error) {
	if j.IsReady() {
		trimmed, err := m.removeRows(ctx, j)
		if !trimmed {
			return status{}, err
		}
		return status{pending: "trimming journal " + j.Name, advanced: true}, err
	}
	s := status{pending: "starting journal " + j.Name}
	if j.Dropped {
		s.pending = "removing journal " + j.Name
	}
	if j.Step == catalog.Sweep {
		swept, err := m.removeRows(ctx, j)
		if swept || err != nil {
			s.advanced = swept
			return s, err
		}
	} else if !m.stepIsOver(l, j.SteppedAt) {
		s.waiting = true
		return s, nil
	}
	err := m.stepJournal(ctx, j)
	s.advanced = err == nil
	return s, err
}

// removeRows sweeps a page of a dropped journal, or trims one of a ready journal, and reports whether there was any.
func (m *Maintainer) removeRows(ctx context.Context, j *catalog.Journal) (removed bool, err error) {
	err = m.Store.Write(ctx, func(d *routed.Draft) (err error) {
		d.InBackground()
		limit := 2 * m.journalPace.chunk() // a delete needs no check beside it
		stillStands := d.FindJournal(func(current *catalog.Journal) bool { return current.ID == j.ID }) != nil
		switch {
		case j.Dropped:
			removed, err = journal.Sweep(ctx, d.View, j, limit)
		case stillStands:
			removed, err = journal.Trim(ctx, d, j, limit)
		}
		return err
	})
	if removed || err != nil {
		m.journalPace.adjust(ctx, err)
	}
	return removed, err
}

// stepJournal takes a journal's next step, unless it has moved on since j.
func (m *Maintainer) stepJournal(ctx context.Context, j *catalog.Journal) error {
	// By now every process writes a starting journal, so nothing after this revision is missing.
	var r *journal.Reader
	err := m.Store.View(ctx, func(v *routed.View) (err error) {
		r, err = journal.Open(ctx, v, j)
		return err
	})
	if err != nil {
		return err
	}
	isUnchanged := func(current catalog.Journal) bool {
		return current.ID == j.ID && current.Step == j.Step && current.Dropped == j.Dropped
	}
	return m.Store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		if i := slices.IndexFunc(c.Journals, isUnchanged); i >= 0 {
			c.Journals[i].Advance(m.Store.Now(), r.Head.Revision)
		}
		return nil
	})
}
