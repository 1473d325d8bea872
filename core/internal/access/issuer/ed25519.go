package issuer

import (
	"crypto/ed25519"

	"github.com/go-jose/go-jose/v4"
)

// ed25519Name is the newer name for EdDSA on the one curve that is taken here. go-jose knows only the older.
const ed25519Name jose.SignatureAlgorithm = "Ed25519"

func isEd25519(name jose.SignatureAlgorithm) bool { return name == jose.EdDSA || name == ed25519Name }

// sameAlgorithm compares the name that a key is published under with the one in a JWT.
func sameAlgorithm(a, b string) bool {
	return a == b || isEd25519(jose.SignatureAlgorithm(a)) && isEd25519(jose.SignatureAlgorithm(b))
}

// verifierOf returns what go-jose needs to check a signature by a key.
func verifierOf(key jose.JSONWebKey) any {
	if public, ok := key.Key.(ed25519.PublicKey); ok {
		return ed25519Verifier(public)
	}
	return key.Key
}

// An ed25519Verifier is a jose.OpaqueVerifier that takes both names.
type ed25519Verifier ed25519.PublicKey

func (v ed25519Verifier) VerifyPayload(payload, signature []byte, name jose.SignatureAlgorithm) error {
	if !isEd25519(name) || !ed25519.Verify(ed25519.PublicKey(v), payload, signature) {
		return ErrSignature
	}
	return nil
}
