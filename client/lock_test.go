package client_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

const ttl = 20 * time.Second

// hold runs work under the lock "job".
func hold(ctx context.Context, kv *client.Client, wait time.Duration, work func(context.Context, client.Lease) error) error {
	return kv.WithLock(ctx, "job", client.LockOptions{TTL: ttl, Wait: wait}, work)
}

func nothing(context.Context, client.Lease) error { return nil }

func untilTold(ctx context.Context, _ client.Lease) error {
	<-ctx.Done()
	return ctx.Err()
}

func isFree(t *testing.T, kv *client.Client) bool {
	_, err := kv.Get(t.Context(), op.Get{Key: "job"})
	return errors.Is(err, op.ErrNotFound)
}

func TestALockHasOneHolderThoughRepliesAreLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newStore()
		var holders, fence atomic.Int64
		var group sync.WaitGroup
		for seed := range uint64(4) {
			kv, net := connect(t, store)
			random := rand.New(rand.NewPCG(seed, 0))
			net.fail(func(_ string, n int) fault {
				return fault{lose: n%3 != 0 && random.IntN(2) == 0, delay: time.Duration(random.IntN(300)) * time.Millisecond}
			})
			group.Go(func() {
				for round := range 3 {
					err := hold(t.Context(), kv, 0, func(_ context.Context, lease client.Lease) error {
						if n, before := holders.Add(1), fence.Swap(lease.Fence); n != 1 || lease.Fence != before+1 {
							t.Errorf("%d holders; fence %d follows %d", n, lease.Fence, before)
						}
						time.Sleep(time.Duration(round) * ttl)
						holders.Add(-1)
						return nil
					})
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		if group.Wait(); fence.Load() != 12 {
			t.Errorf("the last fence is %d, want 12", fence.Load())
		}
	})
}

func TestAHolderThatIsCutOffIsToldBeforeItsLeaseEnds(t *testing.T) {
	for name, f := range map[string]fault{"silence": {hang: true}, "resets": {drop: true}, "lost replies": {lose: true}} {
		synctest.Test(t, func(t *testing.T) {
			kv, net := connect(t, newStore())
			net.fail(func(kind string, _ int) fault {
				if kind == "txn" {
					return fault{delay: ttl / 4} // which counts against the lease
				}
				return f
			})
			began := time.Now()
			err := hold(t.Context(), kv, 0, func(ctx context.Context, _ client.Lease) error {
				<-ctx.Done()
				if took := time.Since(began); took != ttl*4/5 || !errors.Is(context.Cause(ctx), client.ErrLockLost) {
					t.Errorf("%s: told %q after %s", name, context.Cause(ctx), took)
				}
				return nil
			})
			if !errors.Is(err, client.ErrLockLost) {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestOneRenewalThatHangsDoesNotLoseTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, net := connect(t, newStore())
		net.fail(func(kind string, n int) fault { return fault{hang: kind == "touch" && n%2 == 1} })
		err := hold(t.Context(), kv, 0, func(ctx context.Context, _ client.Lease) error {
			time.Sleep(5 * ttl)
			return ctx.Err()
		})
		if err != nil || !isFree(t, kv) {
			t.Error(err)
		}
	})
}

func TestALockThatWasTakenAwayIsReportedAndLeftAlone(t *testing.T) {
	for _, work := range []func(context.Context, client.Lease) error{untilTold, nothing} {
		synctest.Test(t, func(t *testing.T) {
			kv, _ := connect(t, newStore())
			err := hold(t.Context(), kv, 0, func(ctx context.Context, lease client.Lease) error {
				must(kv.Put(ctx, op.Put{Key: "job", Value: "another", If: op.IfVersion(lease.Version)}))
				return work(ctx, lease)
			})
			if !errors.Is(err, client.ErrLockLost) || must(kv.Get(t.Context(), op.Get{Key: "job"})).Value != "another" {
				t.Error(err)
			}
		})
	}
}

func TestALeaseThatEndedInTransitIsNotUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, net := connect(t, newStore())
		net.fail(func(kind string, n int) fault {
			if kind == "txn" && n == 1 {
				return fault{delay: 2 * ttl}
			}
			return fault{}
		})
		err := hold(t.Context(), kv, 0, func(ctx context.Context, lease client.Lease) error {
			_, err := kv.Check(ctx, op.Check{Key: "job", If: op.IfVersion(lease.Version)})
			return err
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestWaitingForALock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, net := connect(t, newStore())
		must(kv.Put(t.Context(), op.Put{Key: "job", Value: "another", TTL: op.TTL(time.Hour)}))
		for _, wait := range []time.Duration{-1, time.Minute} {
			began := time.Now()
			if err := hold(t.Context(), kv, wait, nothing); !errors.Is(err, op.ErrConditionFailed) || time.Since(began) != max(wait, 0) {
				t.Errorf("waiting for %s: %v after %s", wait, err, time.Since(began))
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := hold(ctx, kv, 0, nothing); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		if net.count("txn") != 3 {
			t.Errorf("three waits made %d writes", net.count("txn"))
		}
	})
}

func TestALockIsFreedHoweverTheCallEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, net := connect(t, newStore())
		failure := errors.New("the work failed")
		ctx, cancel := context.WithCancel(t.Context())
		err := hold(ctx, kv, 0, func(context.Context, client.Lease) error {
			cancel()
			if time.Sleep(2 * ttl); isFree(t, kv) {
				t.Error("the lock lapsed while its work wound down")
			}
			return failure
		})
		if err != failure || !isFree(t, kv) {
			t.Errorf("after a failure: %v", err)
		}
		func() {
			defer func() { _ = recover() }()
			_ = hold(t.Context(), kv, 0, func(context.Context, client.Lease) error { panic("in the work") })
		}()
		if !isFree(t, kv) {
			t.Error("held after a panic")
		}
		net.fail(func(kind string, _ int) fault { return fault{lose: kind == "txn"} })
		if err := hold(t.Context(), kv, 0, nothing); !errors.Is(err, op.ErrOutcomeUnknown) || !isFree(t, kv) {
			t.Errorf("after an attempt with no reply: %v", err)
		}
	})
}
