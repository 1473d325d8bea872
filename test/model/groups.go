package model

import (
	"errors"
	"maps"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// group draws members, often several on one key.
func (w *world) group(most int) (members []member, ops []op.Member) {
	if w.intN(2) == 0 {
		w.focus = []string{w.key(), w.key()}
		defer func() { w.focus = nil }()
	}
	for range 1 + w.intN(most) {
		m := oneOf(w, drawPut, drawPut, drawPut, drawGet, drawGet, drawDelete, drawIncr, drawPatch, drawTouch, drawCheck)(w)
		members, ops = append(members, m), append(ops, m.op)
	}
	return members, ops
}

func missesInTxn(m member, code op.Code) bool {
	_, isGet := m.op.(*op.Get)
	return isGet && code == op.ErrNotFound
}

// rehearse returns the place and code of the first member that a txn would fail at, if any.
func (w *world) rehearse(members []member) (int, op.Code) {
	draft, at := maps.Clone(w.data), moment{w.site.Now(), func() string { return "rehearsed" }, ""}
	for i, m := range members {
		if _, code := m.apply(draft, at); code != "" && !missesInTxn(m, code) {
			return i, code
		}
	}
	return 0, ""
}

func (w *world) txn() {
	members, ops := w.group(5)
	place, code := w.rehearse(members)
	// Left to chance, few long transactions would commit.
	for tries := w.intN(4); code != "" && tries > 0; tries-- {
		members, ops = w.group(5)
		place, code = w.rehearse(members)
	}
	txn := &op.Txn{Ops: ops}
	reply, err := w.do(txn)
	before := maps.Clone(w.data)
	if w.weight(txn) > op.MaxTxn {
		if !errors.Is(err, op.ErrTooLarge) {
			w.t.Fatalf("%s: got %v, want a refusal for its weight", spell(txn), err)
		}
	} else if code != "" {
		w.reached["a refused txn"]++
		if !errors.Is(err, code) || op.AsError(err).Member == nil || *op.AsError(err).Member != place {
			w.t.Fatalf("%s: got %v, want %q at member %d", spell(txn), err, code, place)
		}
		w.compareCurrent(before, members[place], err)
	} else {
		w.reached["a committed txn"]++
		if err != nil || len(reply.(*op.Results).Results) != len(ops) {
			w.t.Fatalf("%s: got %.200v, %v", spell(txn), reply, err)
		}
		for i, got := range reply.(*op.Results).Results {
			var miss error
			if got == nil && missesInTxn(members[i], op.ErrNotFound) {
				miss = op.ErrNotFound
			}
			w.compare(members[i], got, miss)
		}
		w.expectChanges(before, ops...)
		if revisions := w.follow(); revisions > 1 {
			w.t.Fatalf("%s made %d revisions", spell(txn), revisions)
		}
	}
	w.check(get(oneOf(w, ops...).Target()))
}

// weight returns what a txn counts toward its limit.
func (w *world) weight(txn *op.Txn) (weight int) {
	writes, journaled := map[string]bool{}, 0
	for _, member := range txn.Ops {
		writes[member.Target()] = writes[member.Target()] || op.Describe(member).Writes
	}
	for key, written := range writes {
		if weight++; !written {
			continue
		}
		for _, x := range w.indexes {
			if strings.HasPrefix(key, x.Prefix) { // the pattern has no leading literal, so it weighs on every key
				weight += map[bool]int{false: 2, true: 32}[x.Each]
			}
		}
		if w.journal.covers(key) {
			weight, journaled = weight+2, 1
		}
	}
	return weight + journaled + min(1, len(txn.IdempotencyKey))
}

func (w *world) batch() {
	members, ops := w.group(7)
	reply, err := w.do(&op.Batch{Ops: ops})
	if err != nil || len(reply.(*op.Outcomes).Results) != len(ops) {
		w.t.Fatalf("%s: got %.200v, %v", spell(&op.Batch{Ops: ops}), reply, err)
	}
	for i, outcome := range reply.(*op.Outcomes).Results {
		var err error
		if outcome.Err != nil {
			err = outcome.Err
		}
		w.settle(members[i], outcome.Result, err)
	}
}

// malformedGroup spoils one member, after which no other may apply.
func (w *world) malformedGroup() {
	put := &op.Put{Key: w.key(), Value: "must not be stored"}
	ops := []op.Member{put, &op.Touch{Key: w.key()}}
	o := oneOf[op.Op](w, &op.Batch{Ops: ops}, &op.Txn{Ops: ops})
	if _, err := w.site.Try(o); !errors.Is(err, op.ErrInvalid) {
		w.t.Fatalf("%s: got %v", spell(o), err)
	}
	w.check(get(put.Key))
}

func spell(o op.Op) string {
	form, _ := op.Marshal(o) // It serves only a message.
	return string(form[:min(len(form), 1000)])
}
