//go:build deploy

package deploy

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

const (
	transferred = 50 << 20
	// mostThroughGateway bounds the bodies of all requests and replies that one client's round trip takes.
	mostThroughGateway = 64 << 10
)

// passesLargeValues takes a large value into a stack and out again with each client. The stack allows the site's origin.
func (f front) passesLargeValues(t *testing.T, site rig.Website) {
	gateway := meterGateway(t, f.url)
	root := rig.Root(t)
	run := func(t *testing.T, program string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = rig.Env("KV_URL="+gateway.url, "KV_TOKEN="+f.token,
			"PYTHONPATH="+filepath.Join(root, "client/python/src"), "PYTHONDONTWRITEBYTECODE=1")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
		return string(out)
	}
	bundle := filepath.Join(t.TempDir(), "stack.mjs")
	run(t, filepath.Join(root, "client/js/node_modules/.bin/esbuild"), filepath.Join(root, "client/js/test/stack.ts"),
		"--bundle", "--format=esm", "--target=es2022", "--outfile="+bundle)

	for name, roundTrip := range map[string]func(t *testing.T) string{
		"Go":       func(t *testing.T) string { return roundTripInGo(t, gateway.url, f.token) },
		"Node":     func(t *testing.T) string { return run(t, "node", bundle) },
		"Chromium": func(t *testing.T) string { return site.Run(t, gateway.url, f.token, bundle) },
		"Python": func(t *testing.T) string {
			return run(t, filepath.Join(root, ".tools/python/bin/python"), filepath.Join(root, "client/python/tests/stack.py"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			gateway.bytes.Store(0)
			if got, want := roundTrip(t), report(transferred, true); got != want {
				t.Errorf("it printed %q, want %q", got, want)
			}
			if passed := gateway.bytes.Load(); passed == 0 || passed > mostThroughGateway {
				t.Errorf("%d bytes passed the gateway, want some, and at most %d", passed, mostThroughGateway)
			}
		})
	}
}

// report is what each client's program prints.
func report(size int, intact bool) string { return fmt.Sprintf("%d bytes, intact: %t\n", size, intact) }

func roundTripInGo(t *testing.T, url, token string) string {
	value := make([]byte, transferred)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value) // It never fails.
	kv := must(client.New(url, client.Options{Token: token}))(t)
	must(kv.Put(t.Context(), op.Put{Key: "by-go", Value: string(value)}))(t)
	got := must(kv.Get(t.Context(), op.Get{Key: "by-go"}))(t)
	must(kv.Delete(t.Context(), op.Delete{Key: "by-go"}))(t)
	return report(len(got.Value), got.Value == string(value))
}

// A meteredGateway counts the bytes of the bodies that go to a stack's gateway and come back.
// They are all that the function's events and replies can hold of a value.
type meteredGateway struct {
	url   string
	bytes atomic.Int64
}

func meterGateway(t *testing.T, stackURL string) *meteredGateway {
	stack := must(url.Parse(stackURL))(t)
	g := &meteredGateway{}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(stack)
			r.Out.Body = g.metered(r.Out.Body)
		},
		ModifyResponse: func(reply *http.Response) error {
			reply.Body = g.metered(reply.Body)
			return nil
		},
	})
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *meteredGateway) metered(body io.ReadCloser) io.ReadCloser {
	if body == nil {
		return nil
	}
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(body, g), body}
}

func (g *meteredGateway) Write(p []byte) (int, error) {
	g.bytes.Add(int64(len(p)))
	return len(p), nil
}
