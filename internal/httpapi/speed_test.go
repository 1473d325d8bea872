package httpapi_test

import (
	"context"
	"crypto/sha256"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/httpapi"
)

// A sink is a ResponseWriter that costs next to nothing.
type sink struct {
	header http.Header
	status int
}

func (s *sink) Header() http.Header         { return s.header }
func (s *sink) WriteHeader(status int)      { s.status = status }
func (s *sink) Write(p []byte) (int, error) { return len(p), nil }

// repeatable returns a small request under a scoped token, which can be served again and again.
func repeatable(t testing.TB, m *core.Manager, token, method string) func() {
	handler := httpapi.New(m, httpapi.Options{Log: slog.New(slog.DiscardHandler), Observe: func(context.Context, requestlog.Outcome) {}})
	value, body := strings.Repeat("v", 100), &strings.Reader{}
	r, w := httptest.NewRequest(method, "/users:1234567", nil), &sink{header: http.Header{}}
	r.Header.Set("Authorization", "Bearer "+token)
	if method == http.MethodPut {
		r.Body, r.ContentLength = io.NopCloser(body), int64(len(value))
	}
	return func() {
		body.Reset(value)
		clear(w.header)
		if handler.ServeHTTP(w, r); w.status != http.StatusOK {
			t.Fatalf("%s got %d", method, w.status)
		}
	}
}

func managerWithToken(t testing.TB) (m *core.Manager, token string) {
	hash := sha256.Sum256([]byte("admin"))
	m, err := core.NewManager([]string{"a", "b", "c"}, core.WithAdminToken(hash))
	if err != nil {
		t.Fatal(err)
	}
	created, err := m.Do(t.Context(), core.Owner(), &op.TokenCreate{Name: "app", Access: op.AccessWrite, Prefix: "users"})
	if err != nil {
		t.Fatal(err)
	}
	return m, created.(*op.Token).Token
}

// BenchmarkKey is for profiling: a PUT and a GET of 100 bytes on memory, less net/http.
func BenchmarkKey(b *testing.B) {
	m, token := managerWithToken(b)
	repeatable(b, m, token, http.MethodPut)()
	for _, method := range []string{http.MethodPut, http.MethodGet} {
		b.Run(method, func(b *testing.B) {
			serve := repeatable(b, m, token, method)
			b.ReportAllocs()
			for b.Loop() {
				serve()
			}
		})
	}
}
