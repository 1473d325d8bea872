package access

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/ringkv/ringkv/core/op"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the first drawn caller")
	callers = flag.Uint64("callers", 80, "how many callers to draw")
)

// These are the ways in which a server can depart from the model.
var (
	errAnswer  = errors.New("the answer is not the model's")
	errShown   = errors.New("the reply shows other keys than the model")
	errChanged = errors.New("the store has changed otherwise than the model allows")
	errLeak    = errors.New("the reply depends on what the caller must not see")
)

// On every operation and route, a caller may do just what its grants allow, whether it has a token, a
// minted token, a JWT or nothing. Its replies do not depend on other keys, on a past that it may not see,
// or on others' idempotency keys. To draw other callers:
//
//	go test ./test/access -run EveryCaller -seed 1000 -callers 500
func TestEveryCallerMayDoWhatTheModelSaysAndLearnsNothingElse(t *testing.T) {
	t.Parallel()
	if err := runCallers(t, plant{}); err != nil {
		t.Fatal(err)
	}
}

func TestTheModelCoversEveryOperationAndRoute(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData([]byte(newStore(t).get(200, "_/openapi.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	var routes []string
	for _, kind := range op.Kinds() {
		routes = append(routes, "POST /_/"+kind)
	}
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			routes = append(routes, method+" "+path)
		}
	}
	draws := drawer{}.draws()
	for _, route := range routes {
		if draws[route] == nil {
			t.Errorf("nothing says who may send %s: add it to requests_test.go", route)
		}
	}
}

// runCallers returns the first departure from the model.
func runCallers(t *testing.T, bug plant) error {
	id := newIssuer(newStore(t))
	for n := *seed; n < *seed+*callers; n++ {
		d := dice{rand.New(rand.NewPCG(n, 0))}
		s := d.scenario()
		if err := runCaller(t, id, d, s, bug); err != nil {
			return fmt.Errorf("-seed %d -callers 1: %w\nthe scenario: %s", n, err, encode(s))
		}
	}
	return nil
}

// runCaller sends every kind of request twice. A minted token then ends itself, and sends each once more.
func runCaller(t *testing.T, id *issuer, d dice, s scenario, bug plant) error {
	first, second := d.contents(s.rights)
	built := bug.inScenario(s)
	worlds := []*world{newWorld(t, id, built, first, !s.rights.admin), newWorld(t, id, built, second, false)}
	for _, w := range worlds {
		bug.inWorld(w)
	}
	for range 2 {
		if err := sendAll(drawer{d, s.rights}, worlds); err != nil {
			return err
		}
	}
	if !s.rights.minted {
		return nil
	}
	for _, w := range worlds {
		w.caller.post(200, "token.end", "")
	}
	return sendAll(drawer{d, rights{refused: true}}, worlds)
}

func sendAll(d drawer, worlds []*world) error {
	draws := d.draws()
	routes := slices.Sorted(maps.Keys(draws))
	d.Shuffle(len(routes), reflect.Swapper(routes))
	for _, route := range routes {
		r := draws[route]()
		if r.borrows {
			r = worlds[0].borrowCursor(r)
		}
		if err := d.send(r, worlds); err != nil {
			return fmt.Errorf("%s %s %s: %w", r.method, r.target, cmp.Or(r.body, encode(r.fields)), err)
		}
	}
	return nil
}

func (r rights) send(sent request, worlds []*world) error {
	var seen []string
	for _, w := range worlds {
		pages := w.caller.pages(sent)
		before := w.look()
		for _, p := range pages {
			if err := cmp.Or(r.checkAnswer(sent, p), r.checkNames(sent, p)); err != nil {
				return fmt.Errorf("%w; it is %d %.400s", err, p.Code, p.Body)
			}
		}
		if err := r.checkChanges(sent, before, w.entries); err != nil {
			return err
		}
		if pages[0].Code == http.StatusOK {
			if err := r.checkWhole(sent, pages, w.entries); err != nil {
				return err
			}
		}
		seen = append(seen, transcript(pages))
	}
	if seen[0] != seen[1] {
		return fmt.Errorf("%w:\n%s\n%s", errLeak, seen[0], seen[1])
	}
	return nil
}

// random matches what differs from one store to another in any case: versions, ETags and secrets.
var random = regexp.MustCompile(`\b[0-9a-f]{24,32}\b|rkv_[\w.]+`)

func transcript(pages []page) string {
	var text strings.Builder
	for _, p := range pages {
		if p.Header().Get("Content-Type") != "application/yaml" { // it is long, and the same for all
			fmt.Fprintln(&text, p.Code, p.Header(), p.Body)
		}
	}
	return random.ReplaceAllString(text.String(), "*")
}

// outcomeOf returns a status as the model tells them apart.
func (r request) outcomeOf(status int) int {
	switch status {
	case http.StatusRequestEntityTooLarge:
		if r.mayGrow {
			return allowed
		}
	case http.StatusOK, http.StatusPermanentRedirect, http.StatusFound, http.StatusNotFound, http.StatusConflict, http.StatusGone,
		http.StatusPreconditionFailed, http.StatusUnprocessableEntity, http.StatusLocked:
		return allowed
	}
	return status
}

func (r rights) checkAnswer(sent request, p page) error {
	want := sent.want
	if !sent.needsNoToken && (r.refused || r.anonymous && !sent.public) {
		want = http.StatusUnauthorized
	}
	if sent.outcomeOf(p.Code) != want {
		return fmt.Errorf("%w, which is %d", errAnswer, want)
	}
	if p.Code != http.StatusOK {
		return nil
	}
	for i, want := range sent.members {
		code := p.Data.Results[i].Code
		if code == "" && want != allowed || code != "" && sent.outcomeOf(code.Status()) != want {
			return fmt.Errorf("%w, which is %d for member %d", errAnswer, want, i)
		}
	}
	return nil
}

var namedKey = regexp.MustCompile(`"key":"([^"]*)"`)

// checkNames checks every key that a reply names, wherever it stands.
func (r rights) checkNames(sent request, p page) error {
	if sent.needsNoToken {
		return nil
	}
	for _, match := range namedKey.FindAllStringSubmatch(p.Body.String(), -1) {
		if !r.may(match[1], sent.need) {
			return fmt.Errorf("%w: it names %s", errShown, match[1])
		}
	}
	return nil
}

func (r rights) checkChanges(sent request, before, after map[string]op.Entry) error {
	n := need{write: true, history: sent.need.history}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		old, now := before[key], after[key]
		isNew := old.Version != now.Version
		switch {
		case !isNew && old.Expires.Equal(now.Expires):
		case !r.may(key, n):
			return fmt.Errorf("%w: %s was written", errChanged, key)
		case isNew && int64(now.Size) > r.maxSize(key, n):
			return fmt.Errorf("%w: %s has %d bytes", errChanged, key, now.Size)
		}
	}
	return nil
}

// checkWhole checks that a request on a range has left out nothing that the grants allow, and what whoami says.
func (r rights) checkWhole(sent request, pages []page, entries map[string]op.Entry) error {
	prefix, hasPrefix := sent.fields["prefix"].(string)
	start, _ := sent.fields["start"].(string)
	within := func(n need) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool {
			return !strings.HasPrefix(key, prefix) || key < start || !r.may(key, n)
		})
	}
	data := pages[0].Data
	switch {
	case sent.target == "/_/list" && !sent.borrows:
		if got, want := listed(pages), sent.folded(within(toRead)); !slices.Equal(got, want) {
			return fmt.Errorf("%w: %q, not %q", errShown, got, want)
		}
	case sent.target == "/_/count" && data.Keys != len(within(toRead)):
		return fmt.Errorf("%w: it counts %d of %q", errShown, data.Keys, within(toRead))
	case sent.target == "/_/purge" && hasPrefix && len(within(toWrite)) > 0:
		return fmt.Errorf("%w: %q are left", errChanged, within(toWrite))
	case sent.target == "/_/whoami" && (data.Name != r.identity || !slices.Equal(data.Grants, r.grants)):
		return fmt.Errorf("%w, which is %s with %s: %s", errAnswer, r.identity, encode(r.grants), pages[0].Body)
	}
	return nil
}

// listed returns the keys and folders of a listing, sorted.
func listed(pages []page) (names []string) {
	for _, p := range pages {
		names = append(names, p.Data.Prefixes...)
		for _, e := range p.Data.Entries {
			names = append(names, e.Key)
		}
	}
	slices.Sort(names)
	return names
}

// folded returns sorted keys as a listing shows them, in folders if it has a delimiter.
func (r request) folded(keys []string) []string {
	prefix := r.fields["prefix"].(string)
	for i, key := range keys {
		if folder, _, ok := strings.Cut(key[len(prefix):], ":"); ok && r.fields["delimiter"] != nil {
			keys[i] = prefix + folder + ":"
		}
	}
	return slices.Compact(keys)
}
