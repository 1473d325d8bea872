package site

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/test/rig"
)

// AdminToken is that of a site from Serve.
const AdminToken = "admin-token-of-the-test-site"

// Served is what a site from Serve has, in place of an engine, a manager and a clock.
type Served struct {
	Server *rig.Server
	// Client is the admin's.
	Client *client.Client
	// Token is for the test's own requests and commands. As replaces it, on any site.
	Token string
}

// Serve starts the built server, on memory unless the settings name another engine.
// With -short, which leaves the built program to the black-box suite, the test is skipped.
func Serve(t *testing.T, settings ...string) *Site {
	t.Helper()
	if testing.Short() {
		t.Skip("this test runs the built program")
	}
	base := []string{"KV_STORE=memory", fmt.Sprintf("KV_ADMIN_TOKEN_SHA256=%x", sha256.Sum256([]byte(AdminToken)))}
	s := &Site{T: t, Served: Served{Server: rig.Serve(t, append(base, settings...)...), Token: AdminToken}}
	var err error
	s.Client, err = client.New(s.Server.URL, client.Options{Token: AdminToken})
	s.Must(err)
	return s
}
