// Package signer makes and checks the signed URLs of object stores that have no server of their own.
//
// A URL holds its permit and its expiry as JSON, and an HMAC of that. The key is random and is not
// stored, so URLs end with the process.
package signer

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/ringkv/ringkv/store"
)

// prefix puts the secret in the query, which fewer logs keep than the path.
const prefix = "/_/object?permit="

// A Signer gives an object store its methods Sign and Redeem.
type Signer struct{ key []byte }

type claims struct {
	Permit  store.Permit
	Expires time.Time
}

// New returns a signer with a key of its own.
func New() Signer { return Signer{key: []byte(rand.Text())} }

// Sign implements store.ObjectStore.
func (s Signer) Sign(_ context.Context, permit store.Permit) (store.SignedURL, error) {
	text, err := json.Marshal(claims{Permit: permit, Expires: time.Now().Add(permit.Lifetime)})
	if err != nil {
		return store.SignedURL{}, err
	}
	signed := prefix + base64.RawURLEncoding.EncodeToString(text)
	return store.SignedURL{URL: signed + "." + s.signature(signed)}, nil
}

// Redeem implements store.Redeemer.
func (s Signer) Redeem(method, url string) (store.Permit, error) {
	signed, signature, _ := strings.Cut(url, ".")
	if !hmac.Equal([]byte(signature), []byte(s.signature(signed))) {
		return store.Permit{}, store.ErrBadSignature
	}
	text, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(signed, prefix))
	if err != nil {
		return store.Permit{}, err
	}
	var c claims
	if err := json.Unmarshal(text, &c); err != nil {
		return store.Permit{}, err
	}
	allowed := http.MethodGet
	if c.Permit.Upload {
		allowed = http.MethodPut
	}
	if method != allowed || !time.Now().Before(c.Expires) {
		return store.Permit{}, store.ErrBadSignature
	}
	return c.Permit, nil
}

func (s Signer) signature(text string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}
