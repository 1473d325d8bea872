package server

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
)

// settle does the pending maintenance, and returns how long that took by the fake clock.
func (s site) settle() time.Duration {
	began := time.Now()
	for !s.do(&op.Maintain{}).(*op.Progress).Done {
		time.Sleep(time.Millisecond)
	}
	return time.Since(began)
}

// watch makes a journal, and starts n requests that wait for a change of flags:a.
func (s site) watch(n int) (watchers []net.Conn) {
	s.do(&op.JournalCreate{Name: "flags", Prefix: "flags:"})
	s.settle()
	const body = `{"key":"flags:a","wait":"25s","values":true}`
	for range n {
		watchers = append(watchers, s.send("POST /_/changes", len(body), body))
	}
	return watchers
}

func (s site) hear(watchers []net.Conn, part string) {
	s.t.Helper()
	for _, conn := range watchers {
		if body := s.receive(conn, 200); !strings.Contains(body, part) {
			s.t.Fatalf("a watcher got %s, want %s", body, part)
		}
	}
}

const noChanges = `"changes":[]`

func TestAThousandWatchersHoldUpNothing(t *testing.T) {
	withServer(t, front{}, func(s site) {
		watchers, began := s.watch(1000), time.Now()
		for range 100 { // with the watchers, more than a token may have in flight
			s.send("PUT /stalled", 1, "")
		}
		s.expect(200, "PUT /flags:other", "on")
		s.expect(200, "GET /flags:other", "")
		s.expect(200, "POST /_/txn", `{"ops":[{"op":"put","key":"k","value":"v"}]}`)
		s.expect(200, "POST /_/index.create", `{"name":"ages","prefix":"flags:","field":"age"}`)
		s.settle()
		s.expect(200, "POST /_/query", `{"index":"ages"}`)
		if waiting := s.gate.Usage().Watchers; waiting != 1000 {
			t.Errorf("%d watchers still wait", waiting)
		}
		s.expect(200, "PUT /flags:a", "on")
		s.hear(watchers, `"value":"on"`)
		if took := time.Since(began); took > time.Second {
			t.Errorf("all of that took %v", took)
		}
	})
}

func TestShutdownAnswersAThousandWatchersAtOnce(t *testing.T) {
	withServer(t, front{}, func(s site) {
		watchers, began, stopped := s.watch(1000), time.Now(), make(chan struct{})
		go func() { s.stop(); close(stopped) }()
		s.hear(watchers, noChanges)
		if <-stopped; time.Since(began) > time.Second {
			t.Errorf("stopping took %v", time.Since(began))
		}
	})
}

func TestWatchersPastATokensShareOrTheCapAreAnsweredAtOnce(t *testing.T) {
	l := limitsFor(256)
	caps := admission.LimitsFor(l.connections)
	withServer(t, front{limits: l}, func(s site) {
		greedy := s.as("greedy").watch(caps.IdentityWatchers + 1)
		began := time.Now()
		others := s.watch(caps.Watchers - caps.IdentityWatchers + 1)
		s.hear([]net.Conn{greedy[len(greedy)-1], others[len(others)-1]}, noChanges)
		if waiting := s.gate.Usage().Watchers; waiting != caps.Watchers || time.Since(began) > 0 {
			t.Errorf("%d watchers wait, and the last of each token waited for %v", waiting, time.Since(began))
		}
		if s.hear(others[:len(others)-1], noChanges); time.Since(began) != op.MaxWait {
			t.Errorf("the other token's watchers waited for %v", time.Since(began))
		}
	})
}

func TestAWatcherThatHangsUpLeavesItsPlace(t *testing.T) {
	withServer(t, front{}, func(s site) {
		s.watch(2)[0].Close()
		time.Sleep(time.Millisecond)
		if waiting := s.gate.Usage().Watchers; waiting != 1 {
			t.Errorf("%d watchers wait", waiting)
		}
	})
}

func TestAWatcherHearsNothingOnceItsTokenIsRevoked(t *testing.T) {
	withServer(t, front{}, func(s site) {
		watcher := s.as("other").watch(1)[0]
		s.do(&op.TokenRevoke{Name: "other"})
		s.expect(200, "PUT /flags:a", "secret")
		s.receive(watcher, 401)
	})
}
