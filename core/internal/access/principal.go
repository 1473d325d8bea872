// Package access knows who a caller is and what it may do. It is the only code that
// compares a key with a grant.
//
// An Authority turns a token into a Principal: an identity and its grants. The Principal then
// allows or refuses each operation (authorize.go), and narrows each range of keys (ranges.go).
// Besides the admin's, there are three kinds of token, each a credential with a file of its own:
//
//   - A named token, which an admin creates (named.go, tokens.go).
//   - A minted token, which a caller with "mint" makes from its own rights (minted.go, mint.go).
//   - A JWT, which a trust rule lets in (jwt.go, rules.go, trust.go, renew.go).
//
// A request with no token has the grants of the public rules (public.go). A process takes what the
// store said of a credential to hold for ten seconds (accepted.go). Only a token's SHA-256 is ever stored.
package access

import (
	"cmp"
	"slices"

	"github.com/ringkv/ringkv/core/op"
)

// A Principal is an identity and its rights. Nothing changes one once it is made.
type Principal struct {
	// Identity is the author of its changes. It also owns its idempotency keys and its rate.
	Identity string
	// DefaultTTL is the expiry of its writes that name none.
	DefaultTTL op.TTL

	admin  bool
	grants []op.Grant
	// rate is how many writes it may make in a minute, or 0 for any number.
	rate int
	// mint is the longest life that it may give a minted token, or 0 if it may mint none.
	mint op.TTL
	// origin is the token or rule that it came by.
	origin origin
	// credential is what proved it, or nil if it needs none.
	credential credential
}

// These principals have no token of their own.
var (
	// Owner may do everything.
	Owner = &Principal{Identity: "(admin)", admin: true, grants: adminGrants}
	// Invoker is whoever AWS lets invoke the function. It may read and write every key.
	Invoker = &Principal{Identity: "(invoker)", grants: []op.Grant{{Access: op.AccessWrite, History: true}}}
)

var adminGrants = []op.Grant{{Access: op.AccessWrite, History: true, MaxSize: op.MaxLargeValue}}

// HasCredential reports whether p came by a credential that was made for it.
func (p *Principal) HasCredential() bool { return p.credential != nil }

// level is the most that p may do anywhere.
func (p *Principal) level() op.Access {
	switch {
	case p.admin:
		return op.AccessAdmin
	case slices.ContainsFunc(p.grants, func(g op.Grant) bool { return g.Access == op.AccessWrite }):
		return op.AccessWrite
	case len(p.grants) > 0:
		return op.AccessRead
	}
	return ""
}

// includes reports whether one level of access allows all that another does.
func includes(held, needed op.Access) bool {
	levels := []op.Access{op.AccessRead, op.AccessWrite, op.AccessAdmin}
	return slices.Index(levels, held) >= slices.Index(levels, needed)
}

// maxSizeOf returns the most bytes that a grant lets a new value have.
func maxSizeOf(g op.Grant) int64 { return cmp.Or(g.MaxSize, op.MaxValue) }

// Describe returns the reply to whoami.
func (p *Principal) Describe() *op.Token {
	token := &op.Token{
		Name:       p.Identity,
		Access:     p.level(),
		Grants:     new(op.Grants(slices.Clone(p.grants))),
		DefaultTTL: p.DefaultTTL,
		Rate:       p.rate,
		Mint:       p.mint,
	}
	if len(p.grants) == 1 {
		token.Prefix = p.grants[0].Prefix
	}
	return token
}
