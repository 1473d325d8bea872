package core

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
)

func indexRows() []anyRow {
	return []anyRow{
		request((*Manager).createIndex).logged(adminWrite, func(o *op.IndexCreate) string { return o.Name }),
		request((*Manager).listIndexes),
		request((*Manager).dropIndex).logged(adminWrite, func(o *op.IndexDrop) string { return o.Name }),
	}
}

func (m *Manager) createIndex(ctx context.Context, _ Caller, o *op.IndexCreate) (created *op.Index, err error) {
	if err := m.refuseScratch("an index"); err != nil {
		return nil, err
	}
	err = m.store.EditCatalog(ctx, func(c *catalog.Catalog) (err error) {
		created, err = c.AddIndex(o)
		return err
	})
	return created, err
}

func (m *Manager) dropIndex(ctx context.Context, _ Caller, o *op.IndexDrop) (dropped *op.Index, err error) {
	err = m.store.EditCatalog(ctx, func(c *catalog.Catalog) error {
		x, err := c.IndexNamed(o.Name)
		if err == nil {
			x.Dropped, dropped = true, x.Reply()
		}
		return err
	})
	return dropped, err
}

func (m *Manager) listIndexes(ctx context.Context, _ Caller, _ *op.IndexList) (*op.Indexes, error) {
	l, err := m.store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	return &op.Indexes{Indexes: l.IndexReplies()}, nil
}
