//go:build ui

package ui

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// issuerURL is never fetched, since its keys are given with the rule.
const issuerURL = "https://issuer.invalid"

// newIssuer returns a key set, and a function that signs a JWT for a subject and an audience.
func (s *store) newIssuer() (keySet string, sign func(subject, audience string) string) {
	s.t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	s.must(nil, err)
	keys, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: public, KeyID: "1"}}})
	s.must(nil, err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: jose.JSONWebKey{Key: private, KeyID: "1"}}, nil)
	s.must(nil, err)
	return string(keys), func(subject, audience string) string {
		token, err := jwt.Signed(signer).Claims(jwt.Claims{
			Issuer: issuerURL, Subject: subject, Audience: jwt.Audience{audience}, Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour)),
		}).Serialize()
		s.must(nil, err)
		return token
	}
}

func TestRuleIsCreatedAndItsJWTSignsIn(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("user:ada:name", "user:bob:name")
	keySet, sign := s.newIssuer()
	b := openAsAdmin(t, s.URL)
	b.click("Trust")
	b.see("no trust rules")
	b.fill("Name", "users")
	b.fill("Issuer", issuerURL)
	b.fill("Key set", keySet)
	b.fill("Key prefix", "user:{sub}:")
	b.choose("Access", "write")
	b.fill("Writes a minute", "60")
	b.fill("Claims", "aud: shop")
	b.click("Create rule")
	b.see("This is none: aud: shop")
	b.fill("Claims", "aud=shop\n\n aud = \"admin = yes\" \n")
	b.click("Create rule")
	b.see("any_subject")
	b.click("Any subject", "Create rule")
	b.find("Drop users")
	b.see(issuerURL, `aud = "shop" or "admin = yes"`, "user:{sub}: write\n", "60 writes a minute")
	for _, l := range []look{light, phone} {
		b.wear(l)
		b.inspect("trust", l)
	}

	b.click("Sign out")
	b.signIn(sign("a:b", "shop"))
	b.see("The JWT is refused")
	b.signIn(sign("ada", "shop"))
	b.see("users/ada: write on user:ada:")
	b.treeIs("user:ada:name")
	b.click("user:ada:name", "Edit")
	b.fill("Value", "Ada")
	b.save("Save")
	s.holds("user:ada:name", "Ada")
}

func TestPublicRuleIsCreatedAndDropped(t *testing.T) {
	s := serve(t, guarded)
	s.putKeys("flags:new")
	b := openAsAdmin(t, s.URL)
	getsWithNoToken := func(status int) {
		t.Helper()
		b.await(http.StatusText(status), func() bool { return eval[int](b, `fetch("/flags:new").then((reply) => reply.status)`) == status })
	}
	b.click("Trust")
	b.fill("Name", "flags")
	b.choose("Lets in", "anybody")
	b.offersNone("Issuer", "Access", "History")
	b.fill("Key prefix", "flags:")
	b.click("Create rule")
	b.see("Anybody, with no token", "flags: read")
	getsWithNoToken(http.StatusOK)
	b.click("Drop flags", "Drop rule")
	b.see("no trust rules")
	getsWithNoToken(http.StatusUnauthorized)
}
