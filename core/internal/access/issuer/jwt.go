// Package issuer reads JWTs, checks their signatures, and fetches an issuer's public keys.
// It knows nothing of rules or of the store.
package issuer

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	jsonv2 "github.com/go-json-experiment/json"

	"github.com/ringkv/ringkv/core/op"
)

// clockLeeway is how far an issuer's clock may be ahead.
const clockLeeway = time.Minute

// algorithms has no "none", and no HMAC: its key would be the issuer's public one.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512,
	jose.PS256, jose.PS384, jose.PS512,
	jose.ES256, jose.ES384, jose.ES512,
	jose.EdDSA, ed25519Name,
}

var errMalformed = errors.New("the token is not a JWT of at most 8 KiB that is signed by RSA, ECDSA or EdDSA")

// A JWT has been parsed, and no more. Its claims mean nothing until a KeySet has verified it.
type JWT struct {
	signed *jose.JSONWebSignature
	claims map[string]any
}

// LooksLikeJWT reports whether a token has three parts, of which the first begins a JSON object.
func LooksLikeJWT(token string) bool {
	if strings.Count(token, ".") != 2 || len(token) < 4 {
		return false
	}
	start, err := base64.RawURLEncoding.DecodeString(token[:4])
	return err == nil && len(start) > 0 && start[0] == '{'
}

// Parse reads a JWT. Its error never quotes the token.
func Parse(token string) (*JWT, error) {
	if len(token) > op.MaxJWT {
		return nil, errMalformed
	}
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return nil, errMalformed
	}
	t := &JWT{signed: signed}
	// This refuses repeated names and broken UTF-8, by which two subjects could read as one.
	if jsonv2.Unmarshal(signed.UnsafePayloadWithoutVerification(), &t.claims) != nil {
		return nil, errMalformed
	}
	return t, nil
}

// Claim returns a top-level claim, or "" if it is missing or no string.
func (t *JWT) Claim(name string) string {
	text, _ := t.claims[name].(string)
	return text
}

// Matches reports whether a claim is one of the strings, or an array that holds one of them.
func (t *JWT) Matches(name string, wanted []string) bool {
	values, isArray := t.claims[name].([]any)
	if !isArray {
		values = []any{t.claims[name]}
	}
	return slices.ContainsFunc(values, func(value any) bool {
		text, isText := value.(string)
		return isText && slices.Contains(wanted, text)
	})
}

// Expiry returns when the JWT expires, or why it is not valid now. Times are in Unix milliseconds.
func (t *JWT) Expiry(now int64) (int64, error) {
	expires, hasExpiry := t.time("exp")
	notBefore, hasStart := t.time("nbf")
	switch {
	case !hasExpiry:
		return 0, errors.New(`it has no "exp" that is a number`)
	case expires <= now:
		return 0, errors.New(`it has expired, by its "exp"`)
	case !hasStart && t.claims["nbf"] != nil:
		return 0, errors.New(`its "nbf" is no number`)
	case notBefore > now+clockLeeway.Milliseconds():
		return 0, errors.New(`it is not valid yet, by its "nbf"`)
	}
	return expires, nil
}

func (t *JWT) time(name string) (milliseconds int64, ok bool) {
	const year9999 = 253402300799
	seconds, ok := t.claims[name].(float64)
	return int64(max(0, min(seconds, year9999)) * 1000), ok
}

func (t *JWT) header() jose.Header { return t.signed.Signatures[0].Header }
