package op

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/internal/base/loopback"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// Claims maps a JWT's top-level claims to the strings of which each must equal one.
// A claim that is an array matches by any element. In JSON, a list of one is a string.
type Claims map[string][]string

var errClaims = errors.New(`must map each claim to a string or a list of strings, as in {"aud":"shop"}`)

// MarshalJSON implements json.Marshaler.
func (c Claims) MarshalJSON() ([]byte, error) {
	spelled := map[string]any{}
	for name, values := range c {
		spelled[name] = values
		if len(values) == 1 {
			spelled[name] = values[0]
		}
	}
	return json.Marshal(spelled)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Claims) UnmarshalJSON(data []byte) error {
	if err := within(`"claims"`, len(data), MaxJWT); err != nil {
		return err
	}
	var spelled map[string]json.RawMessage
	if json.Unmarshal(data, &spelled) != nil {
		return errClaims
	}
	*c = Claims{}
	for name, raw := range spelled {
		var values []string
		if one, err := wire.Unquote(raw); err == nil {
			values = []string{one}
		} else if json.Unmarshal(raw, &values) != nil {
			return errClaims
		}
		(*c)[name] = values
	}
	return nil
}

func (c Claims) validate() error {
	for name, values := range c {
		if len(values) == 0 || slices.Contains(values, "") {
			return Errorf(ErrInvalid, "the claim %.64q needs a value that is not empty", name)
		}
	}
	text, _ := c.MarshalJSON() // strings always marshal
	return within(`"claims"`, len(text), MaxJWT)
}

func (c Claims) pinsAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c[name] != nil })
}

// tellsCallersApart reports whether some claim is not the same for all of an application's callers.
func (c Claims) tellsCallersApart() bool {
	for name := range c {
		if !slices.Contains(audienceClaims, name) && !slices.Contains(commonClaims, name) {
			return true
		}
	}
	return false
}

var (
	// audienceClaims name the application that a JWT is for.
	audienceClaims = []string{"aud", "azp", "client_id"}
	// commonClaims say nothing of who has a JWT.
	commonClaims = []string{"iss", "typ", "token_use", "scope"}
	// openIssuers give anybody a JWT, for any audience. Each has the claims that a stranger cannot choose.
	openIssuers = map[string][]string{
		"token.actions.githubusercontent.com": {"sub", "repository_id", "repository_owner_id"},
		"gitlab.com":                          {"sub", "project_id", "namespace_id"},
	}
)

// validateIssuer refuses a rule that would let in more callers than its maker is likely to mean.
func (o *TrustCreate) validateIssuer() error {
	if o.Issuer == "" {
		return Errorf(ErrInvalid, `trust.create needs "issuer" and "claims", or "public":true`)
	}
	if err := within(`"issuer"`, len(o.Issuer), MaxKey); err != nil {
		return err
	}
	if len(o.JWKS) == 0 && !loopback.IsSecure(o.Issuer) {
		return Errorf(ErrInvalid, `"issuer" must be an https address, or http on loopback; for any other, give its keys in "jwks"`)
	}
	if err := o.Claims.validate(); err != nil {
		return err
	}
	owners, isOpen := openIssuers[hostOf(o.Issuer)]
	switch {
	case !o.Claims.pinsAny(audienceClaims):
		return Errorf(ErrInvalid, `"claims" must pin "aud", "azp" or "client_id", or a JWT for any other application would work here`)
	case isOpen && !o.Claims.pinsAny(owners):
		return Errorf(ErrInvalid, `anybody can get a JWT from this issuer, so "claims" must pin one of %s`, strings.Join(owners, ", "))
	case !o.AnySubject && !o.Claims.tellsCallersApart():
		return Errorf(ErrInvalid, `"claims" must pin a claim that tells callers apart, such as "sub"; to let in all of the issuer's, say "any_subject":true`)
	}
	return nil
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}
