package op

import "cmp"

var mintOps = []Op{&TokenMint{}, &TokenEnd{}}

// TokenMint makes a short-lived token with some of the caller's rights. The caller's token or trust rule must have
// mint, and asking for more than the caller has gets forbidden. The new token inherits the caller's default_ttl.
// It cannot mint, and token.list does not show it. Its reply is a *Token.
type TokenMint struct {
	// Subject is whom the token is for. Its identity is then the caller's name, a slash and this.
	// A caller that came by a JWT gives none, and the token keeps its identity.
	Subject string `op:"subject,notnull,notempty"`
	// Grants must each allow no more than one of the caller's does. One without max_size gets the default or the
	// caller's, whichever is less.
	Grants *Grants `op:"grants,required"`
	// TTL is the token's life, up to the caller's mint.
	TTL TTL `op:"ttl,required"`
	// Rate is how many writes the identity may make in a minute. The default and the most is the caller's.
	Rate int `op:"rate,notnull,notempty"`
}

// Kind implements Op.
func (*TokenMint) Kind() string { return "token.mint" }

// Validate implements Op.
func (o *TokenMint) Validate() error {
	if o.TTL == 0 {
		return Errorf(ErrInvalid, `token.mint needs "ttl"`)
	}
	return cmp.Or(validateSubjectIfSet(o.Subject), o.Grants.validate(), validateLife("ttl", o.TTL), validateRate(o.Rate))
}

func (*TokenMint) describe() description {
	return description{reply: mintedTokenView, access: AccessRead, writes: true}
}

// TokenEnd ends minted tokens, everywhere within 10 s. Its reply is a *Token with only the name.
type TokenEnd struct {
	// Subject ends all tokens that the caller has minted for it so far. Without it, a minted token ends itself.
	Subject string `op:"subject,notnull,notempty"`
}

// Kind implements Op.
func (*TokenEnd) Kind() string { return "token.end" }

// Validate implements Op.
func (o *TokenEnd) Validate() error { return validateSubjectIfSet(o.Subject) }

func (*TokenEnd) describe() description {
	return description{reply: identityView, access: AccessRead, writes: true}
}

func validateSubjectIfSet(subject string) error {
	if subject == "" {
		return nil
	}
	return ValidateSubject(subject)
}

var mintedTokenView = &view{
	name:   "MintedToken",
	of:     Token{},
	always: []string{"token", "access", "grants", "expires"},
	never:  []string{"mint"},
}

// identityView is not namedView, since an identity has a slash and can be longer than a name.
var identityView = &view{name: "Identity", of: Token{}, only: []string{"name"}}
