// Package access knows who a caller is and what it may do. It is the only code that
// compares a key with a grant.
//
// An Authority turns a token into a Principal: an identity and its grants. The
// Principal then allows or refuses each operation, and narrows each range of keys.
// The Authority also creates, rotates and revokes the stored tokens.
package access

import (
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Principal is an identity and its rights. Nothing changes one once it is made.
type Principal struct {
	// Identity is the author of its changes, and owns its idempotency keys.
	Identity string
	// DefaultTTL is the expiry of its writes that name none.
	DefaultTTL op.TTL

	admin bool
	grant grant
	// credential is what proved it, or nil if a front vouches for it.
	credential credential
}

// A grant is the right to the keys that start with a prefix.
type grant struct {
	prefix string
	write  bool
}

// These principals have no token of their own.
var (
	// Owner may do everything.
	Owner = &Principal{Identity: "(admin)", admin: true, grant: grant{write: true}}
	// Invoker is whoever AWS lets invoke the function. It may read and write every key.
	Invoker = &Principal{Identity: "(invoker)", grant: grant{write: true}}
)

// HasCredential reports whether p came by a credential that was made for it.
func (p *Principal) HasCredential() bool { return p.credential != nil }

// level is the most that p may do anywhere.
func (p *Principal) level() op.Access {
	switch {
	case p.admin:
		return op.AccessAdmin
	case p.grant.write:
		return op.AccessWrite
	}
	return op.AccessRead
}

func (p *Principal) hasLevel(needed op.Access) bool {
	levels := []op.Access{op.AccessRead, op.AccessWrite, op.AccessAdmin}
	return slices.Index(levels, p.level()) >= slices.Index(levels, needed)
}

// Authorize checks the access that an operation needs, and the keys that it names.
// A range of keys is not refused but narrowed, by Narrow. A batch is allowed as a
// whole, and each of its members is then authorized by itself.
func (p *Principal) Authorize(o op.Op) error {
	if txn, ok := o.(*op.Txn); ok {
		for i, member := range txn.Ops {
			if err := p.Authorize(member); err != nil {
				return op.At(i, err)
			}
		}
	}
	if needed := op.Describe(o).Access; !p.hasLevel(needed) {
		return op.Errorf(op.ErrForbidden, "%s needs a token with %s access", o.Kind(), needed)
	}
	if member, ok := o.(op.Member); ok {
		return p.Reach(member.Target())
	}
	return nil
}

// AuthorizeStore checks that p has an access to every key. what names the request, for the refusal.
func (p *Principal) AuthorizeStore(what string, needed op.Access) error {
	switch {
	case !p.hasLevel(needed):
		return op.Errorf(op.ErrForbidden, "%s needs a token with %s access", what, needed)
	case p.Reach("") != nil:
		return op.Errorf(op.ErrForbidden, "%s needs a token with no prefix", what)
	}
	return nil
}

// Reach refuses a key, or a prefix of keys, that p may not read.
func (p *Principal) Reach(key string) error {
	if !strings.HasPrefix(key, p.grant.prefix) {
		return op.Errorf(op.ErrForbidden, "that lies outside this token's prefix")
	}
	return nil
}

// Narrow returns the part of a range that p may read.
func (p *Principal) Narrow(r store.Range) store.Range { return routed.Under(r, p.grant.prefix) }

// Describe returns the reply to whoami.
func (p *Principal) Describe() *op.Token {
	return &op.Token{Name: p.Identity, Access: p.level(), Prefix: p.grant.prefix, DefaultTTL: p.DefaultTTL}
}
