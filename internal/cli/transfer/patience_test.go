package transfer_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
	"github.com/ringkv/ringkv/internal/cli/transfer"
	"github.com/ringkv/ringkv/internal/httpapi"
)

// A front stands before a store, and gives a reply of its own or that of forward. It uses no
// network, so that a test's clock can be a fake one.
type front func(forward func() *http.Response) *http.Response

type transport struct {
	store http.Handler
	front front
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	return t.front(func() *http.Response {
		w := httptest.NewRecorder()
		t.store.ServeHTTP(w, r)
		return w.Result()
	}), nil
}

func reply(status int, body string) *http.Response {
	w := httptest.NewRecorder()
	w.WriteHeader(status)
	w.Body.WriteString(body)
	return w.Result()
}

func throttled() *http.Response { return reply(500, `{"message":"Internal Server Error"}`) }
func overloaded() *http.Response {
	return reply(503, `{"code":"unavailable","error":"the server is overloaded"}`)
}

func storeBehind(t *testing.T, f front) (*core.Manager, *client.Client) {
	m, err := core.NewManager([]string{"a", "b"})
	if err != nil {
		t.Fatal(err)
	}
	store := httpapi.New(m, httpapi.Options{Open: true, Log: slog.New(slog.DiscardHandler)})
	c, err := client.New("http://127.0.0.1:9", client.Options{HTTPClient: &http.Client{Transport: transport{store, f}}})
	if err != nil {
		t.Fatal(err)
	}
	return m, c
}

// numbered yields records whose values count up, and whose keys repeat.
func numbered(records, keys int) transfer.Records {
	return func(yield func(importfile.Record, error) bool) {
		for i := 0; i < records && yield(importfile.Record{Line: i + 1, Put: op.Put{Key: fmt.Sprint("k", i%keys), Value: fmt.Sprint(i)}}, nil); i++ {
		}
	}
}

func newImport(ifAbsent bool) *transfer.Import {
	return &transfer.Import{IfAbsent: ifAbsent, Now: time.Now, Settled: func(int, error) {}}
}

func TestImportCarriesOnAfterAGateways500(t *testing.T) {
	const records, keys = 6000, 3000
	for _, ifAbsent := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			var calls atomic.Int64
			m, c := storeBehind(t, func(forward func() *http.Response) *http.Response {
				if calls.Add(1)%3 == 0 || time.Since(start) < 20*time.Second {
					return throttled()
				}
				return forward()
			})
			counts, err := newImport(ifAbsent).Store(t.Context(), c, numbered(records, keys))
			if want := (transfer.Counts{Stored: records, Repeats: records - keys, InDoubt: true}); err != nil || counts != want {
				t.Fatalf("counted %+v (%v), want %+v", counts, err, want)
			}
			for i := range keys {
				if value, err := m.Get(t.Context(), fmt.Sprint("k", i)); err != nil || value != fmt.Sprint(i+keys) {
					t.Fatalf("k%d is %q (%v), not its last value", i, value, err)
				}
			}
		})
	}
}

func TestExportOutwaitsABusyServer(t *testing.T) {
	const keys = 300
	for name, refuses := range map[string]func(since time.Duration, size int) bool{
		"all, for a time":         func(since time.Duration, _ int) bool { return since < 40*time.Second },
		"large replies, for good": func(_ time.Duration, size int) bool { return size > 64<<10 },
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			m, c := storeBehind(t, func(forward func() *http.Response) *http.Response {
				if page := forward(); !refuses(time.Since(start), int(page.ContentLength)) {
					return page
				}
				return overloaded()
			})
			for i := range keys {
				if err := m.Put(t.Context(), fmt.Sprint("k", i), strings.Repeat("v", 1<<10)); err != nil {
					t.Fatal(err)
				}
			}
			var file strings.Builder
			count, err := transfer.Export(t.Context(), c, "", transfer.JSONLines{To: &file}, transfer.Progress{Wrote: func() {}})
			if lines := strings.Count(file.String(), "\n"); err != nil || count != keys || lines != keys+2 {
				t.Errorf("%s: exported %d in %d lines: %v", name, count, lines, err)
			}
		})
	}
}

func TestPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, c := storeBehind(t, func(func() *http.Response) *http.Response { return throttled() })
		start := time.Now()
		counts, err := newImport(false).Store(t.Context(), c, numbered(10, 10))
		if !errors.Is(err, op.ErrOutcomeUnknown) || counts.Stored != 0 {
			t.Errorf("the import counted %+v: %v", counts, err)
		}
		if _, err := transfer.Export(t.Context(), c, "", transfer.JSONLines{To: &strings.Builder{}}, transfer.Progress{Wrote: func() {}}); !errors.Is(err, op.ErrUnavailable) {
			t.Errorf("the export ended with %v", err)
		}
		if took := time.Since(start); took < 2*time.Minute || took > 3*time.Minute {
			t.Errorf("the two took %v", took)
		}
	})
}
