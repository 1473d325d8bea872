package transactions

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
)

// A write with an idempotency key applies once, though replies are lost.
func repeatedIncrementsCountOnce(t *testing.T, c *cluster) {
	const clients, each = 2, 500
	counts := slices.Concat(race(clients, func(client int) (counts []int64) {
		for i := range each {
			send := func(again int) *op.Result {
				return c.try(client+again, &op.Incr{Key: "total", IdempotencyKey: fmt.Sprint(client, "/", i)})
			}
			var answers []*op.Result
			if i%10 == 0 { // An impatient caller repeats while the first is under way.
				answers = race(2, send)
			} else {
				answers = []*op.Result{send(0), send(1)}
			}
			if slices.Contains(answers, nil) {
				break
			}
			if *answers[0].Count != *answers[1].Count || answers[0].Version != answers[1].Version {
				t.Errorf("one request was told %+v and %+v", answers[0], answers[1])
			}
			counts = append(counts, *answers[0].Count)
		}
		return counts
	})...)
	slices.Sort(counts)
	if distinct := len(slices.Compact(counts)); distinct != clients*each {
		t.Errorf("the answers hold %d distinct counts", distinct)
	}
	if got := c.must(&op.Get{Key: "total"}).Value; got != fmt.Sprint(clients*each) {
		t.Errorf("the count is %s", got)
	}
	if c.Proxy != nil && !slices.ContainsFunc(c.Proxy.Calls(), lostWriteReply) {
		t.Error("no write lost its reply")
	}
}

func lostWriteReply(call faults.Call) bool { return call.Writes() && call.Fault == faults.LoseReply }

// A repeat under the same idempotency key is refused even after the key has changed.
func aRefusedWriteStaysRefused(t *testing.T, c *cluster) {
	const key = "k"
	// Each write is refused while the key holds the value before, and would apply to "5".
	for i, refused := range []struct {
		before string // empty for no entry
		op     op.Op
		code   op.Code
	}{
		{"", &op.Put{Key: key, Value: "late", If: op.IfPresent()}, op.ErrConditionFailed},
		{"", &op.Delete{Key: key, If: op.IfPresent()}, op.ErrConditionFailed},
		{"", &op.Touch{Key: key, TTL: minute}, op.ErrNotFound},
		{"10", &op.Incr{Key: key, Max: new(int64(10))}, op.ErrOutOfRange},
		{"text", &op.Incr{Key: key}, op.ErrNotANumber},
		{"", &op.Txn{Ops: []op.Member{&op.Check{Key: key, If: op.IfPresent()}, &op.Delete{Key: key}}}, op.ErrConditionFailed},
		{"text", &op.Batch{Ops: []op.Member{&op.Incr{Key: key}}}, op.ErrNotANumber},
	} {
		if c.must(&op.Delete{Key: key}); refused.before != "" {
			c.must(&op.Put{Key: key, Value: refused.before})
		}
		*op.IdempotencyKey(refused.op) = fmt.Sprint("first-", i)
		first := refusal(c, 0, refused.op)
		changed := c.must(&op.Put{Key: key, Value: "5"})
		c.Advance(24*time.Hour - time.Millisecond)
		if again := refusal(c, 1, refused.op); !errors.Is(first, refused.code) || !errors.Is(again, refused.code) {
			t.Errorf("%s: got %v, then %v; want %s", refused.op.Kind(), first, again, refused.code)
		}
		if got := c.must(&op.Get{Key: key}); got.Version != changed.Version || !got.Expires.IsZero() {
			t.Errorf("%s: the repeat left %+v", refused.op.Kind(), got)
		}
		*op.IdempotencyKey(refused.op) = fmt.Sprint("second-", i)
		if err := refusal(c, 2, refused.op); err != nil {
			t.Errorf("%s under a new key: %v", refused.op.Kind(), err)
		}
	}
}

// refusal returns the error of o, or of its first member if it is a batch.
func refusal(c *cluster, client int, o op.Op) (err error) {
	for range 50 {
		var reply any
		reply, err = c.do(client, o)
		if batch, ok := reply.(*op.Outcomes); ok && err == nil && batch.Results[0].Err != nil {
			err = batch.Results[0].Err
		}
		if !errors.Is(err, op.ErrUnavailable) && !errors.Is(err, op.ErrOutcomeUnknown) {
			break
		}
	}
	return err
}
