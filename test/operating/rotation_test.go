package operating

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

// A fleet is containers on one table, with a clock that moves only when told to.
type fleet struct {
	t     *testing.T
	urls  []string
	table *faults.Proxy
	ahead atomic.Int64
}

func newFleet(t *testing.T, containers int) *fleet {
	emulator := rig.StartEmulator(t)
	f, table, began := &fleet{t: t, table: faults.Start(t, emulator.URL)}, emulator.NewTable(t), time.Now()
	for range containers {
		m, err := core.NewManager([]string{"a", "b"}, core.WithStore(dynamo.New(table.Options(f.table.URL))),
			core.WithAdminToken(sha256.Sum256([]byte(adminToken))), core.WithClock(func() time.Time { return began.Add(time.Duration(f.ahead.Load())) }))
		if err != nil {
			t.Fatal(err)
		}
		server := httptest.NewServer(httpapi.New(m, httpapi.Options{Log: slog.New(slog.DiscardHandler)}))
		t.Cleanup(server.Close)
		f.urls = append(f.urls, server.URL)
	}
	return f
}

// at returns a client for one of the containers. It never retries, so no failure is hidden.
func (f *fleet) at(container int, token string) *client.Client {
	c, err := client.New(f.urls[container%len(f.urls)], client.Options{Token: token, Attempts: 1})
	if err != nil {
		f.t.Error(err)
	}
	return c
}

func (f *fleet) create() string {
	return caller{f.t, f.urls[0], adminToken}.newToken(`{"name":"web","access":"write"}`)
}

func (f *fleet) rotate(grace time.Duration) string {
	token, err := f.at(0, adminToken).RotateToken(f.t.Context(), op.TokenRotate{Name: "web", Grace: &grace})
	if err != nil {
		f.t.Fatal(err)
	}
	return token.Token
}

// everywhere demands that each container answers the token with this error, or with none.
func (f *fleet) everywhere(when, token string, want error) {
	f.t.Helper()
	for i := range f.urls {
		if _, err := f.at(i, token).WhoAmI(f.t.Context()); !errors.Is(err, want) {
			f.t.Errorf("%s, container %d answers %v, want %v", when, i, err, want)
		}
	}
}

// Through a rotation no request fails, and a retry applies once. After the grace, the old secret stops in
// every container.
func TestRotationUnderLoad(t *testing.T) {
	t.Parallel()
	const payers, payments, grace = 4, 20, time.Hour
	f := newFleet(t, 3)
	old := f.create()
	var newest atomic.Pointer[string]
	newest.Store(&old)

	// Each payment goes first with the old secret, and again, to another container, with the newest.
	var load, begun sync.WaitGroup
	rotated := make(chan struct{})
	begun.Add(payers)
	for payer := range payers {
		load.Go(func() {
			for n := range payments {
				pay := op.Incr{Key: fmt.Sprint("paid:", payer), IdempotencyKey: fmt.Sprint(payer, "-", n)}
				_, first := f.at(n, old).Incr(t.Context(), pay)
				switch n {
				case payments / 4:
					begun.Done()
				case payments / 2: // so that some retries surely cross the rotation
					<-rotated
				}
				if _, again := f.at(n+1, *newest.Load()).Incr(t.Context(), pay); first != nil || again != nil {
					t.Errorf("payment %s: %v, and its retry: %v", pay.IdempotencyKey, first, again)
				}
			}
		})
	}
	var secret string
	func() {
		defer load.Wait()
		defer close(rotated)
		begun.Wait()
		secret = f.rotate(grace)
		newest.Store(&secret)
	}()
	for payer := range payers {
		// The first payment was made wholly before the rotation.
		_, err := f.at(payer, secret).Incr(t.Context(), op.Incr{Key: fmt.Sprint("paid:", payer), IdempotencyKey: fmt.Sprint(payer, "-0")})
		paid, getErr := f.at(payer, secret).Get(t.Context(), op.Get{Key: fmt.Sprint("paid:", payer)})
		if err != nil || getErr != nil || paid.Value != strconv.Itoa(payments) {
			t.Errorf("payer %d paid %v (%v, %v), want %d", payer, paid, err, getErr, payments)
		}
	}

	// Each container has only just matched the old secret when the grace ends.
	f.ahead.Add(int64(grace - time.Second))
	f.everywhere("just before the grace ends", old, nil)
	f.ahead.Add(int64(time.Second))
	f.everywhere("after the grace", old, op.ErrUnauthorized)
	f.everywhere("after the grace", secret, nil)

	last := f.rotate(0)
	f.everywhere("at once", last, nil)
	f.ahead.Add(int64(10 * time.Second))
	f.everywhere("10 s after a rotation with no grace", secret, op.ErrUnauthorized)
}

// After a pause, a container reads the token and the key in one call. It then holds the value before it has judged the secret.
func TestAnIdleContainersGetHonoursARotation(t *testing.T) {
	t.Parallel()
	const grace, pause = time.Hour, 11 * time.Second
	f := newFleet(t, 2)
	old := f.create()
	idle := caller{t, f.urls[1], old}
	idle.expect(200, "PUT", "/k", privateValue)
	getAfter := func(wait time.Duration, secret string, status int) {
		t.Helper()
		f.ahead.Add(int64(wait))
		f.table.Reset()
		if reply := idle.as(secret).expect(status, "GET", "/k", ""); strings.Contains(reply, privateValue) != (status == 200) {
			t.Errorf("the reply is %d %s", status, reply)
		}
		if calls := f.table.Ops(); len(calls) != 1 {
			t.Errorf("the GET made the calls %v, want one", calls)
		}
	}

	second := f.rotate(grace)
	getAfter(pause, old, 200)
	getAfter(grace-pause-time.Second, old, 200)
	getAfter(pause, old, 401)

	idle.as(second).expect(200, "GET", "/k", "")
	getAfter(pause, second, 200)
	f.rotate(0)
	getAfter(pause, second, 401)
}

// Were the rotation applied twice, the secret that every caller still has would stop at once.
func TestARotationAppliesOnceWhenTheTablesReplyIsLost(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	old := f.create()
	for _, fault := range []faults.Fault{faults.LoseReply, faults.ErrorAfterApply} {
		f.table.Script(faults.Rule{Match: faults.Call.Writes, Fault: fault})
		secret := f.rotate(time.Hour)
		if f.table.Count(fault) != 1 {
			t.Fatalf("no write met the fault %q", fault)
		}
		f.ahead.Add(int64(time.Minute))
		f.everywhere(string(fault)+", with the old secret", old, nil)
		f.everywhere(string(fault)+", with the new secret", secret, nil)
		old = secret
	}
}

func TestARotationDoesNotBringBackATokenRevokedMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	old := f.create()
	f.table.Script(faults.Rule{Match: faults.Call.Writes, Before: func() {
		if _, err := f.at(1, adminToken).RevokeToken(t.Context(), "web"); err != nil {
			t.Error(err)
		}
	}})
	caller{t, f.urls[0], adminToken}.expect(404, "POST", "/_/token.rotate", `{"name":"web"}`)
	f.everywhere("after both", old, op.ErrUnauthorized)
}
