package check_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/internal/cli/check"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

const adminToken = "the-admin-token"

// A proxy stands between the check and the store.
type proxy func(w http.ResponseWriter, r *http.Request, store http.Handler)

// A site is a store behind a proxy, reached with no socket.
type site struct {
	*memory.Store
	t       *testing.T
	manager *core.Manager
	proxy   proxy
	options httpapi.Options
}

func newSite(t *testing.T, p proxy) *site {
	s := &site{Store: memory.New(memory.Options{}), t: t, proxy: p, options: httpapi.Options{Log: slog.New(slog.DiscardHandler)}}
	var err error
	if s.manager, err = core.NewManager([]string{"a", "b"}, core.WithStore(s), core.WithAdminToken(sha256.Sum256([]byte(adminToken)))); err != nil {
		t.Fatal(err)
	}
	return s
}

// Commit fails the test if a key is written outside a check's prefix, even for a moment.
func (s *site) Commit(ctx context.Context, c store.Commit) error {
	for _, w := range c.Writes {
		if w.Space == keyspace.Records && !strings.Contains(w.Key, "ringkv-check-") {
			s.t.Errorf("the check wrote %q", w.Key)
		}
	}
	return s.Store.Commit(ctx, c)
}

func (s *site) RoundTrip(sent *http.Request) (*http.Response, error) {
	r, w := sent.Clone(sent.Context()), httptest.NewRecorder()
	if r.Body == nil {
		r.Body = http.NoBody
	}
	s.proxy(w, r, httpapi.New(s.manager, s.options))
	if err := sent.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func (s *site) keys() []op.Entry {
	page, err := s.manager.Do(context.Background(), core.Owner(), &op.List{Limit: op.MaxPage})
	if err != nil {
		s.t.Fatal(err)
	}
	return page.(*op.Page).Entries
}

// run returns the names of the lines by their status, and the report.
func (s *site) run(ctx context.Context, token string) (map[check.Status][]string, string, error) {
	names, text := map[check.Status][]string{}, ""
	err := check.Check{URL: "https://kv.example.com", Token: token, Transport: s}.Run(ctx, func(r check.Result) {
		names[r.Status], text = append(names[r.Status], r.Name), text+r.String()+"\n"
	})
	return names, text, err
}

// fails demands that just these lines fail, that the report says why, and that no key is left.
func (s *site) fails(token, says string, want ...string) {
	s.t.Helper()
	names, text, err := s.run(s.t.Context(), token)
	if !slices.Equal(names[check.Failed], want) || (err != nil) != (want != nil) || !strings.Contains(text, says) {
		s.t.Errorf("want %q to fail and %q in the report; got %v:\n%s", want, says, err, text)
	}
	if left := s.keys(); len(left) > 0 {
		s.t.Errorf("%d keys are left, such as %q", len(left), left[0].Key)
	}
}

func direct(w http.ResponseWriter, r *http.Request, store http.Handler) { store.ServeHTTP(w, r) }

func altering(alter func(*http.Request)) proxy {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		alter(r)
		store.ServeHTTP(w, r)
	}
}

func dropping(headers ...string) proxy {
	return altering(func(r *http.Request) {
		for _, name := range headers {
			r.Header.Del(name)
		}
	})
}

func refusing(status int, when func(*http.Request) bool) proxy {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if when(r) {
			http.Error(w, "refused\x1b[2J", status)
		} else {
			store.ServeHTTP(w, r)
		}
	}
}

func decodeAgain(text string) string {
	if again, err := url.PathUnescape(text); err == nil {
		return again
	}
	return text
}

func asText(body io.Reader) []byte {
	all, _ := io.ReadAll(body) // it is in memory
	return bytes.ToValidUTF8(all, []byte("?"))
}

func TestDamageIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		proxy  proxy
		says   string
		failed []string
	}{
		"none": {direct, "read latency", nil},
		"paths decoded twice": {altering(func(r *http.Request) { r.URL.Path = decodeAgain(r.URL.Path) }),
			"decoded twice", []string{"keys with %"}},
		"paths cut at a question mark": {altering(func(r *http.Request) { r.URL.Path, _, _ = strings.Cut(r.URL.Path, "?") }),
			`"a?b" got 404`, []string{"keys with punctuation"}},
		"paths cleaned": {altering(func(r *http.Request) { r.URL.Path = path.Clean(r.URL.Path) }),
			`"a//b" reached "a/b"`, []string{"keys with slashes"}},
		"base64 with its case changed": {altering(func(r *http.Request) { r.URL.Path = strings.Replace(r.URL.Path, "cmlu", "cmLu", 1) }),
			"/_/b64/", []string{"keys in base64"}},
		"every key taken for another": {altering(func(r *http.Request) { r.URL.Path = strings.Replace(r.URL.Path, "ringkv-check", "users", 1) }),
			"got 404", []string{"put, get, delete"}},
		"queries decoded twice": {altering(func(r *http.Request) { r.URL.RawQuery = strings.ReplaceAll(r.URL.RawQuery, "%25", "%") }),
			"note  % in a query", nil},
		"dots resolved": {altering(func(r *http.Request) { r.URL.Path = strings.NewReplacer("/./", "/", "/a/../", "/").Replace(r.URL.Path) }),
			"note  keys with . and ..", nil},
		"queries dropped": {altering(func(r *http.Request) { r.URL.RawQuery = "" }),
			"still there", []string{"expiry", "listing"}},
		"uploads as text": {altering(func(r *http.Request) { r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(asText(r.Body))), -1 }),
			"damages binary bodies", []string{"binary values", "4 MiB value"}},
		"replies as text": {func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			store.ServeHTTP(w, r)
			body := w.(*httptest.ResponseRecorder).Body
			body.Write(asText(body))
		}, "stored whole, but came back", []string{"binary values", "4 MiB value"}},
		"no conditional headers": {dropping("If-Match", "If-None-Match"), "drops conditional headers", []string{"conditions"}},
		"no If-Match":            {dropping("If-Match"), "with If-Match", []string{"conditions"}},
		"no KV-Meta":             {dropping("KV-Meta"), "KV-Meta came back", []string{"type and meta"}},
		"no Idempotency-Key":     {dropping("Idempotency-Key"), "apply twice", []string{"idempotency key"}},
		"no Authorization":       {dropping("Authorization"), "Authorization header", []string{"token"}},
		"a token added": {altering(func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+adminToken) }),
			"read without the token", []string{"no token", "minted token"}},
		"a minted token's limits lifted": {altering(func(r *http.Request) {
			if token := r.Header.Get("Authorization"); strings.Contains(token, "rkv_") && !strings.Contains(token, ".") {
				r.Header.Set("Authorization", "Bearer "+adminToken)
			}
		}), "allowed a write outside its grant", []string{"minted token"}},
		"bodies up to 1 MiB": {refusing(413, func(r *http.Request) bool { return r.ContentLength > 1<<20 }),
			"refused?[2J", []string{"4 MiB value"}},
		"a store from before PATCH": {altering(func(r *http.Request) { r.Method = strings.Replace(r.Method, "PATCH", "AMEND", 1) }), "does not have it yet", nil},
		"no PATCH":                  {refusing(403, func(r *http.Request) bool { return r.Method == "PATCH" }), "POST /_/patch", []string{"PATCH"}},
		"Lambda throttles": {refusing(500, func(r *http.Request) bool { return r.Method == "HEAD" }),
			"Lambda's throttle", []string{"HEAD"}},
		"another site": {refusing(404, func(*http.Request) bool { return true }), "base URL", []string{"health"}},
		"each incr sent twice": {func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if r.URL.Path == "/_/incr" {
				again := r.Clone(r.Context())
				again.Body, _ = r.GetBody() // it is in memory
				store.ServeHTTP(httptest.NewRecorder(), again)
			}
			store.ServeHTTP(w, r)
		}, `holds "40"`, []string{"concurrent incr"}},
		"a txn run as a batch": {altering(func(r *http.Request) {
			if r.URL.Path == "/_/txn" {
				r.URL.Path, r.Body, r.ContentLength = "/_/batch", io.NopCloser(bytes.NewReader(bytes.Replace(asText(r.Body), []byte(`"txn"`), []byte(`"batch"`), 1))), -1
			}
		}), "condition was false", []string{"txn"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newSite(t, c.proxy).fails(adminToken, c.says, c.failed...) })
		})
	}
}

func TestScopedTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, direct)
		secret := func(o op.TokenCreate) string {
			token, err := s.manager.Do(t.Context(), core.Owner(), &o)
			if err != nil {
				t.Fatal(err)
			}
			return token.(*op.Token).Token
		}
		s.fails(secret(op.TokenCreate{Name: "app", Access: op.AccessWrite, Prefix: "my app:%/"}), `under "my app:%/ringkv-check-`)
		s.fails(secret(op.TokenCreate{Name: "reader", Access: op.AccessRead}), "may only read", "token")
	})
}

func TestKeysExpireAndRequestsFitANewAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inFlight atomic.Int64
		s := newSite(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			defer inFlight.Add(-1)
			if n := inFlight.Add(1); n > 4 {
				t.Errorf("%d requests are in flight", n)
			}
			time.Sleep(50 * time.Millisecond)
			refusing(400, func(r *http.Request) bool { return r.URL.Path == "/_/purge" })(w, r, store)
		})
		began := time.Now()
		names, text, _ := s.run(t.Context(), adminToken)
		if took := time.Since(began); !slices.Equal(names[check.Failed], []string{"clean-up"}) || took > 10*time.Second || len(s.keys()) == 0 {
			t.Fatalf("after %v at 50 ms a request:\n%s", took, text)
		}
		time.Sleep(10 * time.Minute)
		if left := s.keys(); len(left) > 0 {
			t.Errorf("%q does not expire", left[0].Key)
		}
	})
}

func TestAnInterruptedCheckRemovesItsKeys(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newSite(t, altering(func(r *http.Request) {
		if r.Method == http.MethodDelete {
			cancel()
		}
	}))
	if names, text, err := s.run(ctx, adminToken); !errors.Is(err, context.Canceled) || names[check.Failed] != nil || len(s.keys()) > 0 {
		t.Errorf("got %v with %d keys left:\n%s", err, len(s.keys()), text)
	}
}

func TestAHangEndsTheCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		newSite(t, altering(func(r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/_/raw/") {
				<-r.Context().Done()
			}
		})).fails(adminToken, "clean-up", "binary values")
	})
}

func TestWhatBreaksNoPromiseIsOnlyNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			store.ServeHTTP(w, r)
			w.(*httptest.ResponseRecorder).Result().Header.Del("Content-Length")
		})
		s.options.Warning = "each container has its own data"
		names, text, err := s.run(t.Context(), adminToken)
		for _, name := range []string{"health", "HEAD", "concurrent incr"} {
			if err != nil || !slices.Contains(names[check.Noted], name) {
				t.Errorf("want a note on %s, got %v:\n%s", name, err, text)
			}
		}
	})
}
