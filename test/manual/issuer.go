package manual

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

var issuerFlag = regexp.MustCompile(`--issuer[ =]\S+`)

// signingKey is made once, since that is slow.
var signingKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// An Issuer stands in, on loopback, for whichever issuer of JWTs a page names.
type Issuer struct {
	URL string
	key jose.JSONWebKey
}

// StartIssuer serves a discovery document and a key until the test ends.
func StartIssuer(t testing.TB) *Issuer {
	t.Helper()
	private, err := signingKey()
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	issuer := &Issuer{URL: server.URL, key: jose.JSONWebKey{Key: private, KeyID: "stand-in", Algorithm: "RS256", Use: "sig"}}
	for path, document := range map[string]any{
		"/.well-known/openid-configuration": map[string]string{"issuer": issuer.URL, "jwks_uri": issuer.URL + "/keys"},
		"/keys":                             jose.JSONWebKeySet{Keys: []jose.JSONWebKey{issuer.key.Public()}},
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(document) })
	}
	return issuer
}

// StandIn returns the blocks with this issuer in place of each that their commands name.
func (i *Issuer) StandIn(blocks []Block) []Block {
	blocks = slices.Clone(blocks)
	for n, block := range blocks {
		blocks[n].Text = issuerFlag.ReplaceAllLiteralString(block.Text, "--issuer "+i.URL)
	}
	return blocks
}

// Sign returns a JWT with these claims that lasts five minutes. A handler may call it.
func (i *Issuer) Sign(t testing.TB, claims map[string]any) string {
	t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.key}, nil)
	if err != nil {
		t.Error(err)
		return ""
	}
	now := time.Now()
	standard := jwt.Claims{
		Issuer:   i.URL,
		ID:       rand.Text(),
		IssuedAt: jwt.NewNumericDate(now),
		Expiry:   jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}
	token, err := jwt.Signed(signer).Claims(standard).Claims(claims).Serialize()
	if err != nil {
		t.Error(err)
	}
	return token
}
