package server

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
)

var largest = strings.Repeat("x", op.MaxValue)

func TestStalledClientsBlockOnlyTheirTokensLargeRequestsAndOnlyForAWhile(t *testing.T) {
	for line, length := range map[string]int{"PUT /stalled": op.MaxValue, "GET /large?raw": 0} {
		withServer(t, front{}, func(s site) {
			s.expect(200, "PUT /large", largest)
			for range admission.IdentityBytes / op.MaxValue {
				s.send(line, length, "")
			}
			s.expect(503, "PUT /refused", largest)
			s.receive(s.sendRaw(s.head("PUT /refused", "Transfer-Encoding: chunked")+fmt.Sprintf("%x\r\n%s\r\n0\r\n\r\n", len(largest), largest)), 503)
			s.expect(404, "GET /refused", "")
			s.expect(503, "GET /large", "")
			s.expect(503, "POST /_/get", `{"key":"large"}`)
			s.expect(200, "PUT /small", "value")
			s.expect(200, "GET /small", "")
			s.expect(200, "POST /_/touch", `{"key":"large","ttl":"1h"}`)
			other := s.as("other")
			other.expect(200, "PUT /large", largest)
			other.expect(200, "GET /large", "")
			time.Sleep(replyTimeout + time.Second)
			s.expect(200, "GET /large", "")
		})
	}
}

func TestAllTokensTogetherAreBoundedToo(t *testing.T) {
	withServer(t, front{}, func(s site) {
		for i := range admission.ServerBytes / op.MaxValue {
			s.as(fmt.Sprint("token-", i)).send("PUT /stalled", op.MaxValue, "")
		}
		s.expect(503, "PUT /refused", largest)
		s.expect(200, "PUT /small", "value")
	})
}

func TestAnOverdrawnTokensWriteIsRefusedBeforeItHappens(t *testing.T) {
	withServer(t, front{}, func(s site) {
		s.expect(200, "PUT /large", largest)
		const touch, txn = `{"key":"large","ttl":"1h"}`, `{"ops":[{"op":"put","key":"k","value":"v"}]}`
		for range admission.OverdrawnBytes / op.MaxValue {
			s.send("POST /_/touch", len(touch), touch)
		}
		s.expect(503, "POST /_/txn", txn)
		s.expect(404, "GET /k", "")
		other := s.as("other")
		other.expect(200, "POST /_/txn", txn)
		other.expect(200, "GET /large", "")
	})
}

func TestCallersWithoutATokenHoldNothing(t *testing.T) {
	withServer(t, front{limits: limitsFor(1024)}, func(s site) {
		stranger := s
		stranger.token = "wrong"
		for range 600 {
			stranger.send("PUT /stalled", 2*admission.SmallBytes, "")
		}
		stranger.expect(401, "PUT /large", largest)
		s.expect(200, "PUT /large", largest)
	})
}

func TestRequestsInFlightAreCappedForATokenAndForAll(t *testing.T) {
	l := limitsFor(1024)
	caps := admission.LimitsFor(l.connections)
	withServer(t, front{limits: l}, func(s site) {
		other := s.as("other")
		for range caps.IdentityRequests {
			s.send("PUT /stalled", 1, "")
		}
		s.expect(503, "GET /key", "")
		other.expect(404, "GET /key", "")
		for range caps.Requests - caps.IdentityRequests {
			other.send("PUT /stalled", 1, "")
		}
		other.expect(503, "GET /key", "")
		other.expect(200, "GET /_/health", "")
		time.Sleep(requestTimeout + time.Second)
		s.expect(404, "GET /key", "")
	})
}

func drain(conn io.Reader) { _, _ = io.Copy(io.Discard, conn) }

func TestSilentConnectionsMakeWayForOthers(t *testing.T) {
	for name, crowd := range map[string]func(site){
		"no request":      func(s site) { s.connect() },
		"half a header":   func(s site) { go drain(s.sendRaw("GET /key HT")) },
		"after a request": func(s site) { go drain(s.send("GET /key", 0, "")) },
		"stalled body":    func(s site) { go drain(s.send("PUT /key", 1, "")) },
	} {
		t.Run(name, func(t *testing.T) {
			l := limitsFor(256)
			withServer(t, front{limits: l}, func(s site) {
				other := s.as("other")
				for range 300 {
					crowd(s)
				}
				if waiting := len(s.listener.backlog); waiting < 300-l.connections-1 {
					t.Errorf("only %d connections wait", waiting)
				}
				if took := other.expect(200, "GET /_/health", "") + other.expect(200, "PUT /large", largest); took > 5*time.Second {
					t.Errorf("others waited for %v", took)
				}
			})
		})
	}
}

func TestAnIdleConnectionStaysWhileThereIsSpace(t *testing.T) {
	withServer(t, front{}, func(s site) {
		conn := s.send("GET /key", 0, "")
		s.receive(conn, 404)
		time.Sleep(idleTimeout / 2)
		go func() { _, _ = io.WriteString(conn, s.head("GET /key", "Accept: */*")) }()
		s.receive(conn, 404)
	})
}
