package server

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/httpapi"
)

const adminToken = "admin"

// pipes is a listener whose connections have no buffers and obey a fake clock.
type pipes struct {
	backlog chan net.Conn
	closed  chan struct{}
}

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p.closed); return nil }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.backlog:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// A site is a server on the memory engine, as one token sees it.
type site struct {
	// observed gets the status of each request that ends, while it has room.
	observed chan int
	t        *testing.T
	listener pipes
	manager  *core.Manager
	gate     *admission.Gate
	token    string
	// stop returns once the server has.
	stop func()
}

func withServer(t *testing.T, f front, test func(site)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		f.log, f.limits = slog.New(slog.DiscardHandler), cmp.Or(f.limits, limitsFor(1<<20))
		s := site{t: t, token: adminToken, gate: admission.New(ctx, f.limits.connections), listener: pipes{make(chan net.Conn, 4096), make(chan struct{})}}
		var err error
		if s.manager, err = core.NewManager(nil, core.WithAdminToken(sha256.Sum256([]byte(adminToken))), core.WithAdmission(s.gate)); err != nil {
			t.Fatal(err)
		}
		s.observed = make(chan int, 16)
		observe := func(_ context.Context, o requestlog.Outcome) {
			select {
			case s.observed <- o.Status:
			default:
			}
		}
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			api := httpapi.New(s.manager, httpapi.Options{Streams: true, Log: f.log, Observe: observe})
			if err := f.serve(ctx, s.listener, api); err != nil {
				t.Error(err)
			}
		}()
		s.stop = func() { cancel(); <-stopped }
		defer func() {
			s.stop()
			time.Sleep(time.Minute) // net/http lingers before it closes
			if held := s.gate.Usage(); held != (admission.Usage{}) {
				t.Errorf("requests that have ended still hold something: %+v", held)
			}
		}()
		test(s)
	})
}

func (s site) do(o op.Op) any {
	s.t.Helper()
	reply, err := s.manager.Do(s.t.Context(), core.Owner(), o)
	if err != nil {
		s.t.Fatal(err)
	}
	return reply
}

// as returns the site as a new token sees it.
func (s site) as(name string) site {
	s.token = s.do(&op.TokenCreate{Name: name, Access: op.AccessWrite}).(*op.Token).Token
	return s
}

func (s site) connect() net.Conn {
	near, far := net.Pipe()
	s.t.Cleanup(func() { near.Close() })
	s.listener.backlog <- far
	return near
}

func (s site) head(line, header string) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n", line, s.token, header)
}

// sendRaw starts a request, and returns once the server can do no more about it.
func (s site) sendRaw(text string) net.Conn {
	conn := s.connect()
	go func() { _, _ = io.WriteString(conn, text) }()
	synctest.Wait()
	return conn
}

func (s site) send(line string, length int, body string) net.Conn {
	return s.sendRaw(s.head(line, fmt.Sprint("Content-Length: ", length)) + body)
}

func (s site) receive(conn net.Conn, status int) string {
	s.t.Helper()
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		s.t.Fatal(err)
	}
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != status {
		s.t.Fatalf("status %d (%v), want %d: %.200s", reply.StatusCode, err, status, body)
	}
	synctest.Wait()
	return string(body)
}

// expect makes a request, and returns how long it took by the fake clock.
func (s site) expect(status int, line, body string) time.Duration {
	s.t.Helper()
	began := time.Now()
	conn := s.send(line, len(body), body)
	defer conn.Close()
	s.receive(conn, status)
	return time.Since(began)
}
