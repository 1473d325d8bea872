package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"strings"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// A namedToken is a credential that token.create made: "rkv_NAME.SECRET".
type namedToken struct {
	name   string
	secret Hash
}

func newNamedToken(token string, hash Hash) namedToken {
	rest := strings.TrimPrefix(token, keyspace.TokenMark)
	dot := max(0, strings.LastIndexByte(rest, '.'))
	// The clone keeps the secret out of what the process remembers.
	return namedToken{name: strings.Clone(rest[:dot]), secret: hash}
}

func newSecret(name string) (token string, hash []byte) {
	token = keyspace.TokenMark + name + "." + rand.Text()
	sum := sha256.Sum256([]byte(token))
	return token, sum[:]
}

func (t namedToken) hash() Hash { return t.secret }

func (t namedToken) check(ctx context.Context, l *lookup) (found verdict, err error) {
	if op.ValidateName("", t.name) != nil {
		return found, invalidToken()
	}
	err = l.read(ctx, []catalog.Item{tokenItem(t.name)}, func(now int64, entries []*store.Entry) (err error) {
		found, err = t.verdictOf(entries[0], now)
		return err
	})
	return found, err
}

// verdictOf judges the token by the entry under its name, which may be nil.
func (t namedToken) verdictOf(e *store.Entry, now int64) (verdict, error) {
	if e == nil {
		return verdict{}, invalidToken()
	}
	stored, err := decodeToken(e)
	if err != nil {
		return verdict{}, err
	}
	found := verdict{principal: stored.principal(t), expires: e.Expires}
	switch {
	case subtle.ConstantTimeCompare(t.secret[:], stored.SHA256) == 1:
		return found, nil
	case subtle.ConstantTimeCompare(t.secret[:], stored.OldSHA256) == 1 && now < stored.OldUntil:
		found.expires = earliest(found.expires, stored.OldUntil)
		return found, nil
	}
	return verdict{}, invalidToken()
}

// earliest returns the first of two expiries, of which 0 is never.
func earliest(a, b int64) int64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// A storedToken is what the store keeps under a token's name. Its JSON is part of the stored format.
type storedToken struct {
	SHA256     []byte    `json:"sha256"`
	Access     op.Access `json:"access"`
	Prefix     []byte    `json:"prefix,omitempty"`
	DefaultTTL op.TTL    `json:"default_ttl,omitempty"`
	// OldSHA256 is the secret from before a rotation, which works until OldUntil.
	OldSHA256 []byte `json:"old_sha256,omitempty"`
	OldUntil  int64  `json:"old_until,omitempty"`
}

func tokenItem(name string) catalog.Item { return catalog.Item{Space: keyspace.Tokens, Key: name} }

func decodeToken(e *store.Entry) (stored storedToken, err error) {
	if err := json.Unmarshal([]byte(e.Value), &stored); err != nil {
		return stored, &op.Error{Code: op.ErrInternal, Message: "a stored token is damaged", Cause: err}
	}
	return stored, nil
}

func (s storedToken) entry(d *routed.Draft) *store.Entry {
	text, _ := json.Marshal(s) // it always marshals
	return d.NewEntry(string(text))
}

func (s storedToken) principal(t namedToken) *Principal {
	return &Principal{
		Identity:   t.name,
		DefaultTTL: s.DefaultTTL,
		admin:      s.Access == op.AccessAdmin,
		grant:      grant{prefix: string(s.Prefix), write: s.Access != op.AccessRead},
		credential: t,
	}
}

// describe returns the token as replies show it, without its secret.
func (s storedToken) describe(name string, e *store.Entry, now int64) *op.Token {
	token := s.principal(namedToken{name: name}).Describe()
	token.Created = routed.Time(e.Modified)
	token.Expires = routed.Time(e.Expires)
	if now < s.OldUntil {
		token.GraceUntil = routed.Time(earliest(e.Expires, s.OldUntil))
	}
	return token
}
