package client_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func TestARateLimitTakesOneRequestAndTellsWhenItResets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, net := connect(t, newStore())
		reset := time.Now().Add(time.Minute)
		for _, want := range []client.Allowance{
			{Allowed: true, Remaining: 1, ResetAt: reset}, {Allowed: true, ResetAt: reset}, {ResetAt: reset},
			{Allowed: true, Remaining: 1, ResetAt: reset.Add(time.Minute)},
		} {
			if diff := cmp.Diff(want, must(kv.Limit(t.Context(), "rate", 2, time.Minute))); diff != "" {
				t.Error(diff)
			}
			time.Sleep(20 * time.Second)
		}
		if _, err := kv.Limit(t.Context(), "rate", 2, 0); !errors.Is(err, op.ErrInvalid) || net.count("incr") != 4 {
			t.Errorf("with no window: %v, after %d requests", err, net.count("incr"))
		}
	})
}

func TestAWindowEndsOnTimeThoughRefusedCallsKeepComing(t *testing.T) {
	for _, ttl := range []op.TTL{op.Never, op.TTL(24 * time.Hour)} {
		synctest.Test(t, func(t *testing.T) {
			kv, net := connect(t, newStore())
			must(kv.Put(t.Context(), op.Put{Key: "rate", Value: "2", TTL: ttl}))
			time.Sleep(time.Hour)
			refused := 0
			for refused < 100 && !must(kv.Limit(t.Context(), "rate", 2, time.Minute)).Allowed {
				refused++
				time.Sleep(10 * time.Second)
			}
			if refused != 6 || net.count("txn") != 1 {
				t.Errorf("after a put with ttl %s: %d refusals and %d repairs, want 6 and 1", ttl, refused, net.count("txn"))
			}
		})
	}
}
