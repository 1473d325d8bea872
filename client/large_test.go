package client_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store/disk"
)

const justLarge = op.MaxValue + 1

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return string(data)
}

func require(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A mishap answers a request to a signed URL in the store's place.
type mishap func(w http.ResponseWriter, r *http.Request, store http.Handler)

// A largeStore is on disk, under the base path /stage. It fails the test if a signed URL gets a token.
type largeStore struct {
	*client.Client
	transfers atomic.Int32

	mu      sync.Mutex
	mishaps []mishap
}

func (s *largeStore) failNext(mishaps ...mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mishaps = mishaps
}

func (s *largeStore) nextMishap() (f mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.mishaps) > 0 {
		f, s.mishaps = s.mishaps[0], s.mishaps[1:]
	}
	return f
}

func newLargeStore(t *testing.T, options client.Options) *largeStore {
	t.Parallel()
	engine, err := disk.Open(disk.Options{Dir: t.TempDir()})
	require(t, err)
	t.Cleanup(func() { engine.Close() })
	m, err := core.NewManager([]string{"a"}, core.WithStore(engine))
	require(t, err)
	store := httpapi.New(m, httpapi.Options{Open: true, Streams: true, Log: slog.New(slog.DiscardHandler)})
	s := &largeStore{}
	server := httptest.NewServer(http.StripPrefix("/stage", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.RequestURI = r.URL.RequestURI()
		hasToken := r.Header.Get("Authorization") != ""
		r.Header.Del("Authorization")
		if strings.HasPrefix(r.URL.Path, "/_/object") {
			if hasToken {
				t.Error("a signed URL got the token")
			}
			s.transfers.Add(1)
			if f := s.nextMishap(); f != nil {
				f(w, r, store)
				return
			}
		}
		store.ServeHTTP(w, r)
	})))
	t.Cleanup(server.Close)
	options.Token = "a-token"
	s.Client, err = client.New(server.URL+"/stage", options)
	require(t, err)
	return s
}

func (s *largeStore) put(t *testing.T, key, value string) {
	t.Helper()
	_, err := s.Put(t.Context(), op.Put{Key: key, Value: value})
	require(t, err)
}

func (s *largeStore) holds(t *testing.T, key, want string) {
	t.Helper()
	got, err := s.Get(t.Context(), op.Get{Key: key})
	require(t, err)
	if got.Value != want || got.ValueOmitted || got.URL != "" {
		t.Fatalf("%s has %d bytes that differ from the %d that were put", key, len(got.Value), len(want))
	}
}

func TestPutFromTakesAnyReader(t *testing.T) {
	s := newLargeStore(t, client.Options{})
	for _, size := range []int{0, op.MaxValue, justLarge} {
		value := noise(size)
		partlyRead := strings.NewReader("skipped" + value)
		_, _ = partlyRead.Seek(int64(len("skipped")), io.SeekStart)
		for _, r := range []io.Reader{partlyRead, bytes.NewBufferString(value)} {
			var sent atomic.Int64
			key := fmt.Sprintf("%T %d", r, size)
			_, err := s.PutFrom(t.Context(), op.Put{Key: key}, r, client.UploadOptions{Progress: func(n, _ int64) { sent.Store(n) }})
			require(t, err)
			s.holds(t, key, value)
			if size == justLarge && sent.Load() != justLarge {
				t.Errorf("%s: the progress ended at %d", key, sent.Load())
			}
		}
	}
}

func TestOnlyDownloadPassesMaxFetch(t *testing.T) {
	s := newLargeStore(t, client.Options{MaxFetch: justLarge})
	fits, past := noise(justLarge), noise(justLarge+1)
	s.put(t, "a", fits)
	s.put(t, "b", past)
	s.holds(t, "a", fits)
	_, getErr := s.Get(t.Context(), op.Get{Key: "b", MaxAge: time.Minute})
	_, listErr := s.List(t.Context(), op.List{Values: true})
	if !errors.Is(getErr, op.ErrLargeValue) || !errors.Is(listErr, op.ErrLargeValue) {
		t.Errorf("Get gave %v, and List %v", getErr, listErr)
	}
	var listed []string
	for e, err := range s.Entries(t.Context(), op.List{Values: true}) {
		listed, listErr = append(listed, e.Value), err
	}
	if len(listed) != 2 || listed[0] != fits || !errors.Is(listErr, op.ErrLargeValue) {
		t.Errorf("Entries yielded %d times, and at last %v", len(listed), listErr)
	}
	_, body, err := s.Download(t.Context(), op.Get{Key: "b"})
	require(t, err)
	defer body.Close()
	if got, err := io.ReadAll(body); string(got) != past {
		t.Errorf("downloaded %d bytes: %v", len(got), err)
	}
}

func TestMembersTakeLargeValues(t *testing.T) {
	s := newLargeStore(t, client.Options{})
	value, hour := noise(justLarge), op.TTL(time.Hour)
	_, err := s.Txn(t.Context(), op.Txn{Ops: []op.Member{&op.Put{Key: "a", Value: value}, &op.Put{Key: "small", Value: "v"}}})
	require(t, err)
	outcomes, err := s.Batch(t.Context(), op.Batch{IdempotencyKey: "once", Ops: []op.Member{
		&op.Put{Key: "b", Value: value}, &op.Put{Key: "c", Value: value},
		&op.Get{Key: "a"}, &op.Touch{Key: "b", TTL: hour}, &op.Get{Key: "c"}, &op.Put{Key: "c", Value: "later"},
	}})
	require(t, err)
	if get, touch := outcomes[2].Result, outcomes[3].Result; get == nil || get.Value != value || touch == nil || touch.Expires.IsZero() {
		t.Errorf("the get gave %v, and the touch %v", outcomes[2].Err, outcomes[3].Err)
	}
	if overtaken := outcomes[4].Err; overtaken == nil || overtaken.Code != op.ErrLargeValue {
		t.Errorf("a get before a put of its key gave %v", overtaken)
	}
	results, err := s.Txn(t.Context(), op.Txn{Ops: []op.Member{&op.Get{Key: "b"}, &op.Touch{Key: "a", TTL: hour}, &op.Touch{Key: "small", TTL: hour}}})
	require(t, err)
	if results[0].Value != value || !results[1].ValueOmitted || results[2].Value != "v" {
		t.Error("the transaction's results lack a value, or have one too many")
	}
}

func TestATouchOfALargeValueCanBeRepeated(t *testing.T) {
	s := newLargeStore(t, client.Options{})
	s.put(t, "k", noise(justLarge))
	touch := op.Touch{Key: "k", TTL: op.TTL(time.Hour), IdempotencyKey: "once"}
	first, err := s.Touch(t.Context(), touch)
	require(t, err)
	second, err := s.Touch(t.Context(), touch)
	require(t, err)
	touch.TTL *= 2
	if _, err := s.Touch(t.Context(), touch); !second.Expires.Equal(first.Expires) || !errors.Is(err, op.ErrIdempotencyMismatch) {
		t.Errorf("the expiry went from %v to %v, and another touch under the key gave %v", first.Expires, second.Expires, err)
	}
}

func TestAFailedConditionSendsNoBytes(t *testing.T) {
	s := newLargeStore(t, client.Options{})
	s.put(t, "k", "old")
	_, err := s.Put(t.Context(), op.Put{Key: "k", Value: noise(justLarge), If: op.IfAbsent()})
	if !errors.Is(err, op.ErrConditionFailed) || s.transfers.Load() != 0 {
		t.Errorf("got %v, after %d transfers", err, s.transfers.Load())
	}
}

func cutOff(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func replyLost(_ http.ResponseWriter, r *http.Request, store http.Handler) {
	store.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func expired(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusForbidden)
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// half sends half of a reply with no length, and ends it as if that were all.
func half(w http.ResponseWriter, r *http.Request, store http.Handler) {
	whole := httptest.NewRecorder()
	store.ServeHTTP(whole, r)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
}

func TestTransfersRideOutFaults(t *testing.T) {
	for name, c := range map[string]struct{ up, down []mishap }{
		"a cut":          {up: []mishap{cutOff}, down: []mishap{cutOff}},
		"a lost reply":   {up: []mishap{replyLost}, down: []mishap{half, half}},
		"an expired URL": {up: []mishap{cutOff, expired}, down: []mishap{half, expired}},
		"a stall":        {up: []mishap{hang}, down: []mishap{hang}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeStore(t, client.Options{HTTPClient: &http.Client{Timeout: 3 * time.Second}})
			value := noise(justLarge)
			s.failNext(c.up...)
			s.put(t, "k", value)
			s.failNext(c.down...)
			s.holds(t, "k", value)
		})
	}
}

func TestADownloadIsNeverShortOrMixed(t *testing.T) {
	s := newLargeStore(t, client.Options{Attempts: 2})
	s.put(t, "k", noise(justLarge))
	s.failNext(half, cutOff, cutOff, cutOff, cutOff)
	if _, err := s.Get(t.Context(), op.Get{Key: "k"}); !errors.Is(err, op.ErrUnavailable) || strings.Contains(err.Error(), "/_/object") {
		t.Errorf("a download that keeps breaking gave %v", err)
	}
	_, body, err := s.Download(t.Context(), op.Get{Key: "k"})
	require(t, err)
	defer body.Close()
	s.failNext()
	s.put(t, "k", noise(justLarge+1))
	s.failNext(half, expired)
	if _, err := io.Copy(io.Discard, body); !errors.Is(err, op.ErrGone) {
		t.Errorf("a download whose value was replaced, and whose URL expired, gave %v", err)
	}
}

// This plays S3, whose URLs are whole, and which is asked only for the missing bytes.
func TestADownloadFromElsewhereResumes(t *testing.T) {
	value := noise(justLarge)
	ranges := make(chan string, 10)
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ranges <- r.Header.Get("Range")
		if r.Header.Get("Range") == "" {
			_, _ = io.WriteString(w, value[:1<<20])
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(value))
	}))
	defer bucket.Close()
	c, _ := scripted(t)
	e := op.Entry{Key: "k", Size: len(value), URL: bucket.URL, ValueOmitted: true}
	require(t, c.Fetch(t.Context(), &e))
	if first, second := <-ranges, <-ranges; e.Value != value || first != "" || second != "bytes=1048576-" {
		t.Errorf("fetched %d bytes, by the ranges %q and %q", len(e.Value), first, second)
	}
}
