package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/internal/httpapi"
)

// connections is the listener that net/http accepts from. It knows those that are open.
type connections struct {
	net.Listener
	log *slog.Logger

	mu   sync.Mutex
	open map[*connection]bool
}

// A connection carries one request at a time, since the server speaks only HTTP/1.
type connection struct {
	net.Conn
	log *slog.Logger
	// toldOfTLS is set once the client has been told to use HTTPS.
	toldOfTLS bool
	// idleSince is when the server began to wait for the client, in Unix
	// nanoseconds, or 0 while a handler runs.
	idleSince atomic.Int64
}

type connectionKey struct{}

// markIdle notes that the server now waits for the client.
func (c *connection) markIdle() { c.idleSince.Store(time.Now().UnixNano()) }

// track makes server keep the set of open connections, and note which of them are idle.
func (l *connections) track(server *http.Server) {
	api := server.Handler
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, conn)
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := r.Context().Value(connectionKey{}).(*connection)
		c.idleSince.Store(0)
		api.ServeHTTP(w, r)
		c.markIdle()
		httpapi.DrainRefused(w, r)
	})
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.open, conn.(*connection))
		}
	}
}

func (l *connections) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: conn, log: l.log}
	c.markIdle()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[c] = true
	return c, nil
}

// shedIdle runs until ctx ends. While limit connections are open, it ends those
// whose client is silent, so that the ones that wait to be accepted get in.
func (l *connections) shedIdle(ctx context.Context, limit int) {
	for sleep.For(ctx, crowdedIdleTimeout/4) == nil {
		l.shedIdleNow(limit)
	}
}

func (l *connections) shedIdleNow(limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) < limit {
		return
	}
	now := time.Now()
	for c := range l.open {
		since := c.idleSince.Load()
		if since != 0 && now.Sub(time.Unix(0, since)) >= crowdedIdleTimeout {
			// Unlike Close, this cuts no reply short. It fails only if the connection has just closed.
			_ = c.SetReadDeadline(now)
		}
	}
}
