package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/store"
)

// A Loss is what befalls the next write that an engine sends to its storage: it gets no answer.
type Loss struct {
	// Applied is set if the reply is lost, and not the request.
	Applied bool
	// Meanwhile runs once the write has applied or been dropped, and before the
	// engine learns that no answer comes. It may use the engine.
	Meanwhile func()
}

// RunShared tests what an engine on shared storage owes beyond Run: it asks the
// gate before each send, and a write without an answer neither applies twice nor
// is reported as refused. If it is a store.Updater, its updates are tested too.
// open returns a new, empty instance, and a way to arrange one loss for it.
func RunShared(t *testing.T, open func(t *testing.T) (s store.Store, lose func(Loss))) {
	for name, test := range map[string]func(subject, func(Loss)){
		"Gate":            gates,
		"GateOnResend":    gatesOnResend,
		"UnknownOutcomes": unknownOutcomes,
		"Updates": func(s subject, _ func(Loss)) {
			if _, ok := s.store.(store.Updater); ok {
				additions(s)
				newExpiries(s)
				refusedUpdates(s)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, lose := open(t)
			test(subject{t, s}, lose)
		})
	}
}

// A writeForm is one way to change an address that holds the count 1 under the version v1.
type writeForm struct {
	write func(store.Address, store.Call) error
	// leaves is the state once the write has applied.
	leaves string
}

const untouched = "1 v1 0"

// state spells the value's start, the version and the expiry at an address.
func (s subject) state(a store.Address) string {
	e := s.get(a)
	if e == nil {
		return "absent"
	}
	return fmt.Sprintf("%.3s %s %d", e.Value, e.Version, e.Expires)
}

func (s subject) writeForms() map[string]writeForm {
	commit := func(w store.Write, others int, loose bool) func(store.Address, store.Call) error {
		return func(a store.Address, call store.Call) error {
			c := store.Commit{Call: call, Now: clock, Loose: loose, Writes: []store.Write{w}}
			c.Writes[0].Address = a
			for i := range others {
				c.Writes = append(c.Writes, put(at("b", fmt.Sprint(a.Key, i)), entry("other", "v3")))
			}
			err := s.store.Commit(s.Context(), c)
			if partial, ok := errors.AsType[*store.PartialError](err); ok {
				return partial.Errs[0]
			}
			return err
		}
	}
	putIf := func(c store.Condition) store.Write {
		return store.Write{Action: store.Put, Entry: entry("new", "v2"), If: c}
	}
	unchanged := store.StillIs(entry("1", "v1"))
	forms := map[string]writeForm{
		"put":                     {commit(putIf(store.Condition{}), 0, false), "new v2 0"},
		"put if present":          {commit(putIf(present), 0, false), "new v2 0"},
		"put if unchanged":        {commit(putIf(unchanged), 0, false), "new v2 0"},
		"large put":               {commit(put(store.Address{}, entry(strings.Repeat("x", 1<<20), "v2")), 0, false), "xxx v2 0"},
		"delete":                  {commit(store.Write{Action: store.Delete}, 0, false), "absent"},
		"delete if unchanged":     {commit(store.Write{Action: store.Delete, If: unchanged}, 0, false), "absent"},
		"transaction":             {commit(putIf(store.Condition{}), 1, false), "new v2 0"},
		"conditional transaction": {commit(putIf(unchanged), 1, false), "new v2 0"},
		"loose commit":            {commit(putIf(store.Condition{}), 1, true), "new v2 0"},
	}
	if updater, ok := s.store.(store.Updater); ok {
		update := func(u store.Update) func(store.Address, store.Call) error {
			return func(a store.Address, call store.Call) error {
				u.Address = a
				u.Call = call
				_, err := updater.Update(s.Context(), u)
				return err
			}
		}
		forms["addition"] = writeForm{update(addition(store.Address{}, 1, 0, 10)), "2 added 0"}
		forms["new expiry"] = writeForm{update(store.Update{If: present, Now: clock, Expires: now + 5}), fmt.Sprint("1 v1 ", now+5)}
	}
	return forms
}

// seeded returns an address that is untouched.
func (s subject) seeded(name ...any) store.Address {
	a := at("a", fmt.Sprint(name...))
	s.commit(put(a, entry("1", "v1")))
	return a
}

var errGateClosed = errors.New("the gate is closed")

func gates(s subject, _ func(Loss)) {
	closed := store.Call{Gate: func(context.Context) error { return errGateClosed }}
	for name, form := range s.writeForms() {
		a := s.seeded(name)
		if err := form.write(a, closed); !errors.Is(err, errGateClosed) || s.state(a) != untouched {
			s.Errorf("%s at a closed gate: got %v, and it leaves %q", name, err, s.state(a))
		}
		if err := form.write(a, store.Call{Gate: func(context.Context) error { return nil }}); err != nil || s.state(a) != form.leaves {
			s.Errorf("%s at an open gate: got %v, and it leaves %q", name, err, s.state(a))
		}
	}
	pair := []store.Address{at("a", "put"), at("b", "put")}
	for _, read := range []store.Read{{Addresses: pair[:1]}, {Addresses: pair}, {Addresses: pair, Snapshot: true}} {
		read.Call = closed
		if _, err := s.store.Get(s.Context(), read); !errors.Is(err, errGateClosed) {
			s.Errorf("a read of %d entries at a closed gate: got %v", len(read.Addresses), err)
		}
	}
	if _, err := s.store.Scan(s.Context(), store.Range{Call: closed, Shard: pair[0].Shard, Limit: 1}); !errors.Is(err, errGateClosed) {
		s.Errorf("a scan at a closed gate: got %v", err)
	}
}

// A gate that closes after a lost request stops the resend, and the doubt remains.
func gatesOnResend(s subject, lose func(Loss)) {
	for name, form := range s.writeForms() {
		a := s.seeded(name)
		var closed atomic.Bool
		lose(Loss{Meanwhile: func() { closed.Store(true) }})
		err := form.write(a, store.Call{Gate: func(context.Context) error {
			if closed.Load() {
				return errGateClosed
			}
			return nil
		}})
		if !errors.Is(err, store.ErrOutcomeUnknown) || s.state(a) != untouched {
			s.Errorf("%s: got %v, and it leaves %q", name, err, s.state(a))
		}
	}
}

func unknownOutcomes(s subject, lose func(Loss)) {
	for name, form := range s.writeForms() {
		// The engine may report success or doubt. Success must be true.
		try := func(what string, loss Loss, a store.Address, applied, inDoubt string) {
			lose(loss)
			err := form.write(a, store.Call{})
			state := s.state(a)
			if err == nil && state == applied || errors.Is(err, store.ErrOutcomeUnknown) && (state == applied || state == inDoubt) {
				return
			}
			s.Errorf("%s, %s: got %v, and it leaves %q", name, what, err, state)
		}
		try("request lost", Loss{Meanwhile: func() {}}, s.seeded(name, 1), form.leaves, untouched)
		try("reply lost", Loss{Applied: true, Meanwhile: func() {}}, s.seeded(name, 2), form.leaves, form.leaves)

		const rivals = "5 rival 0"
		a := s.seeded(name, 3)
		try("reply lost and overwritten", Loss{Applied: true, Meanwhile: func() {
			if err := s.try(put(a, entry("5", "rival"))); err != nil {
				s.Error(err)
			}
		}}, a, rivals, rivals)
	}
}
