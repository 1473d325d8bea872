// Package faults is a proxy before an emulator of DynamoDB and S3. It adds the failures that AWS
// has and the emulator lacks, by chance or by script, and records every call.
// It can also apply a transaction's items one at a time, as DynamoDB does.
package faults

import (
	"bytes"
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Proxy passes calls on unharmed until it is given rates or rules. Its methods are safe for
// concurrent use, also from a rule's hooks.
type Proxy struct {
	// URL is the endpoint to give to clients.
	URL string

	t         testing.TB
	upstream  string
	transport *http.Transport
	life      context.Context

	transactions transactions

	mu             sync.Mutex
	rates          Rates
	random         *rand.Rand
	rules          []*Rule
	delay          time.Duration
	calls          []*Call
	inFlight, peak int
}

// Start serves a proxy for upstreamURL on loopback until the test ends.
func Start(t testing.TB, upstreamURL string) *Proxy {
	t.Helper()
	life, end := context.WithCancel(context.Background())
	p := &Proxy{
		t: t, upstream: upstreamURL, life: life, random: rand.New(rand.NewPCG(0, 0)),
		// A kept connection that the emulator closes would be a fault that nobody asked for, so this end closes first.
		transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 128, IdleConnTimeout: 10 * time.Second},
	}
	p.transactions.holders = map[string]*transaction{}
	p.transactions.byToken = map[string]*transaction{}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = server.URL
	t.Cleanup(func() {
		end()
		server.Close()
		p.transport.CloseIdleConnections()
	})
	return p
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	call := &Call{Op: operation(r), Path: r.URL.Path, Request: body}
	rule := p.begin(call)
	answer := p.answer(r, *call, rule)
	p.finish(call, answer)
	if answer != nil && rule.After != nil {
		rule.After()
	}
	p.leave()
	if answer == nil || rule.Fault == LoseReply {
		panic(http.ErrAbortHandler) // Closes the connection without a byte.
	}
	maps.Copy(w.Header(), answer.header)
	if r.Method != http.MethodHead {
		w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // The caller may have gone.
}

// answer returns nil where there is no reply.
func (p *Proxy) answer(r *http.Request, call Call, rule Rule) *reply {
	if rule.Delay > 0 {
		select {
		case <-time.After(rule.Delay):
		case <-p.life.Done():
		}
	}
	if rule.Before != nil {
		rule.Before()
	}
	switch rule.Fault {
	case LoseRequest:
		return nil
	case Hang:
		select {
		case <-r.Context().Done():
		case <-p.life.Done():
		}
		return nil
	case Throttle, Conflict, ServerError:
		return p.refuse(call, rule.Fault)
	case Unprocessed:
		return p.leaveUnprocessed(r, call)
	case EmptyPage:
		return emptyPage(call)
	case ItemByItem:
		return p.applyItemByItem(r, call, rule)
	}
	answer := p.pass(r, call, withRealCursor(call))
	if answer != nil && rule.Fault == ErrorAfterApply {
		return p.refuse(call, ServerError)
	}
	return answer
}

// forward outlives the caller, as a request that has left does.
func (p *Proxy) forward(r *http.Request, body []byte) *reply {
	out, err := http.NewRequestWithContext(p.life, r.Method, p.upstream+r.RequestURI, bytes.NewReader(body))
	if err != nil {
		p.t.Errorf("faults: %v", err)
		return nil
	}
	out.Host, out.Header = r.Host, r.Header.Clone()
	out.Header.Del("Expect")
	resp, err := p.transport.RoundTrip(out)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
	}
	if err != nil {
		p.t.Logf("faults: no reply from upstream: %v", err)
		return nil
	}
	resp.Header.Del("Connection")
	return &reply{resp.StatusCode, resp.Header, body}
}
