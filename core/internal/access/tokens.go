package access

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// defaultGrace is how long a rotated token's old secret works, unless it can mint.
const defaultGrace = time.Hour

// CreateToken stores a new token, and returns it with its secret.
func (a *Authority) CreateToken(ctx context.Context, o *op.TokenCreate) (token *op.Token, err error) {
	secret, hash := newSecret(o.Name)
	stored := storedName{
		SHA256:     hash,
		Access:     o.Access,
		Prefix:     []byte(o.Prefix),
		DefaultTTL: max(o.DefaultTTL, 0),
		Grants:     o.Grants.All(),
		Rate:       o.Rate,
		Mint:       o.Mint,
	}
	if stored.needsFormat3() {
		if err := a.prepareFormat3Name(ctx, o.Name); err != nil {
			return nil, err
		}
	}
	err = a.Store.Write(ctx, func(d *routed.Draft) error {
		cell, err := freeName(ctx, d, o.Name)
		if err != nil {
			return err
		}
		e := stored.entry(d)
		e.Expires = routed.Expiry(d.Now, o.TTL)
		cell.Write(e)
		token = stored.describe(o.Name, e, d.Now)
		token.Token = secret
		return d.Commit(ctx)
	})
	return token, err
}

// prepareFormat3Name raises the store's format for a new name, unless that will be refused anyway.
func (a *Authority) prepareFormat3Name(ctx context.Context, name string) error {
	err := a.Store.Write(ctx, func(d *routed.Draft) error {
		_, err := freeName(ctx, d, name)
		return err
	})
	if err != nil {
		return err
	}
	return a.Store.UseFormat(ctx, catalog.Format3)
}

// freeName returns the cell of a name that no token or rule has.
func freeName(ctx context.Context, d *routed.Draft, name string) (*routed.Cell, error) {
	if err := d.Fetch(ctx, store.Read{}, nameItem(name)); err != nil {
		return nil, err
	}
	cell := d.Cell(nameItem(name))
	if cell.Before != nil {
		return nil, op.Errorf(op.ErrExists, "a token or trust rule named %q exists; remove it or choose another name", name)
	}
	return cell, nil
}

// tokenNamed returns the cell of a token, and what it holds.
func tokenNamed(ctx context.Context, d *routed.Draft, name string) (*routed.Cell, storedName, error) {
	if err := d.Fetch(ctx, store.Read{}, nameItem(name)); err != nil {
		return nil, storedName{}, err
	}
	cell := d.Cell(nameItem(name))
	if cell.Before == nil {
		return nil, storedName{}, op.Errorf(op.ErrNotFound, "there is no token named %q", name)
	}
	stored, err := decodeName(ctx, d.View, name, cell.Before)
	if err == nil && stored.isRule() {
		err = op.Errorf(op.ErrNotFound, "%q is a trust rule, not a token; trust.drop ends it", name)
	}
	return cell, stored, err
}

// RotateToken gives a token a new secret, and lets the old one work for a while.
func (a *Authority) RotateToken(ctx context.Context, o *op.TokenRotate) (token *op.Token, err error) {
	defer a.accepted.forgetAll()
	secret, hash := newSecret(o.Name)
	err = a.Store.Write(ctx, func(d *routed.Draft) error {
		cell, stored, err := tokenNamed(ctx, d, o.Name)
		if err != nil {
			return err
		}
		stored.OldSHA256 = stored.SHA256
		stored.OldUntil = routed.Expiry(d.Now, graceOf(o, stored))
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

func graceOf(o *op.TokenRotate, stored storedName) op.TTL {
	switch {
	case o.Grace != nil:
		return op.TTL(*o.Grace)
	case stored.Mint != 0: // what the old secret has minted ends with it
		return stored.Mint
	}
	return op.TTL(defaultGrace)
}

// RevokeToken ends a token: at once in this process, and within recheckAfter in the others.
func (a *Authority) RevokeToken(ctx context.Context, name string) error {
	defer a.accepted.forgetAll()
	return a.Store.Write(ctx, func(d *routed.Draft) error {
		cell, _, err := tokenNamed(ctx, d, name)
		if err != nil {
			return err
		}
		cell.Write(nil)
		d.Frees = true
		return d.Commit(ctx)
	})
}

// ListTokens returns the named tokens, in order of name.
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
				stored, err := decodeName(ctx, v, e.Key, e)
				if err != nil {
					return err
				}
				if !stored.isRule() {
					list.Tokens = append(list.Tokens, *stored.describe(e.Key, e, v.Now))
				}
			}
			if last == "" {
				return nil
			}
			rest = rest.After(last)
		}
	})
	return list, err
}
