package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// A Hash is the SHA-256 of a token. Only that is ever stored.
type Hash = [sha256.Size]byte

// An Authority judges tokens and keeps them. It is safe for concurrent use.
type Authority struct {
	Store *routed.Store
	// AdminHashes are those of the tokens that stand for Owner.
	AdminHashes []Hash

	accepted acceptedTokens
}

// A credential is a token that only the store can confirm.
type credential interface {
	// hash names it among the accepted tokens.
	hash() Hash
	// check reads what the store says of it.
	check(context.Context, *lookup) (verdict, error)
}

// A verdict is whom a credential stands for.
type verdict struct {
	principal *Principal
	// expires is when it stops doing so, in Unix milliseconds, or 0 for never.
	expires int64
}

// A Prefetch is a record that was read in the same call as its caller's credential.
type Prefetch struct {
	// Entry is nil if the key is missing.
	Entry *store.Entry
}

func invalidToken() error {
	return op.Errorf(op.ErrUnauthorized, "the token is not valid; it may be mistyped, expired, rotated or revoked")
}

// Authenticate returns whom a token stands for.
//
// o is the operation that the caller will run first, or nil. If that is a plain get, and
// a token that was accepted before must be checked again, one call reads what both need.
// Only then is there a Prefetch.
func (a *Authority) Authenticate(ctx context.Context, token string, o op.Op) (*Principal, *Prefetch, error) {
	hash := sha256.Sum256([]byte(token))
	switch {
	case token != "" && a.isAdmin(hash):
		return Owner, nil, nil
	case strings.HasPrefix(token, keyspace.TokenMark):
		return a.judge(ctx, newNamedToken(token, hash), o)
	}
	return nil, nil, invalidToken()
}

// Confirm checks a principal's credential again, for a request that has waited.
func (a *Authority) Confirm(ctx context.Context, p *Principal) error {
	if p.credential == nil {
		return nil
	}
	_, _, err := a.judge(ctx, p.credential, nil)
	return err
}

// Issued reports whether a token has the form of those that the store issues.
func Issued(token string) bool { return strings.HasPrefix(token, keyspace.TokenMark) }

func (a *Authority) isAdmin(hash Hash) bool {
	for _, admin := range a.AdminHashes {
		if subtle.ConstantTimeCompare(hash[:], admin[:]) == 1 {
			return true
		}
	}
	return false
}

// judge asks the store about a credential, unless it has just done so.
func (a *Authority) judge(ctx context.Context, c credential, o op.Op) (*Principal, *Prefetch, error) {
	asked := a.Store.Clock()
	earlier, epoch := a.accepted.find(c.hash())
	if earlier.holdsAt(asked) {
		return earlier.principal, nil, nil
	}
	l := &lookup{store: a.Store}
	if earlier != nil && a.Store.Traits.Shared {
		l.key = keyToPrefetch(earlier.principal, o)
	}
	ctx, cancel := a.Store.Bounded(ctx)
	defer cancel()
	found, err := c.check(ctx, l)
	if err != nil {
		if earlier != nil && errors.Is(err, op.ErrUnauthorized) {
			a.accepted.drop(c.hash())
		}
		return nil, nil, err
	}
	a.accepted.keep(c.hash(), &acceptedToken{verdict: found, asked: asked}, epoch)
	return found.principal, l.prefetch, nil
}

// keyToPrefetch returns the key of a plain get that p may run, or "".
func keyToPrefetch(p *Principal, o op.Op) string {
	get, ok := o.(*op.Get)
	if !ok || get.MaxAge > 0 || get.Revision != nil {
		return ""
	}
	if get.Validate() != nil || p.Authorize(get) != nil {
		return ""
	}
	return get.Key
}

// A lookup is how a credential reads the store. It brings a record along, if one is wanted.
type lookup struct {
	store *routed.Store
	// key is the record's, or "".
	key      string
	prefetch *Prefetch
}

// read gives use the items' live entries, with their values, or nil for the missing ones.
func (l *lookup) read(ctx context.Context, items []catalog.Item, use func(now int64, entries []*store.Entry) error) error {
	all := items
	if l.key != "" {
		all = append(all, catalog.Record(l.key))
	}
	return l.store.Read(ctx, all, func(v *routed.View, entries []*store.Entry) (err error) {
		if l.key != "" {
			l.prefetch = &Prefetch{Entry: entries[len(items)]}
		}
		for i, item := range items {
			if entries[i] == nil {
				continue
			}
			if entries[i], err = v.WithValue(ctx, item, entries[i]); err != nil {
				return err
			}
		}
		return use(v.Now, entries[:len(items)])
	})
}
