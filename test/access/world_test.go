package access

// This file builds the two stores of a scenario. They differ only in what the caller must not see.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/httpapi"
)

// A world is one store, as its admin and the drawn caller meet it.
type world struct {
	admin, caller caller
	// entries is what it held after the last request.
	entries map[string]op.Entry
}

// A write is one put of the store's past or present.
type write struct{ key, value string }

// contents returns the writes of two worlds. Outside the caller's grants they go to other keys, and where it has
// no history they differ in the past. They are as many in both, since a journal's revisions tell that much.
func (d dice) contents(r rights) (first, second []write) {
	outside := slices.DeleteFunc(slices.Clone(allKeys), func(key string) bool { return r.may(key, toRead) })
	keys := slices.DeleteFunc(slices.Clone(allKeys), func(string) bool { return d.oneIn(5) })
	for _, isPast := range []bool{true, false} {
		for _, key := range keys {
			w := write{key, pick(d, `{"n":1}`, `{"n":2}`, "5", fmt.Sprintf(`{"n":3,"pad":"%030d"}`, 0))}
			other := w
			switch {
			case !r.may(key, toRead):
				other = write{pick(d, outside...), `{"n":9}`}
			case isPast && !r.may(key, toLookBack):
				other.value = `{"n":8}`
			}
			if group, isFirst := strings.CutSuffix(key, "1"); isFirst && slices.Contains(allGroups, group) && r.isStrangerTo(group) {
				w.value = shortValue
			}
			first = append(first, w)
			second = append(second, other)
		}
	}
	return first, second
}

// isStrangerTo reports whether r reaches no key of a group. Within its own groups, a duplicate does tell of other keys.
func (r rights) isStrangerTo(group string) bool {
	return !r.may(group, toRead) && r.separateUnder(group, toRead) == 0
}

// newWorld makes a store with these writes. With receipts, another identity has used the caller's idempotency keys there.
func newWorld(t *testing.T, id *issuer, s scenario, writes []write, receipts bool) *world {
	admin := newStore(t)
	admin.handler = httpapi.New(admin.Manager, httpapi.Options{
		Log:      slog.New(slog.DiscardHandler),
		Metrics:  func(context.Context) (string, error) { return "", nil },
		Snapshot: func(context.Context, func(int64) io.Writer) error { return nil },
	})
	admin.post(200, "index.create", `{"name":"plain","prefix":"a:","field":"n"}`)
	admin.post(200, "index.create", `{"name":"grouped","pattern":"t:{tenant}:","field":"n"}`)
	admin.post(200, "index.create", `{"name":"unique","pattern":"t:{tenant}:","field":"u","unique":true}`)
	admin.journal("")
	admin.post(200, "trust.create", encode(object{"name": "open", "public": true, "grants": s.Public}))
	for _, rule := range s.Rules {
		admin.post(200, "trust.create", encode(struct {
			holder
			Issuer     string          `json:"issuer"`
			AnySubject bool            `json:"any_subject"`
			JWKS       json.RawMessage `json:"jwks"`
		}{rule, id.url, true, json.RawMessage(id.keys())}))
	}

	seeder := admin.create(`{"name":"seeder","access":"write"}`)
	for i, w := range writes {
		put := object{"key": w.key, "value": w.value}
		if receipts && i < len(writes)/2 {
			put["idempotency_key"] = w.key
		}
		seeder.post(200, "put", encode(put))
	}

	w := &world{admin: admin, caller: admin.with(s.Literal)}
	switch {
	case s.Token != nil:
		w.caller = admin.create(encode(s.Token))
	case s.JWT != nil:
		w.caller = admin.with(id.sign(s.JWT))
	}
	if s.Mint != nil {
		w.caller = w.caller.mint(encode(s.Mint))
	}
	w.look()
	return w
}

// look reads all entries, and returns those that it had read before.
func (w *world) look() (before map[string]op.Entry) {
	before = w.entries
	w.entries = map[string]op.Entry{}
	for _, e := range w.admin.Do(&op.List{Limit: op.MaxPage}).(*op.Page).Entries {
		w.entries[e.Key] = e
	}
	return before
}

// A page is one reply, with the fields that the checks read.
type page struct {
	*httptest.ResponseRecorder
	Data struct {
		Cursor   string
		More     bool
		Entries  []struct{ Key string }
		Prefixes []string
		Keys     int
		Results  []struct{ Code op.Code }
		Name     string
		Grants   []op.Grant
	}
}

func (c caller) try(r request) page {
	if r.fields != nil {
		r.body = encode(r.fields)
	}
	p := page{ResponseRecorder: httptest.NewRecorder()}
	sent := httptest.NewRequest(r.method, "http://localhost"+r.target, strings.NewReader(r.body))
	if r.method == http.MethodPatch {
		sent.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if c.token != "" {
		sent.Header.Set("Authorization", "Bearer "+c.token)
	}
	c.handler.ServeHTTP(p.ResponseRecorder, sent)
	_ = json.Unmarshal(p.Body.Bytes(), &struct{ Data any }{&p.Data}) // a raw value need not be JSON
	return p
}

// pages sends a request, and again for each cursor.
func (c caller) pages(r request) (pages []page) {
	for {
		p := c.try(r)
		pages = append(pages, p)
		isAtHead := r.target == "/_/changes" && !p.Data.More
		if !r.paged || p.Data.Cursor == "" || isAtHead {
			return pages
		}
		r = r.after(p.Data.Cursor)
	}
}

func (r request) after(cursor string) request {
	r.fields = maps.Clone(r.fields)
	r.fields["cursor"] = cursor
	delete(r.fields, "after")
	return r
}

// borrowCursor has a request go on from where the admin's first page ends, which may be outside the caller's grants.
func (w *world) borrowCursor(r request) request {
	if cursor := w.admin.try(r).Data.Cursor; cursor != "" {
		return r.after(cursor)
	}
	return r
}
