package op

import (
	"cmp"
	"time"
)

var tokenOps = []Op{&TokenCreate{}, &TokenList{}, &TokenRotate{}, &TokenRevoke{}, &WhoAmI{}}

// Access is what a token may do.
type Access string

// The levels of access. Each includes the one before.
const (
	AccessRead  Access = "read"
	AccessWrite Access = "write"
	AccessAdmin Access = "admin"
)

// TokenCreate makes a token, and shows its secret this once. The store keeps only the secret's SHA-256, and the
// token works at once. Its reply is a *Token.
type TokenCreate struct {
	Name string `op:"name,required" schema:"Name"`
	// Access, with Prefix, is short for one grant with history. With admin, it makes an admin. Give either this or
	// Grants.
	Access Access `op:"access,notnull,choice"`
	// Prefix, if set, is what every key that the token reaches starts with. An admin cannot have one.
	Prefix string `op:"prefix,bytes,notnull"`
	// TTL is the token's own life.
	TTL TTL `op:"ttl,notnull"`
	// DefaultTTL is the expiry for the token's puts that set none, and for the keys that its incr or patch creates.
	DefaultTTL TTL `op:"default_ttl,notnull"`
	// Grants take the place of Access and Prefix.
	Grants *Grants `op:"grants,notnull,choice"`
	// Mint lets it mint tokens, and is the longest life that it may give one. An admin cannot have it.
	Mint TTL `op:"mint,notnull"`
	// Rate is how many writes it may make in a minute.
	Rate int `op:"rate,notnull,notempty"`
}

// Kind implements Op.
func (*TokenCreate) Kind() string { return "token.create" }

// Validate implements Op.
func (o *TokenCreate) Validate() error {
	return cmp.Or(
		o.validateRights(),
		ValidateName("the token", o.Name),
		o.TTL.validate("ttl", false),
		validateLimits(o.Rate, o.Mint, o.DefaultTTL),
	)
}

func (o *TokenCreate) validateRights() error {
	switch {
	case o.Grants != nil && (o.Access != "" || o.Prefix != ""):
		return Errorf(ErrInvalid, `"grants" takes the place of "access" and "prefix"; give one or the other`)
	case o.Grants != nil:
		return o.Grants.validate()
	case o.Access == "":
		return Errorf(ErrInvalid, `token.create needs "access" or "grants"`)
	case o.Access != AccessRead && o.Access != AccessWrite && o.Access != AccessAdmin:
		return Errorf(ErrInvalid, `"access" must be "read", "write" or "admin"`)
	case o.Access == AccessAdmin && o.Prefix != "":
		return Errorf(ErrInvalid, `an admin token cannot have a "prefix"`)
	case o.Access == AccessAdmin && o.Mint != 0:
		return Errorf(ErrInvalid, `an admin token cannot have "mint"; create a token with "grants" for that`)
	}
	return within(`"prefix"`, len(o.Prefix), MaxKey)
}

func (*TokenCreate) describe() description {
	return description{reply: newTokenView, access: AccessAdmin, writes: true}
}

// TokenList lists the tokens, without their secrets. Its reply is a *Tokens.
type TokenList struct{}

// Kind implements Op.
func (*TokenList) Kind() string { return "token.list" }

// Validate implements Op.
func (*TokenList) Validate() error { return nil }

func (*TokenList) describe() description {
	return description{reply: Tokens{}, access: AccessAdmin}
}

// TokenRotate gives a token a new secret. Its name, grants, expiry and idempotency keys stay. Its reply is a
// *Token.
type TokenRotate struct {
	Name string `op:"name,required" schema:"Name"`
	// Grace is how long the old secret still works, and may be 0. The default is the token's mint, or else an hour.
	// The next rotation ends it.
	Grace *time.Duration `op:"grace,notnull"`
}

// Kind implements Op.
func (*TokenRotate) Kind() string { return "token.rotate" }

// Validate implements Op.
func (o *TokenRotate) Validate() error {
	if o.Grace != nil && (*o.Grace < 0 || *o.Grace > maxTTL) {
		return Errorf(ErrInvalid, `"grace" %v`, errDelay)
	}
	return ValidateName("the token", o.Name)
}

func (*TokenRotate) describe() description {
	return description{reply: newTokenView, access: AccessAdmin, writes: true}
}

// TokenRevoke ends a token, everywhere within 10 s. Its reply is a *Token with only the name.
type TokenRevoke struct {
	Name string `op:"name,required" schema:"Name"`
}

// Kind implements Op.
func (*TokenRevoke) Kind() string { return "token.revoke" }

// Validate implements Op.
func (o *TokenRevoke) Validate() error { return ValidateName("the token", o.Name) }

func (*TokenRevoke) describe() description {
	return description{reply: namedView, access: AccessAdmin, writes: true}
}

// WhoAmI describes the caller's own token. Its reply is a *Token without secret or times.
type WhoAmI struct{}

// Kind implements Op.
func (*WhoAmI) Kind() string { return "whoami" }

// Validate implements Op.
func (*WhoAmI) Validate() error { return nil }

func (*WhoAmI) describe() description {
	return description{reply: callerView, access: AccessRead}
}

// Tokens is the reply to TokenList.
type Tokens struct {
	Tokens []Token `json:"tokens"`
}

// A Token describes a token.
type Token struct {
	// Name is the identity. It is "(admin)" for the admin token, and NAME/SUBJECT for a minted token or a JWT.
	Name string `json:"name"`
	// Token is the secret, which only its creation, minting and rotation show.
	Token  string `json:"token,omitempty"`
	Access Access `json:"access,omitempty"`
	Prefix string `json:"prefix,omitempty" op:",bytes"`
	// Grants are all its rights, and Access the highest among them. Prefix is that of a lone grant.
	Grants *Grants `json:"grants,omitempty"`
	// Mint is the longest life that it may give a minted token. JSON has it in seconds.
	Mint TTL `json:"mint,omitempty" op:",seconds"`
	// Rate is how many writes it may make in a minute.
	Rate int `json:"rate,omitempty"`
	// DefaultTTL is for the token's writes that set no expiry. JSON has it in seconds.
	DefaultTTL TTL       `json:"default_ttl,omitempty" op:",seconds"`
	Created    time.Time `json:"created,omitzero"`
	Expires    time.Time `json:"expires,omitzero"`
	// GraceUntil is when the secret from before a rotation stops working. It is set only until then.
	GraceUntil time.Time `json:"grace_until,omitzero"`
}

var (
	tokenView    = &view{name: "Token", of: Token{}, always: []string{"access", "created"}, never: []string{"token"}}
	newTokenView = &view{name: "NewToken", of: Token{}, always: []string{"token", "access", "created"}}
	callerView   = &view{name: "Caller", of: Token{}, always: []string{"access"}, never: []string{"token", "created"}}
	namedView    = &view{name: "Named", of: Token{}, only: []string{"name"}}
)

// MarshalJSON implements json.Marshaler.
func (t Token) MarshalJSON() ([]byte, error) { return marshalReply(&t) }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Token) UnmarshalJSON(data []byte) error { return unmarshalReply(data, t) }
