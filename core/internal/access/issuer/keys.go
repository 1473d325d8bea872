package issuer

import (
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-jose/go-jose/v4"

	"github.com/ringkv/ringkv/internal/base/wire"
)

const (
	minRSABits = 2048
	// maxStoredBytes bounds a key set as it is kept, without certificates. That is over a hundred usual keys.
	maxStoredBytes = 64 << 10
)

// The reasons for which a key set does not verify a JWT.
var (
	// ErrUnknownKey means that the issuer may have a newer key.
	ErrUnknownKey = errors.New("the JWT's key is not among the issuer's")
	ErrSignature  = errors.New("the JWT's signature does not hold")
)

// A KeySet is an issuer's public keys for signatures. Its JSON is a JSON Web Key Set.
type KeySet struct {
	Keys []jose.JSONWebKey `json:"keys"`
}

// ParseKeys reads a JSON Web Key Set, and leaves out the keys that cannot verify a JWT here.
// Its error reads on from the set's name.
func ParseKeys(text []byte) (KeySet, error) {
	var given struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(text, &given) != nil || given.Keys == nil {
		return KeySet{}, errors.New(`is not a JSON Web Key Set, which is {"keys":[...]}`)
	}
	var set KeySet
	for _, raw := range given.Keys {
		if holdsSecret(raw) {
			return KeySet{}, errors.New("holds a private or symmetric key; give public keys alone")
		}
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) != nil { // a key of a newer kind must not spoil the others
			continue
		}
		if canVerify(key) {
			set.Keys = append(set.Keys, jose.JSONWebKey{Key: key.Key, KeyID: key.KeyID, Algorithm: key.Algorithm})
		}
	}
	if len(set.Keys) == 0 {
		return KeySet{}, fmt.Errorf("has no public key for signatures by ECDSA, EdDSA, or RSA of %d bits or more", minRSABits)
	}
	if stored, err := json.Marshal(set); err != nil || len(stored) > maxStoredBytes {
		return KeySet{}, fmt.Errorf("has more than %s of keys", wire.Bytes(maxStoredBytes))
	}
	return set, nil
}

// holdsSecret looks at a key's fields, since a rule would also store and show a key that go-jose cannot read.
func holdsSecret(key json.RawMessage) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(key, &fields) // what is no object has no fields
	return fields["d"] != nil || fields["k"] != nil || fields["priv"] != nil
}

func canVerify(key jose.JSONWebKey) bool {
	if public, isRSA := key.Key.(*rsa.PublicKey); isRSA && public.N.BitLen() < minRSABits {
		return false
	}
	return key.Valid() && key.IsPublic() && key.Use != "enc"
}

// Verify returns nil if one of the keys has signed the JWT. It uses no key or address that the JWT carries.
func (s KeySet) Verify(t *JWT) error {
	header := t.header()
	failure := ErrUnknownKey
	for _, key := range s.Keys {
		if header.KeyID != "" && key.KeyID != "" && header.KeyID != key.KeyID {
			continue
		}
		if header.KeyID != "" && header.KeyID == key.KeyID {
			failure = ErrSignature
		}
		if key.Algorithm != "" && !sameAlgorithm(key.Algorithm, header.Algorithm) {
			continue
		}
		if _, err := t.signed.Verify(verifierOf(key)); err == nil {
			return nil
		}
	}
	return failure
}
