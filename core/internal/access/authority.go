package access

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/core/internal/access/issuer"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
)

// A Hash is the SHA-256 of a token. Only that is ever stored.
type Hash = [sha256.Size]byte

// An Authority judges tokens and keeps them. It is safe for concurrent use.
type Authority struct {
	Store *routed.Store
	// AdminHashes are those of the tokens that stand for Owner.
	AdminHashes []Hash

	accepted acceptedTokens
	trust    trustCache
	// hasAsked is set once the process has asked the store about a credential.
	hasAsked atomic.Bool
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
	// asked is when the store was asked.
	asked time.Time
}

func invalidToken() error {
	return op.Errorf(op.ErrUnauthorized, "the token is not valid; it may be mistyped, expired, rotated or revoked")
}

// Authenticate returns whom a token stands for.
//
// o is the operation that the caller will run first, or nil. If that is a plain get, and
// the token must be checked, one call may read what both need. Only then is there a Prefetch.
func (a *Authority) Authenticate(ctx context.Context, token string, o op.Op) (*Principal, *Prefetch, error) {
	hash := sha256.Sum256([]byte(token))
	rest, isIssued := strings.CutPrefix(token, keyspace.TokenMark)
	switch {
	case token != "" && a.isAdmin(hash):
		return Owner, nil, nil
	case isIssued && strings.Contains(rest, "."):
		return a.judge(ctx, newNamedToken(rest, hash), o)
	case isIssued:
		return a.judge(ctx, mintedToken{secret: hash}, o)
	case issuer.LooksLikeJWT(token):
		return a.judge(ctx, &jwt{text: token, sum: hash}, o)
	}
	return nil, nil, invalidToken()
}

// Confirm checks a principal's credential again, for a request that has waited.
// Its rights must be the same, since the request has been narrowed by them.
func (a *Authority) Confirm(ctx context.Context, p *Principal) error {
	if p.credential == nil {
		return nil
	}
	now, _, err := a.judge(ctx, p.credential, nil)
	if err == nil && now.origin != p.origin {
		return op.Errorf(op.ErrUnauthorized, "another trust rule now applies to this token; send the request again")
	}
	return err
}

// Judges reports whether a token is one that even an open server checks, so that it can be tried
// out: one that the store has issued, or a JWT once there is a rule.
func (a *Authority) Judges(ctx context.Context, token string) (bool, error) {
	if !issuer.LooksLikeJWT(token) {
		return strings.HasPrefix(token, keyspace.TokenMark), nil
	}
	rules, err := a.currentRules(ctx, a.newLookup(nil))
	if err != nil {
		return false, err
	}
	return len(rules.Rules) > 0, nil
}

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
	earlier, epoch := a.accepted.find(c.hash())
	if earlier.holdsAt(a.Store.Clock()) {
		return earlier.principal, nil, nil
	}
	l := a.newLookup(o)
	if earlier != nil {
		c = earlier.principal.credential // it may know more of what to read
		l.expect(earlier.principal)
	}
	if !a.hasAsked.Swap(true) {
		c = firstCredential{c}
	}
	found, err := c.check(ctx, l)
	if err != nil {
		if earlier != nil && errors.Is(err, op.ErrUnauthorized) {
			a.accepted.drop(c.hash())
		}
		return nil, nil, err
	}
	a.accepted.keep(c.hash(), &found, epoch)
	return found.principal, l.prefetch, nil
}
