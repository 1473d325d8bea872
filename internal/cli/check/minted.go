package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

const (
	mintedLife    = op.TTL(2 * time.Minute)
	mintedMaxSize = 4
	// endDelay is how long other containers may take to learn that a token has ended.
	endDelay = 10 * time.Second
)

// mintedToken mints tokens for a part of the check's keys, and tries each of their limits.
func (s *session) mintedToken(ctx context.Context) (string, error) {
	minter := s.client
	switch {
	case s.self.Mint > 0:
	case s.self.Access != op.AccessAdmin || s.scratch:
		return "not tried, since this token can neither mint nor make one that can", nil
	case !s.mayRaiseFormat && !s.usesFormat3(ctx):
		return "not tried, since the previous release could then not open the store; add --mint to try it anyway", nil
	default:
		name := strings.TrimSuffix(s.prefix, "/")
		grants := &op.Grants{{Prefix: s.prefix, Access: op.AccessWrite}}
		token, err := s.client.CreateToken(ctx, op.TokenCreate{Name: name, Grants: grants, Mint: mintedLife, TTL: keyLife})
		if err != nil {
			return "", err
		}
		defer func() { _, _ = s.client.RevokeToken(context.WithoutCancel(ctx), name) }() // or else it expires
		if minter, err = s.connect(token.Token); err != nil {
			return "", err
		}
	}
	if err := s.tryGrants(ctx, minter); err != nil {
		return "", err
	}
	return "", s.tryRate(ctx, minter)
}

// usesFormat3 reports whether the store surely has something that the previous release refuses.
func (s *session) usesFormat3(ctx context.Context) bool {
	rules, _ := s.client.Trusts(ctx) // in doubt, it has none
	tokens, _ := s.client.Tokens(ctx)
	return len(rules) > 0 || slices.ContainsFunc(tokens, func(t op.Token) bool {
		return t.Mint > 0 || t.Rate > 0 || len(t.Grants.All()) > 1
	})
}

// mint returns the holder of a token for the keys under the check's "own/".
func (s *session) mint(ctx context.Context, minter *client.Client, rate int) (*client.Client, error) {
	o := op.TokenMint{
		Grants: &op.Grants{{Prefix: s.prefix + "own/", Access: op.AccessWrite, MaxSize: mintedMaxSize}},
		TTL:    mintedLife,
		Rate:   rate,
	}
	if s.self.Mint > 0 {
		o.TTL = min(o.TTL, s.self.Mint)
	}
	if !strings.Contains(s.self.Name, "/") { // a caller that came by a JWT gives no subject
		o.Subject = newPrefix()
	}
	token, err := minter.MintToken(ctx, o)
	if err != nil {
		return nil, err
	}
	return s.connect(token.Token)
}

func (s *session) putAs(ctx context.Context, holder *client.Client, name, value string) error {
	_, err := holder.Put(ctx, op.Put{Key: s.prefix + name, Value: value, TTL: keyLife})
	return err
}

func (s *session) tryGrants(ctx context.Context, minter *client.Client) error {
	holder, err := s.mint(ctx, minter, 0)
	if err != nil {
		return err
	}
	if err := s.putAs(ctx, holder, "own/a", "v"); err != nil {
		return err
	}
	err = errors.Join(
		refusedAs(op.ErrForbidden, "a write outside its grant", s.putAs(ctx, holder, "other", "v")),
		refusedAs(op.ErrTooLarge, "a value past its max_size", s.putAs(ctx, holder, "own/a", strings.Repeat("v", mintedMaxSize+1))))
	if err != nil {
		return err
	}
	if _, err := holder.EndToken(ctx, op.TokenEnd{}); err != nil {
		return err
	}
	for start := time.Now(); ; {
		late := time.Since(start) > endDelay
		if _, err := holder.WhoAmI(ctx); err != nil || late {
			return refusedAs(op.ErrUnauthorized, "a request after token.end", err)
		}
		if err := sleep.For(ctx, time.Second); err != nil {
			return err
		}
	}
}

// tryRate makes up to three writes at a rate of one, since a new minute may begin among them.
func (s *session) tryRate(ctx context.Context, minter *client.Client) error {
	if strings.Contains(s.self.Name, "/") { // the rate would be the caller's own identity's
		return nil
	}
	holder, err := s.mint(ctx, minter, 1)
	if err != nil {
		return err
	}
	for i := 0; i < 3 && err == nil; i++ {
		err = s.putAs(ctx, holder, "own/a", "v")
	}
	return refusedAs(op.ErrRateLimited, "a write past its rate", err)
}

func refusedAs(code op.Code, what string, err error) error {
	switch {
	case errors.Is(err, code):
		return nil
	case err == nil:
		return fmt.Errorf("a minted token was allowed %s", what)
	}
	return fmt.Errorf("%s: %w", what, err)
}
