package core

import (
	"context"

	"github.com/ringkv/ringkv/core/op"
)

func tokenRows() []anyRow {
	return []anyRow{
		request((*Manager).createToken).logged(adminWrite, func(o *op.TokenCreate) string { return o.Name }),
		request((*Manager).listTokens),
		request((*Manager).rotateToken).logged(adminWrite, func(o *op.TokenRotate) string { return o.Name }),
		request((*Manager).revokeToken).logged(adminWrite, func(o *op.TokenRevoke) string { return o.Name }),
		request((*Manager).whoAmI),
		request((*Manager).mintToken),
		request((*Manager).endToken),
	}
}

func (m *Manager) createToken(ctx context.Context, _ Caller, o *op.TokenCreate) (*op.Token, error) {
	if err := m.refuseScratch("a token"); err != nil {
		return nil, err
	}
	return m.authority.CreateToken(ctx, o)
}

func (m *Manager) listTokens(ctx context.Context, _ Caller, _ *op.TokenList) (*op.Tokens, error) {
	return m.authority.ListTokens(ctx)
}

func (m *Manager) rotateToken(ctx context.Context, _ Caller, o *op.TokenRotate) (*op.Token, error) {
	return m.authority.RotateToken(ctx, o)
}

func (m *Manager) revokeToken(ctx context.Context, _ Caller, o *op.TokenRevoke) (*op.Token, error) {
	return &op.Token{Name: o.Name}, m.authority.RevokeToken(ctx, o.Name)
}

func (*Manager) whoAmI(_ context.Context, caller Caller, _ *op.WhoAmI) (*op.Token, error) {
	return caller.principal.Describe(), nil
}

func (m *Manager) mintToken(ctx context.Context, caller Caller, o *op.TokenMint) (*op.Token, error) {
	return m.authority.Mint(ctx, caller.principal, o)
}

func (m *Manager) endToken(ctx context.Context, caller Caller, o *op.TokenEnd) (*op.Token, error) {
	identity, err := m.authority.End(ctx, caller.principal, o.Subject)
	return &op.Token{Name: identity}, err
}
