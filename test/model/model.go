// Package model runs random operations on a core.Manager and on a sorted map, and demands the
// same answers of both. rapid draws them, and shrinks a sequence that fails. The package's own
// tests run on the emulator, and those of core on the local engines.
//
// An operation on one key is a member: a way to draw it, and its effect on
// a map. Anything else is a step. Each has a line in steps.
package model

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

// Main is a TestMain that fixes rapid's seed, and how many sequences it draws. The flags
// -rapid.seed and -rapid.checks still override them.
func Main(m *testing.M, sequences int) {
	for name, value := range map[string]string{"seed": "1", "checks": strconv.Itoa(sequences), "steps": "80", "nofailfile": "true"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type step struct {
	weight int
	run    func(*world)
}

// steps are drawn in proportion to their weights.
var steps = []step{
	{8, alone(drawPut)},
	{5, (*world).txn},
	{4, alone(drawPatch)},
	{4, alone(drawIncr)},
	{3, (*world).batch},
	{3, alone(drawGet)},
	{3, alone(drawTouch)},
	{2, alone(drawDelete)},
	{1, alone(drawCheck)},
	{1, (*world).malformedGroup},
	{4, (*world).list},
	{2, (*world).count},
	{3, (*world).query},
	{1, (*world).purge},
	{3, (*world).repeat},
	{2, (*world).wait},
	{2, (*world).meetExpiry},
	{1, (*world).maintain},
}

// A world is a site, and the map that it must equal.
type world struct {
	t interface{ Fatalf(string, ...any) }
	// source makes the draws.
	source *rapid.T
	site   *site.Site
	data   contents
	// versions lists, for each key, all that it ever had.
	versions map[string][]string
	// reached counts, over all sequences, the codes and cases that the draws have led to.
	reached  map[string]int
	receipts []receipt
	// focus, if set, is the keys to draw from.
	focus   []string
	indexes []op.IndexCreate
	journal *journal
}

// ManagerEqualsAMap is the test. Each sequence has its own store, with 1, 3 or 8 nodes.
func ManagerEqualsAMap(t *testing.T, open engines.Opener) {
	cases := []string{
		"", string(op.ErrNotFound), string(op.ErrConditionFailed), string(op.ErrOutOfRange), string(op.ErrNotANumber), string(op.ErrNotAnObject),
		"a committed txn", "a refused txn", "a second page", "a folder", "a purged key", "a repeat", "a reused idempotency key",
		"a patched record", "a refusal's current entry", "a query's hit", "a hit in a group",
	}
	t.Run("plain", func(t *testing.T) { draw(t, open, false, cases) })
	t.Run("journaled", func(t *testing.T) { draw(t, open, true, append(cases, journalCases...)) })
}

func draw(t *testing.T, open engines.Opener, journaled bool, cases []string) {
	t.Logf("-rapid.seed %s", flag.Lookup("rapid.seed").Value)
	reached := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		w := newWorld(t, rt, open, reached)
		for range w.intN(8) { // these are older than the indexes and the journal
			w.check(drawPut(w))
		}
		if oneOf(w, false, true, true) {
			w.createIndexes()
		}
		if journaled {
			w.createJournal()
			w.run(append(journalSteps, steps...))
		} else {
			w.run(steps)
		}
	})
	if testing.Short() { // rapid then draws a fifth as many sequences, which need not reach every case
		return
	}
	for _, name := range cases {
		if reached[name] == 0 {
			t.Errorf("the draws never led to %q: %v", name, reached)
		}
	}
}

// forSequence is a test whose clean-ups run when one sequence ends.
type forSequence struct {
	testing.TB
	sequence *rapid.T
}

func (f forSequence) Cleanup(cleanup func()) { f.sequence.Cleanup(cleanup) }

func newWorld(t *testing.T, rt *rapid.T, open engines.Opener, reached map[string]int) *world {
	w := &world{t: rt, source: rt, site: site.New(t, open(forSequence{t, rt})), data: contents{}, versions: map[string][]string{}, reached: reached}
	names := make([]string, oneOf(w, 3, 1, 8))
	for i := range names {
		names[i] = fmt.Sprint("node-", i)
	}
	w.site.Manager = w.site.NewManager(names)
	return w
}

func (w *world) run(steps []step) {
	var urn []func(*world)
	for _, step := range steps {
		for range step.weight {
			urn = append(urn, step.run)
		}
	}
	w.source.Repeat(map[string]func(*rapid.T){
		"step": func(*rapid.T) { oneOf(w, urn...)(w) },
		"":     func(*rapid.T) { w.follow() },
	})
	for _, key := range keys {
		w.check(get(key))
	}
}

// must runs an operation that cannot fail.
func must[Reply any](w *world, o op.Op) *Reply {
	reply, err := w.site.Try(o)
	if err != nil {
		w.t.Fatalf("%s: %v (%v)", spell(o), err, op.AsError(err).Cause)
	}
	return reply.(*Reply)
}

func (w *world) same(what string, got, want any) {
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}

// alone makes the step that runs a member by itself.
func alone(draw func(*world) member) func(*world) {
	return func(w *world) { w.check(draw(w)) }
}

func (w *world) check(m member) {
	reply, err := w.do(m.op)
	got, _ := reply.(*op.Result)
	w.settle(m, got, err)
}

// settle takes the answer to a member that had a commit of its own.
func (w *world) settle(m member, got *op.Result, err error) {
	before := maps.Clone(w.data)
	if w.compare(m, got, err); err == nil {
		w.expectChanges(before, m.op)
	}
	w.compareCurrent(before, m, err)
}

// compare applies a member to the model, and demands that the manager's answer was the same.
func (w *world) compare(m member, got *op.Result, err error) {
	key := m.op.Target()
	what := fmt.Sprintf("%s at %v", spell(m.op), w.site.Now())
	var chosen op.Entry
	if got != nil {
		chosen = got.Entry
	}
	want, code := m.apply(w.data, moment{w.site.Now(), func() string { return w.adopt(key, chosen.Version) }, chosen.Value})
	w.reached[string(code)]++
	if code != "" && !errors.Is(err, code) || code == "" && err != nil {
		w.t.Fatalf("%s: got the error %v, want %q", what, err, code)
	}
	if _, isPatch := m.op.(*op.Patch); isPatch && err == nil {
		w.reached["a patched record"]++
	}
	w.same(what, promised(got), promised(want))
}

// compareCurrent demands that a refusal tells what the key held, and that no other answer does.
func (w *world) compareCurrent(before contents, m member, err error) {
	if err == nil {
		return
	}
	var want *op.Entry
	refusal := op.AsError(err)
	if e, present := before.live(m.op.Target(), w.site.Now()); present && (refusal.Code.Status() == 412 || refusal.Code.Status() == 409) {
		want = new(upTo(1<<10, e))
		w.reached["a refusal's current entry"]++
	}
	w.same("the current entry after "+spell(m.op), refusal.Current, want)
}

// upTo leaves out a value above a size.
func upTo(size int, e op.Entry) op.Entry {
	if e.Size > size {
		e.Value, e.ValueOmitted = "", true
	}
	return e
}

// promised keeps the fields of a result that callers may rely on.
func promised(r *op.Result) *op.Result {
	if r == nil || !r.Stored {
		return r
	}
	return &op.Result{Stored: true, Entry: op.Entry{Key: r.Key, Version: r.Version}}
}
