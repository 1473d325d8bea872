package client

import (
	"context"

	"github.com/ringkv/ringkv/core/op"
)

// CreateToken makes a token. Only this reply holds its secret.
func (c *Client) CreateToken(ctx context.Context, o op.TokenCreate) (*op.Token, error) {
	return call[op.Token](ctx, c, &o)
}

// Tokens lists the tokens.
func (c *Client) Tokens(ctx context.Context) ([]op.Token, error) {
	reply, err := call[op.Tokens](ctx, c, &op.TokenList{})
	if err != nil {
		return nil, err
	}
	return reply.Tokens, nil
}

// RotateToken gives a token a new secret. Only this reply holds it.
func (c *Client) RotateToken(ctx context.Context, o op.TokenRotate) (*op.Token, error) {
	return call[op.Token](ctx, c, &o)
}

// RevokeToken ends a token, everywhere within 10 s.
func (c *Client) RevokeToken(ctx context.Context, name string) (*op.Token, error) {
	return call[op.Token](ctx, c, &op.TokenRevoke{Name: name})
}

// WhoAmI describes the client's own token.
func (c *Client) WhoAmI(ctx context.Context) (*op.Token, error) {
	return call[op.Token](ctx, c, &op.WhoAmI{})
}

// MintToken makes a short-lived token with some of the client's rights. Only this reply holds its secret.
func (c *Client) MintToken(ctx context.Context, o op.TokenMint) (*op.Token, error) {
	return call[op.Token](ctx, c, &o)
}

// EndToken ends the client's own minted token, or all that it has minted for a subject, everywhere within 10 s.
func (c *Client) EndToken(ctx context.Context, o op.TokenEnd) (*op.Token, error) {
	return call[op.Token](ctx, c, &o)
}

// CreateTrust makes a rule that lets in an issuer's JWTs, or requests with no token.
func (c *Client) CreateTrust(ctx context.Context, o op.TrustCreate) (*op.TrustRule, error) {
	return call[op.TrustRule](ctx, c, &o)
}

// Trusts lists the trust rules.
func (c *Client) Trusts(ctx context.Context) ([]op.TrustRule, error) {
	reply, err := call[op.TrustRules](ctx, c, &op.TrustList{})
	if err != nil {
		return nil, err
	}
	return reply.Rules, nil
}

// DropTrust ends a trust rule, everywhere within 10 s, and returns it as it was.
func (c *Client) DropTrust(ctx context.Context, name string) (*op.TrustRule, error) {
	return call[op.TrustRule](ctx, c, &op.TrustDrop{Name: name})
}
