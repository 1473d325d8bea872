package access

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

// A plant is a bug that the property test must find. The zero value is none.
type plant struct {
	// widen changes each grant of a token as the store gets it, while the model keeps the drawn one.
	widen func(*op.Grant)
	// front stands between the caller and the server.
	front func(w *world, out http.ResponseWriter, r *http.Request, body string)
	// foundAs is how it must show.
	foundAs error
}

func (p plant) inScenario(s scenario) scenario {
	if p.widen == nil || s.Token == nil || s.Mint != nil {
		return s
	}
	token := *s.Token
	token.Grants = slices.Clone(token.Grants)
	for i := range token.Grants {
		p.widen(&token.Grants[i])
	}
	s.Token = &token
	return s
}

func (p plant) inWorld(w *world) {
	if p.widen != nil { // whoami would give it away, and the requests that use the grant must
		p.front = func(w *world, out http.ResponseWriter, r *http.Request, _ string) {
			if r.URL.Path == "/_/whoami" && w.hasGrant(toRead) {
				out.WriteHeader(http.StatusNotFound)
				return
			}
			w.admin.handler.ServeHTTP(out, r)
		}
	}
	if p.front == nil {
		return
	}
	w.caller.handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		p.front(w, out, r, string(body))
	})
}

// unchecked is the bug of a handler that forgets the grants of a valid caller, in requests whose body has a text.
func unchecked(kind, text string, foundAs error) plant {
	front := func(w *world, out http.ResponseWriter, r *http.Request, body string) {
		if r.URL.Path == "/_/"+kind && strings.Contains(body, text) && w.hasGrant(toWrite) {
			r.Header.Set("Authorization", "Bearer "+adminToken)
		}
		w.admin.handler.ServeHTTP(out, r)
	}
	return plant{front: front, foundAs: foundAs}
}

func (w *world) hasGrant(n need) bool {
	whoami := w.admin.with(w.caller.token).try(request{method: "POST", target: "/_/whoami"})
	return slices.ContainsFunc(whoami.Data.Grants, n.metBy)
}

// telling is the bug of a reply that is right, but for a header with a fact about the store.
func telling(kind string, fact func(*world) any) plant {
	front := func(w *world, out http.ResponseWriter, r *http.Request, _ string) {
		if r.URL.Path == "/_/"+kind {
			out.Header().Set("Planted", fmt.Sprint(fact(w)))
		}
		w.admin.handler.ServeHTTP(out, r)
	}
	return plant{front: front, foundAs: errLeak}
}

func TestPlantedBugsAreCaught(t *testing.T) {
	t.Parallel()
	for name, bug := range map[string]plant{
		"a prefix loses its last byte": {widen: func(g *op.Grant) { g.Prefix = strings.TrimSuffix(g.Prefix, ":") }},
		"read allows write":            {widen: func(g *op.Grant) { g.Access = op.AccessWrite }},
		"every grant has history":      {widen: func(g *op.Grant) { g.History = true }},
		"max_size is ignored":          {widen: func(g *op.Grant) { g.MaxSize = 0 }},

		"a batch is not checked":        unchecked("batch", "", errAnswer),
		"within is not checked":         unchecked("query", "within", errAnswer),
		"a revision is not checked":     unchecked("get", "revision", errAnswer),
		"a cursor escapes the grants":   unchecked("list", "cursor", errShown),
		"count takes in all keys":       unchecked("count", "", errShown),
		"purge takes in all keys":       unchecked("purge", "prefix", errChanged),
		"a listing tells of all keys":   telling("list", func(w *world) any { return len(w.entries) }),
		"a refusal tells of a key":      telling("get", func(w *world) any { return w.entries["z"].Size }),
		"a get tells of an older value": telling("get", func(w *world) any { return w.admin.try(request{method: "GET", target: "/a?raw&revision=1"}).Body }),
	} {
		t.Run(name, func(t *testing.T) {
			err := runCallers(t, bug)
			if err == nil || bug.foundAs != nil && !errors.Is(err, bug.foundAs) {
				t.Errorf("the property test said: %v", err)
			}
		})
	}
}
