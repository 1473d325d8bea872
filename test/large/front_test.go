// Package large tests the values above 4 MiB, on the engines that can hold them.
package large

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// smallest is the size of the smallest large value.
const smallest = op.MaxValue + 1

// A front is a site behind the HTTP routes.
type front struct {
	*site.Site
	url, token string
}

// onEachEngine runs a test against a server that streams, as serve does.
func onEachEngine(t *testing.T, test func(front)) {
	t.Run("disk", func(t *testing.T) { test(onDisk(t)) })
	t.Run("dynamodb", func(t *testing.T) { test(newFront(site.OnOwnEmulator(t), true)) })
}

func onDisk(t *testing.T) front { return newFront(site.New(t, engines.Disk(t)), true) }

func newFront(s *site.Site, streams bool) front {
	s = s.Via(s.NewManager(site.Nodes(), core.WithAdminToken(sha256.Sum256([]byte(site.AdminToken))), core.WithWarmStores(1<<20)))
	server := httptest.NewServer(httpapi.New(s.Manager, httpapi.Options{Streams: streams, Log: slog.New(slog.DiscardHandler)}))
	s.Cleanup(server.Close)
	return front{Site: s, url: server.URL, token: site.AdminToken}
}

// as returns the front as the holder of a new token sees it.
func (f front) as(o op.TokenCreate) front {
	f.Site = f.As(o)
	f.token = f.Token
	return f
}

func writer(name, prefix string, maxSize int64) op.TokenCreate {
	return op.TokenCreate{Name: name, Grants: &op.Grants{{Prefix: prefix, Access: op.AccessWrite, History: true, MaxSize: maxSize}}}
}

// noise returns bytes that differ for each seed.
func noise(seed byte, size int) []byte {
	value := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(value)
	return value
}

type reply struct {
	http.Header
	body []byte
}

// send sends no token to a signed URL, and follows no redirect. Each header is "Name: value".
func (f front) send(status int, method, target string, body io.Reader, headers ...string) reply {
	f.Helper()
	signed := !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "/_/object")
	if strings.HasPrefix(target, "/") {
		target = f.url + target
	}
	r, err := http.NewRequestWithContext(f.Context(), method, target, body)
	f.Must(err)
	if !signed && f.token != "" {
		r.Header.Set("Authorization", "Bearer "+f.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	transport := &http.Transport{ExpectContinueTimeout: time.Minute}
	defer transport.CloseIdleConnections()
	got, err := transport.RoundTrip(r)
	f.Must(err)
	defer got.Body.Close()
	text, err := io.ReadAll(got.Body)
	if err != nil || got.StatusCode != status {
		f.Fatalf("%s %.80s %q: got %d %.300q (%v), want %d", method, target, headers, got.StatusCode, text, err, status)
	}
	return reply{got.Header, text}
}

// put waits to be asked for the bytes, so that a refusal is not lost among them.
func (f front) put(status int, key string, value []byte, headers ...string) reply {
	f.Helper()
	return f.send(status, "PUT", "/"+key, bytes.NewReader(value), append(headers, "Expect: 100-continue")...)
}

func (f front) has(key string, want []byte) {
	f.Helper()
	f.same(key, f.send(200, "GET", "/"+key+"?raw", nil).body, want)
}

func (f front) same(what string, got, want []byte) {
	f.Helper()
	if !bytes.Equal(got, want) {
		f.Errorf("%s has %d bytes, which are not the %d that went in", what, len(got), len(want))
	}
}

func (f front) refuses(code op.Code, r reply) {
	f.Helper()
	var refusal op.Error
	if json.Unmarshal(r.body, &refusal) != nil || refusal.Code != code {
		f.Errorf("got %.200s, want %s", r.body, code)
	}
}

func (f front) begin(key string, value []byte) *op.UploadTarget {
	f.Helper()
	return f.Do(&op.Upload{Key: key, Size: int64(len(value)), SHA256: fmt.Sprintf("%x", sha256.Sum256(value))}).(*op.UploadTarget)
}

func (f front) sendBytes(status int, target *op.UploadTarget, value []byte) {
	f.Helper()
	var headers []string
	for name, text := range target.Headers {
		headers = append(headers, name+": "+text)
	}
	f.send(status, "PUT", target.URL, bytes.NewReader(value), headers...)
}

// upload returns the id for a put.
func (f front) upload(key string, value []byte) string {
	f.Helper()
	target := f.begin(key, value)
	f.sendBytes(200, target, value)
	return target.Upload
}

func (f front) objects() int {
	f.Helper()
	listed, err := f.Engine.(store.Streamer).Objects(f.Context(), "")
	f.Must(err)
	return len(listed)
}

// collect lets the collector make enough passes to remove what is unused now.
func (f front) collect() {
	f.Helper()
	interval := 10 * time.Minute
	if f.Engine.Traits().Shared {
		interval = 25 * time.Hour
	}
	for range 2 {
		f.Advance(interval)
		f.Settle()
	}
}

func (f front) journal() {
	f.Helper()
	f.Do(&op.JournalCreate{Name: "all", Keep: op.Never})
	f.Settle()
}
