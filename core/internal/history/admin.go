package history

import (
	"context"
	"math"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// Create declares a journal, unless it stands already.
func (s Service) Create(ctx context.Context, o *op.JournalCreate) (*op.Journal, error) {
	var j *catalog.Journal
	err := s.Store.EditCatalog(ctx, func(c *catalog.Catalog) (err error) {
		j, err = c.AddJournal(*o, s.Store.Now(), s.Store.Traits.Shared)
		return err
	})
	if err != nil {
		return nil, err
	}
	created, err := s.describe(ctx, j)
	if err != nil {
		return j.Reply(), nil // it stands, so a revision of 0 is better than an error
	}
	return created, nil
}

// Drop starts a journal's removal, and returns it as it was.
func (s Service) Drop(ctx context.Context, name string) (*op.Journal, error) {
	missing := op.Errorf(op.ErrNotFound, "there is no journal named %q", name)
	l, err := s.Store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	named := l.FindJournal(func(j *catalog.Journal) bool { return j.Name == name })
	if named == nil {
		return nil, missing
	}
	described, err := s.describe(ctx, named)
	if err != nil {
		return nil, err
	}
	err = s.Store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		j := c.FindJournal(withID(named.ID))
		if j == nil {
			return missing
		}
		j.Drop(s.Store.Now(), s.Store.Traits.Shared)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.Watchers.Announce(named.ID, math.MaxInt64) // every wait ends, and learns of the drop
	return described, nil
}

// List returns the journals that have not been dropped.
func (s Service) List(ctx context.Context) (*op.Journals, error) {
	l, err := s.Store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	list := &op.Journals{Journals: []op.Journal{}}
	for _, j := range l.Journals {
		if j.Dropped {
			continue
		}
		described, err := s.describe(ctx, &j)
		if err != nil {
			return nil, err
		}
		list.Journals = append(list.Journals, *described)
	}
	return list, nil
}

// describe returns a journal as callers see it, with its newest revision.
func (s Service) describe(ctx context.Context, j *catalog.Journal) (*op.Journal, error) {
	described := j.Reply()
	err := s.Store.View(ctx, func(v *routed.View) error {
		r, err := journal.Open(ctx, v, j)
		if err != nil {
			return err
		}
		described.Revision = r.Head.Revision
		return nil
	})
	return described, err
}
