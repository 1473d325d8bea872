package access

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A mintedToken is a credential that token.mint made: "rkv_SECRET". It holds while three entries say so:
// its own, which expires with it; its minter's name; and the mark of its subject's last token.end.
//
// It is stored and not signed, so the store holds no key from which one could be made. Since each check
// reads the minter's entry, one write revokes all that it has minted.
type mintedToken struct {
	secret Hash
	// stored is nil until its entry has been read once. It names the other two.
	stored *storedMint
}

// A storedMint is a minted token's entry. Its JSON is part of the stored format.
type storedMint struct {
	Identity string `json:"identity"`
	// Minter and Proof are its origin.
	Minter string `json:"minter"`
	Proof  []byte `json:"proof"`
	// LastEnd is the version of its endItem when it was minted, or "" if there was none.
	// So no two clocks are compared, to tell whether a token.end came before it or after.
	LastEnd string `json:"last_end,omitempty"`

	Grants     []op.Grant `json:"grants"`
	Rate       int        `json:"rate,omitempty"`
	DefaultTTL op.TTL     `json:"default_ttl,omitempty"`
}

func (t mintedToken) hash() Hash { return t.secret }

func (t mintedToken) principal() *Principal {
	p := &Principal{
		Identity:   t.stored.Identity,
		DefaultTTL: t.stored.DefaultTTL,
		grants:     t.stored.Grants,
		rate:       t.stored.Rate,
		origin:     origin{name: t.stored.Minter},
		credential: t,
	}
	copy(p.origin.proof[:], t.stored.Proof)
	return p
}

func (t mintedToken) check(ctx context.Context, l *lookup) (verdict, error) {
	if t.stored == nil {
		if err := t.load(ctx, l); err != nil {
			return verdict{}, err
		}
	}
	found := verdict{principal: t.principal(), asked: l.Store.Clock()}
	l.expect(found.principal)
	items := []catalog.Item{mintedItem(t.secret), nameItem(t.stored.Minter), endItem(t.stored.Identity)}
	err := l.read(ctx, items, func(v *routed.View, entries []*store.Entry) error {
		own, minter, lastEnd := entries[0], entries[1], entries[2]
		if own == nil || lastEnd != nil && lastEnd.Version != t.stored.LastEnd {
			return invalidToken()
		}
		_, minterExpires, err := found.principal.origin.confirm(ctx, v, minter)
		found.expires = earliest(own.Expires, minterExpires)
		return err
	})
	return found, err
}

// load reads the token's own entry.
func (t *mintedToken) load(ctx context.Context, l *lookup) error {
	l.expectNobody() // the read that follows can bring the record
	item := mintedItem(t.secret)
	return l.read(ctx, []catalog.Item{item}, func(v *routed.View, entries []*store.Entry) error {
		if entries[0] == nil {
			return invalidToken()
		}
		t.stored = &storedMint{}
		return decode(ctx, v, item, entries[0], t.stored)
	})
}
