// Package operating tests what docs/running/monitoring.md describes, on the built programs: ringkv check,
// the access log, the metrics, and changing secrets while requests go on.
package operating

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

const adminToken = "the-first-admin-token"

func guardedBy(tokens ...string) string {
	var hashes []string
	for _, token := range tokens {
		hashes = append(hashes, fmt.Sprintf("%x", sha256.Sum256([]byte(token))))
	}
	return "KV_ADMIN_TOKEN_SHA256=" + strings.Join(hashes, ", ")
}

// A caller is a base URL and a token.
type caller struct {
	t          *testing.T
	url, token string
}

func (c caller) as(token string) caller {
	c.token = token
	return c
}

// expect returns the body of a reply that has the status. Headers come as name, value.
func (c caller) expect(status int, method, path, body string, headers ...string) string {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		c.t.Fatalf("%s %s: %d %.300s (%v), want %d", method, path, resp.StatusCode, reply, err, status)
	}
	return string(reply)
}

// newToken returns the secret of a token with these fields.
func (c caller) newToken(fields string) string {
	c.t.Helper()
	var reply struct{ Data struct{ Token string } }
	if err := json.Unmarshal([]byte(c.expect(200, "POST", "/_/token.create", fields)), &reply); err != nil {
		c.t.Fatal(err)
	}
	return reply.Data.Token
}

func lacks(t *testing.T, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%q is in:\n%s", secret, text)
		}
	}
}
