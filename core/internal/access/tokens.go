package access

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// defaultGrace is how long a rotated token's old secret works.
const defaultGrace = time.Hour

func noSuchToken(name string) error {
	return op.Errorf(op.ErrNotFound, "there is no token named %q", name)
}

// CreateToken stores a new token, and returns it with its secret.
func (a *Authority) CreateToken(ctx context.Context, o *op.TokenCreate) (token *op.Token, err error) {
	secret, hash := newSecret(o.Name)
	stored := storedToken{SHA256: hash, Access: o.Access, Prefix: []byte(o.Prefix), DefaultTTL: max(o.DefaultTTL, 0)}
	taken := op.Errorf(op.ErrExists, "a token named %q exists; revoke it or choose another name", o.Name)
	err = a.Store.Write(ctx, func(d *routed.Draft) error {
		e := stored.entry(d)
		e.Expires = routed.Expiry(d.Now, o.TTL)
		token = stored.describe(o.Name, e, d.Now)
		token.Token = secret
		return setToken(ctx, d, o.Name, e, store.Absent, taken)
	})
	return token, err
}

// RotateToken gives a token a new secret, and lets the old one work for a while.
func (a *Authority) RotateToken(ctx context.Context, o *op.TokenRotate) (token *op.Token, err error) {
	defer a.accepted.forgetAll()
	secret, hash := newSecret(o.Name)
	grace := defaultGrace
	if o.Grace != nil {
		grace = *o.Grace
	}
	err = a.Store.Write(ctx, func(d *routed.Draft) error {
		if err := d.Fetch(ctx, store.Read{}, tokenItem(o.Name)); err != nil {
			return err
		}
		cell := d.Cell(tokenItem(o.Name))
		if cell.Before == nil {
			return noSuchToken(o.Name)
		}
		stored, err := decodeToken(cell.Before)
		if err != nil {
			return err
		}
		stored.OldSHA256 = stored.SHA256
		stored.OldUntil = routed.Expiry(d.Now, op.TTL(grace))
		stored.SHA256 = hash

		e := stored.entry(d)
		e.Modified = cell.Before.Modified
		e.Expires = cell.Before.Expires
		cell.Write(e)
		token = stored.describe(o.Name, e, d.Now)
		token.Token = secret
		return d.Commit(ctx)
	})
	return token, err
}

// RevokeToken ends a token: at once in this process, and within recheckAfter in the others.
func (a *Authority) RevokeToken(ctx context.Context, name string) error {
	defer a.accepted.forgetAll()
	return a.Store.Write(ctx, func(d *routed.Draft) error {
		return setToken(ctx, d, name, nil, store.Present, noSuchToken(name))
	})
}

// setToken writes or deletes a token's entry if it is as demanded, and else returns otherwise.
func setToken(ctx context.Context, d *routed.Draft, name string, e *store.Entry, demand store.Kind, otherwise error) error {
	cell := d.Cell(tokenItem(name))
	cell.If.Kind = demand
	cell.Write(e)
	err := d.Commit(ctx)
	if _, unmet := errors.AsType[*routed.UnmetError](err); unmet {
		return otherwise
	}
	return err
}

// ListTokens returns the tokens in order of name.
func (a *Authority) ListTokens(ctx context.Context) (list *op.Tokens, err error) {
	err = a.Store.View(ctx, func(v *routed.View) error {
		list = &op.Tokens{Tokens: []op.Token{}}
		rest := store.Range{Limit: op.MaxPage}
		for {
			entries, last, err := v.Walk(keyspace.Tokens, rest).Take(ctx, rest.Limit, 0)
			if err != nil {
				return err
			}
			for _, e := range entries {
				if e, err = v.WithValue(ctx, tokenItem(e.Key), e); err != nil {
					return err
				}
				stored, err := decodeToken(e)
				if err != nil {
					return err
				}
				list.Tokens = append(list.Tokens, *stored.describe(e.Key, e, v.Now))
			}
			if last == "" {
				return nil
			}
			rest = rest.After(last)
		}
	})
	return list, err
}
