package core

import (
	"context"
	"math"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
)

func (m *Manager) createJournal(ctx context.Context, _ Caller, o *op.JournalCreate) (*op.Journal, error) {
	if err := m.refuseScratch("a journal"); err != nil {
		return nil, err
	}
	var j *catalog.Journal
	if err := m.store.EditCatalog(ctx, func(c *catalog.Catalog) (err error) {
		j, err = c.AddJournal(*o, m.store.Now(), m.store.Traits.Shared)
		return err
	}); err != nil {
		return nil, err
	}
	created, _ := m.describeJournal(ctx, j) // it stands, so a revision of 0 is better than an error
	return created, nil
}

func (m *Manager) dropJournal(ctx context.Context, _ Caller, o *op.JournalDrop) (dropped *op.Journal, err error) {
	named := func(j *catalog.Journal) bool { return j.Name == o.Name }
	missing := op.Errorf(op.ErrNotFound, "there is no journal named %q", o.Name)
	l, err := m.store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	was := l.FindJournal(named)
	if was == nil {
		return nil, missing
	}
	if dropped, err = m.describeJournal(ctx, was); err != nil {
		return nil, err
	}
	err = m.store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		j := c.FindJournal(withID(was.ID))
		if j == nil {
			return missing
		}
		j.Drop(m.store.Now(), m.store.Traits.Shared)
		return nil
	})
	if err == nil {
		m.watchers.Announce(was.ID, math.MaxInt64)
	}
	return dropped, err
}

func withID(id int) func(*catalog.Journal) bool {
	return func(j *catalog.Journal) bool { return j.ID == id }
}

func (m *Manager) listJournals(ctx context.Context, _ Caller, _ *op.JournalList) (*op.Journals, error) {
	l, err := m.store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	list := &op.Journals{Journals: []op.Journal{}}
	for _, j := range l.Journals {
		if j.Dropped {
			continue
		}
		described, err := m.describeJournal(ctx, &j)
		if err != nil {
			return nil, err
		}
		list.Journals = append(list.Journals, *described)
	}
	return list, nil
}

// describeJournal returns all but the revision even with an error.
func (m *Manager) describeJournal(ctx context.Context, j *catalog.Journal) (*op.Journal, error) {
	described := j.Reply()
	return described, m.store.View(ctx, func(v *routed.View) error {
		r, err := journal.Open(ctx, v, j)
		if err == nil {
			described.Revision = r.Head.Revision
		}
		return err
	})
}

func (m *Manager) erase(ctx context.Context, caller Caller, o *op.JournalErase) (*op.Erased, error) {
	q := &journalRequest{kind: o.Kind(), evenStarting: true}
	if err := m.locate(ctx, q, caller, o.Key, nil, o.Cursor, 1); err != nil {
		return nil, err
	}
	var r *journal.Reader
	var span journal.Span
	for start, begun := time.Now(), false; ; begun = true {
		err := m.store.Write(ctx, func(d *routed.Draft) (err error) {
			if r == nil {
				if r, err = q.open(ctx, d.View); err != nil {
					return err
				}
				if span = (journal.Span{After: max(span.After, r.Head.Floor), UpTo: r.Head.Revision}); q.resumeAt != nil {
					span.After = max(span.After, q.resumeAt[0])
				}
			}
			if span, err = r.Erase(ctx, d, o.Key, span); err != nil {
				r = nil
			}
			return err
		})
		switch {
		case err != nil && !begun:
			return nil, err
		case err != nil: // an error would deny what has been erased
			requestlog.Failure(ctx, m.store.Log, requestlog.Request{Via: "erase", Kind: o.Kind(), Caller: caller.Name()}, reply.Error(err))
		case span.IsEmpty():
			return &op.Erased{Key: o.Key}, nil
		case !timeIsUp(ctx, start):
			continue
		}
		return &op.Erased{Key: o.Key, Cursor: q.cursor(span.After)}, nil
	}
}
