package core

import (
	"context"

	"github.com/ringkv/ringkv/core/op"
)

func trustRows() []anyRow {
	return []anyRow{
		request((*Manager).createRule).logged(adminWrite, func(o *op.TrustCreate) string { return o.Name }),
		request((*Manager).listRules),
		request((*Manager).dropRule).logged(adminWrite, func(o *op.TrustDrop) string { return o.Name }),
	}
}

func (m *Manager) createRule(ctx context.Context, _ Caller, o *op.TrustCreate) (*op.TrustRule, error) {
	if err := m.refuseScratch("a trust rule"); err != nil {
		return nil, err
	}
	return m.authority.CreateRule(ctx, o)
}

func (m *Manager) listRules(ctx context.Context, _ Caller, _ *op.TrustList) (*op.TrustRules, error) {
	return m.authority.ListRules(ctx)
}

func (m *Manager) dropRule(ctx context.Context, _ Caller, o *op.TrustDrop) (*op.TrustRule, error) {
	return m.authority.DropRule(ctx, o.Name)
}
