package client_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

const full = `{"error":"no room","code":"store_full"}`

func members(outcomes ...string) string {
	return `200{"data":{"results":[` + strings.Join(outcomes, ",") + `]}}`
}

func TestABatchNeverDeniesAWriteThatMayHaveApplied(t *testing.T) {
	const (
		ok       = op.Code("")
		down     = op.ErrUnavailable
		doubt    = op.ErrOutcomeUnknown
		tooLarge = `{"error":"no room in the reply","code":"too_large"}`
		refused  = `{"error":"no","code":"out_of_range"}`
	)
	incrs := []op.Member{&op.Incr{Key: "a"}, &op.Incr{Key: "a"}, &op.Incr{Key: "b"}}
	mixed := []op.Member{&op.Incr{Key: "a"}, &op.Get{Key: "b"}}
	for name, c := range map[string]struct {
		key     string
		ops     []op.Member
		replies []string
		want    []op.Code
	}{
		"a lost reply, then members that cannot run": {"once", incrs,
			append([]string{"lost"}, slices.Repeat([]string{members(stored, unavailable, unavailable)}, 3)...), []op.Code{ok, doubt, doubt}},
		"a gateway's 504, then a full store": {"once", incrs,
			[]string{"504", members(full, unavailable, refused)}, []op.Code{doubt, doubt, op.ErrOutOfRange}},
		"a lost reply that a later one settles": {"once", incrs,
			[]string{"lost", members(unavailable, unavailable, unavailable)}, []op.Code{ok, ok, ok}},
		"a resend also runs the members that had failed for good": {"once", incrs,
			[]string{members(full, unavailable, unavailable)}, []op.Code{ok, ok, ok}},
		"a resend also runs a member that did not fit": {"once", incrs,
			[]string{members(stored, tooLarge, unavailable)}, []op.Code{ok, ok, ok}},
		"a lost resend puts every open member in doubt": {"once", incrs,
			[]string{members(full, unavailable, unavailable), "lost", "lost", "lost"}, []op.Code{doubt, doubt, doubt}},
		"a refused resend changes nothing": {"once", incrs,
			[]string{members(full, unavailable, unavailable), "429", "429", "429"}, []op.Code{op.ErrStoreFull, down, op.ErrThrottled}},
		"a doubt that arises within a resend": {"once", incrs,
			[]string{members(stored, stored, unavailable), "lost", members(stored, stored, full)}, []op.Code{ok, ok, doubt}},
		"a read is never in doubt": {"once", mixed,
			append([]string{"lost"}, slices.Repeat([]string{members(unavailable, unavailable)}, 3)...), []op.Code{doubt, down}},
		"a lost resend without a key": {"", mixed,
			[]string{members(unavailable, unavailable), "lost"}, []op.Code{doubt, down}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kv, _ := scripted(t, c.replies...)
			outcomes, err := kv.Batch(t.Context(), op.Batch{Ops: c.ops, IdempotencyKey: c.key})
			got := make([]op.Code, len(outcomes))
			for i, outcome := range outcomes {
				if outcome.Err != nil {
					got[i] = outcome.Err.Code
				}
			}
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestABatchWithABadMemberInALaterPartSendsNothing(t *testing.T) {
	kv, sent := scripted(t)
	good := slices.Repeat([]op.Member{&op.Incr{Key: "n"}}, op.MaxMembers+1)
	for code, bad := range map[op.Code]op.Member{
		op.ErrInvalid:  nil,
		op.ErrTooLarge: &op.Patch{Key: "k", Merge: []byte(`{"a":"` + strings.Repeat("v", op.MaxRequest) + `"}`)},
	} {
		_, err := kv.Batch(t.Context(), op.Batch{Ops: append(good, bad)})
		e := op.AsError(err)
		if e.Code != code || e.Member == nil || *e.Member != len(good) || strings.Count(e.Message, "member") != 1 || len(sent()) > 0 {
			t.Errorf("got %v after %d requests, want %s of the last member", err, len(sent()), code)
		}
	}
}
