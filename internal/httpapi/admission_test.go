package httpapi_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

type sharedMemory struct{ store.Store }

func (sharedMemory) Traits() store.Traits { return store.Traits{Name: "shared memory", Shared: true} }

// A body that stalls before admission would hold a request beyond its token's share.
func TestNoBodyIsReadBeforeItsCallerIsAdmitted(t *testing.T) {
	now := time.Now()
	m, err := core.NewManager(nil, core.WithStore(sharedMemory{memory.New(memory.Options{})}), core.WithClock(func() time.Time { return now }),
		core.WithAdmission(admission.New(t.Context(), 6)))
	if err != nil {
		t.Fatal(err)
	}
	created, err := m.Do(t.Context(), core.Owner(), &op.TokenCreate{Name: "reader", Access: op.AccessRead})
	if err != nil {
		t.Fatal(err)
	}
	handler := httpapi.New(m, httpapi.Options{Open: true, Streams: true, Log: slog.New(slog.DiscardHandler)})
	for range admission.LimitsFor(6).IdentityRequests { // the token's share is taken
		if err := m.Begin(core.EventToken(created.(*op.Token).Token)).Authenticate(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for _, token := range []string{"new", "known, and due for a check"} {
		body, w := strings.NewReader(`{"key":"k"}`), httptest.NewRecorder()
		r := httptest.NewRequest(http.MethodPost, "http://localhost/_/get", body)
		r.Header.Set("Authorization", "Bearer "+created.(*op.Token).Token)
		handler.ServeHTTP(w, r)
		if read := body.Size() - int64(body.Len()); w.Code != http.StatusServiceUnavailable || read > 0 {
			t.Errorf("with a token that is %s: status %d, and %d bytes were read", token, w.Code, read)
		}
		now = now.Add(time.Minute)
	}
}
