package access

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

const publicIdentity = "(public)"

// NoToken is the refusal of a request that has no token, and needs one.
func NoToken() error {
	return op.Errorf(op.ErrUnauthorized, "a token is needed: send Authorization: Bearer TOKEN")
}

// IsPublic reports whether p stands for a request with no token.
func (p *Principal) IsPublic() bool { return p.Identity == publicIdentity }

// AuthenticatePublic is Authenticate for a request with no token.
func (a *Authority) AuthenticatePublic(ctx context.Context, o op.Op) (*Principal, *Prefetch, error) {
	if o != nil && !mayBePublic(o) {
		return nil, nil, NoToken()
	}
	l := a.newLookup(o)
	earlier := a.trust.latest.Load()
	wasPublic := earlier != nil && earlier.public != nil
	if wasPublic {
		l.expect(earlier.public)
	}
	rules, err := a.currentRules(ctx, l)
	switch {
	case err != nil && wasPublic:
		return nil, nil, err
	case err != nil || rules.public == nil: // a stranger learns nothing of the store's state
		return nil, nil, NoToken()
	}
	return rules.public, l.prefetch, nil
}

func mayBePublic(o op.Op) bool {
	switch o := o.(type) {
	case *op.Get:
		return o.Revision == nil
	case *op.List:
		return true
	}
	return false
}

// authorizePublic narrows nothing: a program that has lost its token must not quietly see less.
func (p *Principal) authorizePublic(o op.Op) error {
	if !mayBePublic(o) {
		return NoToken()
	}
	var allowed bool
	switch o := o.(type) {
	case *op.Get:
		allowed = p.allows(o.Key, NeedOf(o))
	case *op.List:
		asked := routed.Under(store.Range{Start: o.Start, End: o.End}, o.Prefix)
		allowed = slices.ContainsFunc(p.grants, func(g op.Grant) bool { return liesUnder(asked, g.Prefix) })
	}
	if !allowed {
		return NoToken()
	}
	return nil
}

func liesUnder(r store.Range, prefix string) bool {
	under := routed.Under(r, prefix)
	return under.Start == r.Start && under.End == r.End
}
