package httpapi_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

// answering is an engine whose every read gets one answer.
type answering struct {
	sharedMemory
	answer func(context.Context) (*store.Entry, error)
}

func (a answering) Get(ctx context.Context, _ store.Read) ([]*store.Entry, error) {
	e, err := a.answer(ctx)
	return []*store.Entry{e}, err
}

func TestHealthFailsOnAStoreThatIsTooNewButNotInAnOutage(t *testing.T) {
	const newer = `{"format":1000}`
	for name, c := range map[string]struct {
		answer func(context.Context) (*store.Entry, error)
		status int
	}{
		"too new": {func(context.Context) (*store.Entry, error) {
			return &store.Entry{Version: "v", Value: newer, Size: len(newer)}, nil
		}, http.StatusInternalServerError},
		"down":    {func(context.Context) (*store.Entry, error) { return nil, errors.New("down") }, http.StatusOK},
		"hanging": {func(ctx context.Context) (*store.Entry, error) { <-ctx.Done(); return nil, ctx.Err() }, http.StatusOK},
	} {
		synctest.Test(t, func(t *testing.T) {
			m, err := core.NewManager(nil, core.WithStore(answering{sharedMemory{memory.New(memory.Options{})}, c.answer}))
			if err != nil {
				t.Fatal(err)
			}
			w := httptest.NewRecorder()
			httpapi.New(m, httpapi.Options{Log: slog.New(slog.DiscardHandler)}).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/_/health", nil))
			if w.Code != c.status {
				t.Errorf("a store that is %s: %d %s", name, w.Code, w.Body)
			}
		})
	}
}
