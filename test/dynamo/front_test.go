package dynamo

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/site"
)

// idle is the pause after which a container must read the catalog and a token again.
const idle = 10 * time.Second

// A front is what a container holds after its init phase, but in this process and on the site's clock.
type front struct {
	*site.Site
	handler http.Handler
}

// scoped returns the site as the holder of a token for the keys that start with k sees it.
func scoped(s *site.Site) *site.Site {
	return s.As(op.TokenCreate{Name: "app", Access: op.AccessWrite, Prefix: "k"})
}

// newFront's requests carry the site's Token.
func newFront(s *site.Site) front {
	s.Helper()
	m := s.NewManager(site.Nodes(), core.WithWarmStores(1<<20), core.WithAdminToken(sha256.Sum256([]byte(adminToken))))
	s.Must(m.Prepare(s.Context()))
	return front{s, httpapi.New(m, httpapi.Options{Log: slog.New(slog.DiscardHandler)})}
}

// send fails the test on any other status than want. Each header is "Name: value".
func (f front) send(want int, method, target, body string, headers ...string) reply {
	f.Helper()
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+f.Token)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	if f.handler.ServeHTTP(w, r); w.Code != want {
		f.Errorf("%s %s %q: got %d %.300q, want %d", method, target, headers, w.Code, w.Body, want)
	}
	return reply{w.Code, w.Header(), w.Body.String()}
}

// shows sends a request that must succeed, with a text in its reply.
func (f front) shows(text, method, target, body string, headers ...string) {
	f.Helper()
	if got := f.send(200, method, target, body, headers...); !strings.Contains(got.body, text) {
		f.Errorf("%s %s: got %.300q, want %s in it", method, target, got.body, text)
	}
}

// makes checks all the calls that work makes, those for the catalog and for tokens too.
func makes(s *site.Site, what string, work func(), want ...string) {
	s.Helper()
	s.Proxy.Reset()
	work()
	site.Same(s, "the calls of "+what, s.Proxy.Ops(), want)
}

// inFakeTime runs a test in which each call to the table takes 4 to 6 ms of a fake time, and one
// to the bucket three times that. This time stands still while the emulator works,
// so the machine's load does not decide who meets whom.
func inFakeTime(s *site.Site, test func(*site.Site)) {
	now := time.Now()
	synctest.Test(s.T, func(t *testing.T) {
		time.Sleep(time.Until(now)) // requests are signed with the date
		options, inner := s.Table.Options(s.Proxy.URL), *s
		n := &network{random: rand.New(rand.NewPCG(1, 0))}
		options.Config.APIOptions = append(options.Config.APIOptions, func(stack *middleware.Stack) error {
			return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("network", n.carry), middleware.After)
		})
		inner.T, inner.Engine = t, dynamo.New(options)
		test(inner.Via(inner.NewManager(site.Nodes())))
	})
}

type network struct {
	mu     sync.Mutex
	random *rand.Rand
}

func (n *network) travel(ctx context.Context) {
	n.mu.Lock()
	delay := 2*time.Millisecond + time.Duration(n.random.Int64N(int64(time.Millisecond)))
	n.mu.Unlock()
	if awsmiddleware.GetServiceID(ctx) == "S3" {
		delay *= 3
	}
	time.Sleep(delay)
}

func (n *network) carry(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	n.travel(ctx)
	defer n.travel(ctx)
	in.Request.(*smithyhttp.Request).Close = true // an open connection would stop the fake time
	return next.HandleFinalize(ctx, in)
}
