//go:build ui

package ui

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// A standIn passes requests to a store, but can answer those under one path itself: to be slow,
// to fail, to lose a reply, or to hold a state that a real store passes through too quickly.
type standIn struct {
	URL    string
	store  *store
	proxy  http.Handler
	answer atomic.Pointer[http.HandlerFunc]
}

// saves is the path of the console's puts.
const saves = "/_/b64/"

func (s *store) standIn(path string) *standIn {
	s.t.Helper()
	target, err := url.Parse(s.URL)
	s.must(nil, err)
	in := &standIn{store: s, proxy: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The server closes its own body when the reply begins, and the proxy would drop the reply for that.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if answer := in.answer.Load(); answer != nil && strings.HasPrefix(r.URL.Path, target.Path+path) {
			(*answer)(w, r)
			return
		}
		in.proxy.ServeHTTP(w, r)
	}))
	s.t.Cleanup(server.Close)
	in.URL = server.URL + target.Path
	return in
}

func (in *standIn) play(answer http.HandlerFunc) { in.answer.Store(&answer) }

func (in *standIn) stepAside() { in.answer.Store(nil) }

// hold keeps requests waiting until release is called, and then gives them this answer.
func (in *standIn) hold(answer http.HandlerFunc) (release func()) {
	released := make(chan struct{})
	in.play(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			answer(w, r)
		case <-in.store.t.Context().Done():
		}
	})
	return func() {
		in.stepAside()
		close(released)
	}
}

// pass is the store's own answer.
func (in *standIn) pass(w http.ResponseWriter, r *http.Request) { in.proxy.ServeHTTP(w, r) }

// loseReply lets the store do the work, and then answers as a gateway that has given up.
func (in *standIn) loseReply(w http.ResponseWriter, r *http.Request) {
	in.proxy.ServeHTTP(httptest.NewRecorder(), r)
	http.Error(w, "Endpoint request timed out", http.StatusGatewayTimeout)
}

// unavailable is the answer of a store that has done nothing.
func unavailable(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, `{"error":"the store is failing","code":"unavailable"}`, http.StatusServiceUnavailable)
}

// ahead is the store's answer, dated as if its clock had gone on so far.
func (in *standIn) ahead(d time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		in.pass(reply, r)
		reply.Header().Set("Date", time.Now().Add(d).UTC().Format(http.TimeFormat))
		relay(w, reply)
	}
}

func relay(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), reply.Header())
	w.Header().Del("Content-Length") // a test may yet change the body
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes()) // the tab may have closed
}
