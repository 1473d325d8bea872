// Package access tests who gets in, and what each caller may then do, through the HTTP routes.
package access

import (
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

const (
	adminToken = "the-admin-token"
	// recheck is the time after which every container knows of a change to a token or rule.
	recheck = 10 * time.Second
)

// A caller sends requests with one token to one container.
type caller struct {
	*site.Site
	handler http.Handler
	token   string
}

// newStore returns the admin of an empty store in memory.
func newStore(t *testing.T) caller { return adminOf(site.New(t, engines.Memory(t))) }

func adminOf(s *site.Site) caller { return caller{Site: s, token: adminToken}.elsewhere() }

func withAdminToken() core.Option { return core.WithAdminToken(sha256.Sum256([]byte(adminToken))) }

// elsewhere returns the caller as it meets a container that has just started.
func (c caller) elsewhere() caller {
	c.Site = c.Via(c.NewManager(site.Nodes(), withAdminToken(), core.WithWarmStores(1<<20)))
	c.Must(c.Manager.Prepare(c.Context()))
	c.handler = httpapi.New(c.Manager, httpapi.Options{Log: slog.New(slog.DiscardHandler)})
	return c
}

func (c caller) with(token string) caller {
	c.token = token
	return c
}

// create makes a token, and returns its holder.
func (c caller) create(fields string) caller {
	c.Helper()
	return c.with(dataOf[op.Token](c, c.post(200, "token.create", fields)).Token)
}

// mint mints a token, and returns its holder.
func (c caller) mint(fields string) caller {
	c.Helper()
	return c.with(dataOf[op.Token](c, c.post(200, "token.mint", fields)).Token)
}

func (c caller) send(status int, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	c.Helper()
	r, w := httptest.NewRequest(method, "http://localhost"+target, strings.NewReader(body)), httptest.NewRecorder()
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	c.handler.ServeHTTP(w, r)
	if w.Code != status {
		c.Fatalf("%s %s %.200s: got %d %.300s, want %d", method, target, body, w.Code, w.Body, status)
	}
	return w
}

func (c caller) post(status int, kind, fields string) string {
	c.Helper()
	return c.send(status, "POST", "/_/"+kind, fields).Body.String()
}

func (c caller) get(status int, key string) string {
	c.Helper()
	return c.send(status, "GET", "/"+key, "").Body.String()
}

func (c caller) put(status int, key, value string) {
	c.Helper()
	c.send(status, "PUT", "/"+key, value)
}

func (c caller) says(reply string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(reply, part) {
			c.Errorf("%.400s lacks %s", reply, part)
		}
	}
}

// codes returns each member's code in a batch's reply, or "ok".
func (c caller) codes(reply string) string {
	c.Helper()
	var codes []string
	for _, outcome := range dataOf[op.Outcomes](c, reply).Results {
		if outcome.Err == nil {
			codes = append(codes, "ok")
		} else {
			codes = append(codes, string(outcome.Err.Code))
		}
	}
	return strings.Join(codes, " ")
}

func (c caller) journal(prefix string) {
	c.Helper()
	c.Do(&op.JournalCreate{Name: "all", Prefix: prefix})
	c.Settle()
}

func dataOf[T any](c caller, reply string) T {
	c.Helper()
	var envelope struct{ Data T }
	c.Must(json.Unmarshal([]byte(reply), &envelope))
	return envelope.Data
}
