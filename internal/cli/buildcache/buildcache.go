// Package buildcache serves the remote caches of build tools on loopback, and keeps their artifacts
// in a store through the client.
//
// A Cache admits the requests that have its secret, protocols.go reads them as each tool spells
// them, and a shelf talks to the store. No failure of the store reaches a tool.
package buildcache

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// closeTime is how long Close waits for requests that it has cancelled.
const closeTime = time.Second

// Options configure a Cache.
type Options struct {
	// Prefix goes before each key, and TTL is each artifact's life.
	Prefix string
	TTL    op.TTL
	// Say tells the user of each kind of trouble, once. Calls do not overlap.
	Say func(text string)
}

// A Cache is a running server.
type Cache struct {
	shelf   *shelf
	secret  string
	address string
	server  *http.Server
	cancel  context.CancelFunc
	stopped chan struct{}
}

// Start listens on a free port of loopback. The caller must call Close.
func Start(c *client.Client, options Options) (*Cache, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	cache := &Cache{
		shelf:   &shelf{client: c, options: options, said: map[string]bool{}},
		secret:  rand.Text(),
		address: listener.Addr().String(),
		cancel:  cancel,
		stopped: make(chan struct{}),
	}
	cache.server = &http.Server{
		Handler:           cache.guard(routes(cache.shelf)),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
	}
	go func() {
		defer close(cache.stopped)
		_ = cache.server.Serve(listener) // it ends with Close
	}()
	return cache, nil
}

// guard keeps out the machine's other users, and web pages. The secret is a bearer token or a password.
func (c *Cache) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, isPassword := r.BasicAuth()
		if !isPassword {
			given = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		}
		if subtle.ConstantTimeCompare([]byte(given), []byte(c.secret)) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="ringkv cache"`)
			http.Error(w, "this cache serves only the command that it was started for", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Variables returns what leads the tools here, as NAME=value. getenv gives the present ones.
func (c *Cache) Variables(getenv func(string) string) []string {
	url := "http://" + c.address
	// A proxy cannot reach this machine's loopback, and must not learn the secret.
	unproxied := strings.TrimPrefix(cmp.Or(getenv("no_proxy"), getenv("NO_PROXY"))+",127.0.0.1", ",")
	if strings.HasPrefix(unproxied, "*,") {
		unproxied = "*"
	}
	return []string{
		"TURBO_API=" + url,
		"TURBO_TOKEN=" + c.secret,
		"TURBO_TEAM=ringkv",
		"NX_SELF_HOSTED_REMOTE_CACHE_SERVER=" + url,
		"NX_SELF_HOSTED_REMOTE_CACHE_ACCESS_TOKEN=" + c.secret,
		// ccache's own limits, in milliseconds, suit neither a busy machine nor a large result.
		"CCACHE_REMOTE_STORAGE=" + url + plain.path + "|bearer-token=" + c.secret + "|connect-timeout=5000|operation-timeout=60000",
		"KV_CACHE_URL=http://ringkv:" + c.secret + "@" + c.address + plain.path,
		"no_proxy=" + unproxied,
		"NO_PROXY=" + unproxied,
	}
}

// Close ends the requests that are left, and returns what the cache has done.
func (c *Cache) Close() Totals {
	c.cancel()
	ctx, cancel := context.WithTimeout(context.Background(), closeTime)
	defer cancel()
	if c.server.Shutdown(ctx) != nil {
		_ = c.server.Close() // the listener is closed already
	}
	<-c.stopped
	c.shelf.mu.Lock()
	defer c.shelf.mu.Unlock()
	return c.shelf.totals
}
