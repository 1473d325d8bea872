package op

import (
	"cmp"
	"encoding/json"

	"github.com/ringkv/ringkv/internal/base/pattern"
)

var trustOps = []Op{&TrustCreate{}, &TrustList{}, &TrustDrop{}}

// TrustCreate makes a rule that lets in the JWTs of an issuer, or requests with no token.
// The same rule again succeeds. Its reply is a *TrustRule.
type TrustCreate struct {
	// Name must differ from those of other rules and of tokens. A caller's identity is this, a slash and its sub.
	Name string `op:"name,required" json:"name" schema:"Name"`
	// Issuer must equal a JWT's iss.
	Issuer string `op:"issuer,notnull,notempty" json:"issuer,omitempty"`
	// Claims must all match. They must include aud, azp or client_id. Without AnySubject, they must also include a
	// claim that tells callers apart, which iss, typ, token_use and scope do not. For GitHub Actions they must include
	// sub, repository_id or repository_owner_id, and for gitlab.com sub, project_id or namespace_id.
	Claims Claims `op:"claims,notnull" json:"claims,omitempty"`
	// AnySubject confirms that every user of the issuer is to be let in.
	AnySubject bool `op:"any_subject" json:"any_subject,omitempty"`
	// JWKS is the issuer's public keys, as a JSON Web Key Set. Without it they are fetched by way of its discovery
	// document, and the request fails with the cause if they cannot be. Each address must be https, or http on
	// loopback, and answer within 3 seconds with no redirect.
	JWKS json.RawMessage `op:"jwks,notnull" json:"jwks,omitempty"`
	// Public, in place of an issuer, lets requests with no token get and list. Its Grants have read access, with no
	// history, no placeholder and no empty prefix.
	Public bool `op:"public" json:"public,omitempty"`
	// Grants have patterns for prefixes, such as "user:{sub}:", which string claims fill. A pattern must not begin
	// with a placeholder.
	Grants *Grants `op:"grants,required" json:"grants"`
	// Mint lets its callers mint tokens, and is the longest life that they may give one.
	Mint TTL `op:"mint,notnull,seconds" json:"mint,omitempty"`
	// Rate is how many writes each identity may make in a minute.
	Rate int `op:"rate,notnull,notempty" json:"rate,omitempty"`
	// DefaultTTL is for its callers' writes that set no expiry.
	DefaultTTL TTL `op:"default_ttl,notnull,seconds" json:"default_ttl,omitempty"`
}

// Kind implements Op.
func (*TrustCreate) Kind() string { return "trust.create" }

// Validate implements Op.
func (o *TrustCreate) Validate() error {
	if err := cmp.Or(ValidateName("the rule", o.Name), o.Grants.validate()); err != nil {
		return err
	}
	for i, grant := range *o.Grants {
		if err := o.validateGrant(grant); err != nil {
			return inGrant(i, err)
		}
	}
	if o.Public {
		return o.validatePublic()
	}
	return cmp.Or(
		o.validateIssuer(),
		within(`"jwks"`, len(o.JWKS), MaxKeySet),
		validateLimits(o.Rate, o.Mint, o.DefaultTTL),
	)
}

func (o *TrustCreate) validateGrant(grant Grant) error {
	prefix, err := pattern.Parse(grant.Prefix)
	switch {
	case err != nil:
		return Errorf(ErrInvalid, `"prefix" %v`, err)
	case prefix.HasPlaceholders() && prefix.Literal() == "":
		return Errorf(ErrInvalid, `"prefix" must begin with a literal, as in "user:{sub}:", or a claim could name any key`)
	case !o.Public:
		return nil
	case grant.Access != AccessRead || grant.History:
		return Errorf(ErrInvalid, `a public grant has "access":"read", and no "history"`)
	case prefix.HasPlaceholders() || prefix.Literal() == "":
		return Errorf(ErrInvalid, `a public grant needs a prefix that is not empty, with no placeholder`)
	}
	return nil
}

func (o *TrustCreate) validatePublic() error {
	namesIssuer := o.Issuer != "" || len(o.Claims) > 0 || o.AnySubject || len(o.JWKS) > 0
	setsLimits := o.Mint != 0 || o.Rate != 0 || o.DefaultTTL != 0
	if namesIssuer || setsLimits {
		return Errorf(ErrInvalid, `a public rule takes only "name" and "grants"`)
	}
	return nil
}

func (*TrustCreate) describe() description {
	return description{reply: TrustRule{}, access: AccessAdmin, writes: true, repeatable: true}
}

// A TrustRule is a rule as it was created.
type TrustRule TrustCreate

// MarshalJSON implements json.Marshaler.
func (r TrustRule) MarshalJSON() ([]byte, error) { return marshalReply(&r) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *TrustRule) UnmarshalJSON(data []byte) error { return unmarshalReply(data, r) }

// TrustList lists the rules. Its reply is a *TrustRules.
type TrustList struct{}

// Kind implements Op.
func (*TrustList) Kind() string { return "trust.list" }

// Validate implements Op.
func (*TrustList) Validate() error { return nil }

func (*TrustList) describe() description {
	return description{reply: TrustRules{}, access: AccessAdmin}
}

// TrustRules is the reply to TrustList.
type TrustRules struct {
	Rules []TrustRule `json:"rules"`
}

// TrustDrop ends a rule and the tokens that were minted under it, everywhere within 10 s.
// Its reply is the *TrustRule as it was.
type TrustDrop struct {
	Name string `op:"name,required" schema:"Name"`
}

// Kind implements Op.
func (*TrustDrop) Kind() string { return "trust.drop" }

// Validate implements Op.
func (o *TrustDrop) Validate() error { return ValidateName("the rule", o.Name) }

func (*TrustDrop) describe() description {
	return description{reply: TrustRule{}, access: AccessAdmin, writes: true}
}
