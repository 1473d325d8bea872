package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// An origin is one secret of a named token, or one trust rule. A new token or rule of
// the same name is another origin. What was minted by an origin ends with it.
type origin struct {
	name string
	// proof is the hash of the token's secret, or the rule's id.
	proof Hash
}

// A namedToken is a credential that token.create made: "rkv_NAME.SECRET".
type namedToken origin

// newNamedToken takes what follows the mark.
func newNamedToken(text string, hash Hash) namedToken {
	name := text[:strings.LastIndexByte(text, '.')]
	// The clone keeps the secret out of what the process remembers.
	return namedToken{name: strings.Clone(name), proof: hash}
}

func newSecret(name string) (token string, hash []byte) {
	token = keyspace.TokenMark + name + "." + rand.Text()
	sum := sha256.Sum256([]byte(token))
	return token, sum[:]
}

func (t namedToken) hash() Hash { return t.proof }

func (t namedToken) check(ctx context.Context, l *lookup) (verdict, error) {
	if op.ValidateName("", t.name) != nil {
		return verdict{}, invalidToken()
	}
	found := verdict{asked: l.Store.Clock()}
	err := l.read(ctx, []catalog.Item{nameItem(t.name)}, func(v *routed.View, entries []*store.Entry) error {
		stored, expires, err := origin(t).confirm(ctx, v, entries[0])
		if err != nil {
			return err
		}
		found.expires = expires
		found.principal = stored.principal(t)
		return nil
	})
	return found, err
}

// confirm refuses an origin unless the entry under its name, which may be nil, still stands
// for it. It returns what that holds, and when the origin ends.
func (o origin) confirm(ctx context.Context, v *routed.View, e *store.Entry) (_ storedName, expires int64, _ error) {
	if e == nil {
		return storedName{}, 0, invalidToken()
	}
	stored, err := decodeName(ctx, v, o.name, e)
	isProof := func(hash []byte) bool { return subtle.ConstantTimeCompare(o.proof[:], hash) == 1 }
	switch {
	case err != nil:
		return storedName{}, 0, err
	case isProof(stored.SHA256) || isProof(stored.RuleID):
		return stored, e.Expires, nil
	case isProof(stored.OldSHA256) && v.Now < stored.OldUntil:
		return stored, earliest(e.Expires, stored.OldUntil), nil
	}
	return storedName{}, 0, invalidToken()
}

// earliest returns the first of two expiries, of which 0 is never.
func earliest(a, b int64) int64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// A storedName is what the store keeps under a name: a token, or the mark of a trust rule.
// Its JSON is part of the stored format.
type storedName struct {
	SHA256     []byte    `json:"sha256"`
	Access     op.Access `json:"access"`
	Prefix     []byte    `json:"prefix,omitempty"`
	DefaultTTL op.TTL    `json:"default_ttl,omitempty"`
	// OldSHA256 is the secret from before a rotation, which works until OldUntil.
	OldSHA256 []byte `json:"old_sha256,omitempty"`
	OldUntil  int64  `json:"old_until,omitempty"`

	// The rest came with format 3.
	Grants []op.Grant `json:"grants,omitempty"`
	Rate   int        `json:"rate,omitempty"`
	Mint   op.TTL     `json:"mint,omitempty"`
	RuleID []byte     `json:"rule_id,omitempty"`
}

func (s storedName) needsFormat3() bool {
	return s.Grants != nil || s.Rate != 0 || s.Mint != 0 || s.isRule()
}

func (s storedName) isRule() bool { return s.RuleID != nil }

// A wrappedName hides a storedName from the earlier releases, which would ignore its limits and take
// a missing prefix for every key. They see a name that is taken, with no secret and no access.
type wrappedName struct {
	Format3 *storedName `json:"format3"`
}

func nameItem(name string) catalog.Item { return catalog.Item{Space: keyspace.Tokens, Key: name} }

func decodeName(ctx context.Context, v *routed.View, name string, e *store.Entry) (storedName, error) {
	var either struct {
		storedName
		wrappedName
	}
	err := decode(ctx, v, nameItem(name), e, &either)
	if either.Format3 != nil {
		return *either.Format3, err
	}
	return either.storedName, err
}

func (s storedName) entry(d *routed.Draft) *store.Entry {
	if s.needsFormat3() {
		return encode(d, wrappedName{&s})
	}
	return encode(d, s)
}

func (s storedName) principal(t namedToken) *Principal {
	p := &Principal{
		Identity:   t.name,
		DefaultTTL: s.DefaultTTL,
		grants:     s.Grants,
		rate:       s.Rate,
		mint:       s.Mint,
		origin:     origin(t),
		credential: t,
	}
	switch s.Access {
	case op.AccessAdmin:
		p.admin = true
		p.grants = adminGrants
	case op.AccessRead, op.AccessWrite:
		p.grants = []op.Grant{{Prefix: string(s.Prefix), Access: s.Access, History: true}}
	}
	return p
}

// describe returns the token as replies show it, without its secret.
func (s storedName) describe(name string, e *store.Entry, now int64) *op.Token {
	token := s.principal(namedToken{name: name}).Describe()
	token.Created = routed.Time(e.Modified)
	token.Expires = routed.Time(e.Expires)
	if now < s.OldUntil {
		token.GraceUntil = routed.Time(earliest(e.Expires, s.OldUntil))
	}
	return token
}
