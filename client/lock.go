package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

const (
	defaultLockTTL = 30 * time.Second
	// releaseTime bounds the effort to free a lock, which its expiry frees anyway.
	releaseTime = 5 * time.Second
)

// ErrLockLost means that another may hold the lock, now or very soon.
var ErrLockLost = errors.New("the lock was lost")

// LockOptions configure WithLock.
type LockOptions struct {
	// TTL is the length of the lease, 30 s if zero: how long a holder that died blocks the others.
	TTL time.Duration
	// Wait bounds the wait for another holder. Zero waits until the context ends, and a negative
	// value not at all.
	Wait time.Duration
}

// A Lease proves one holding of a lock.
type Lease struct {
	// Fence is above that of every earlier holder. Other systems should refuse a lower one than they have seen.
	Fence int64
	// Version is the lock key's, so a Txn with an op.Check on it applies only under this lease.
	Version string
}

// WithLock waits for the lock named key, runs work while renewing the lease, and releases it.
// The other clients and `ringkv lock` use the same keys: key itself, and key + ":fence".
//
// The lease is renewed after each third of the TTL.
// If the lease cannot be renewed, work's context ends a fifth of the TTL before the lease does,
// with ErrLockLost as its cause. WithLock then returns ErrLockLost, whatever work returned; it does
// so too if it finds at the end that someone removed the lock. Otherwise it returns work's error.
// When Wait is over the error is op.ErrConditionFailed, whose Current is the holder's entry.
func (c *Client) WithLock(ctx context.Context, key string, options LockOptions, work func(context.Context, Lease) error) (err error) {
	l := &lock{client: c, key: key, holder: rand.Text(), ttl: cmp.Or(options.TTL, defaultLockTTL)}
	if err := l.acquire(ctx, options.Wait); err != nil {
		return err
	}
	workCtx, tell := context.WithCancelCause(ctx)
	defer tell(nil)
	// Work may outlast ctx while it winds down, and keeps the lock until it returns.
	keepCtx, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	lost := make(chan error, 1)
	go func() {
		err := l.keep(keepCtx)
		tell(err)
		lost <- err
	}()
	defer func() {
		stopKeeping()
		loss := <-lost
		loss = cmp.Or(loss, l.release(ctx))
		if loss != nil && (err == nil || errors.Is(err, context.Canceled) || errors.Is(err, ErrLockLost)) {
			err = loss
		} else if loss != nil {
			err = errors.Join(loss, err)
		}
	}()
	return work(workCtx, l.Lease)
}

// A lock is one caller's attempt to hold a key.
type lock struct {
	client      *Client
	key, holder string
	ttl         time.Duration
	Lease
	// start is when the request behind the present lease was first sent. The store's began no earlier.
	start time.Time
}

func (l *lock) acquire(ctx context.Context, wait time.Duration) error {
	began := time.Now()
	for n := 1; ; n++ {
		refusal := l.take(ctx)
		if !errors.Is(refusal, op.ErrConditionFailed) {
			return refusal
		}
		// Waiting is done by reading, because each refused attempt leaves a receipt in the store.
		for held := true; held; n++ {
			pause := backoff(min(n, 5))
			if wait != 0 {
				pause = min(pause, wait-time.Since(began))
			}
			if pause <= 0 {
				return refusal
			}
			if sleep.For(ctx, pause) != nil {
				return ctx.Err()
			}
			_, err := l.client.Check(ctx, op.Check{Key: l.key, If: op.IfAbsent()})
			switch held = err != nil; {
			case errors.Is(err, op.ErrConditionFailed):
				refusal = err
			case held && !didNotHappen(op.AsError(err)):
				return err
			}
		}
	}
}

// take makes one attempt, and returns op.ErrConditionFailed if the lock is another's.
func (l *lock) take(ctx context.Context) error {
	l.start = time.Now()
	results, err := l.client.Txn(ctx, op.Txn{IdempotencyKey: rand.Text(), Ops: []op.Member{
		&op.Put{Key: l.key, Value: l.holder, TTL: op.TTL(l.ttl), If: op.IfAbsent()},
		&op.Incr{Key: l.key + ":fence", TTL: op.Never},
	}})
	if err == nil && (len(results) != 2 || results[0] == nil || results[1] == nil || results[1].Count == nil) {
		err = op.Errorf(op.ErrOutcomeUnknown, "the reply has no fence; check the URL")
	}
	if errors.Is(err, op.ErrOutcomeUnknown) {
		l.abandon(ctx)
	}
	if err != nil {
		return err
	}
	l.Lease = Lease{Fence: *results[1].Count, Version: results[0].Version}
	if time.Now().Before(l.renewalTime()) {
		return nil
	}
	// The reply was slow, and may tell of a lease that is over.
	if err = l.renew(ctx); err == nil && !time.Now().Before(l.warningTime()) {
		err = op.Errorf(op.ErrUnavailable, "the store answers too slowly for a lease of %s", l.ttl)
	}
	if err != nil {
		_ = l.release(ctx) // it was never used, so its loss is no news
	}
	return err
}

// abandon frees the lock if an attempt whose outcome is unknown did take it.
func (l *lock) abandon(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(l.ttl, releaseTime))
	defer cancel()
	if entry, err := l.client.Get(ctx, op.Get{Key: l.key}); err == nil && entry.Value == l.holder {
		_, _ = l.client.Delete(ctx, op.Delete{Key: l.key, If: op.IfVersion(entry.Version)}) // otherwise it expires
	}
}

// release returns ErrLockLost if the lock was no longer this holder's. After any other failure the
// lease runs out by itself, which is no fault of the work that it covered.
func (l *lock) release(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(l.ttl/4, releaseTime))
	defer cancel()
	_, err := l.client.Delete(ctx, op.Delete{Key: l.key, If: op.IfVersion(l.Version), IdempotencyKey: rand.Text()})
	if errors.Is(err, op.ErrConditionFailed) {
		return errTakenAway
	}
	return nil
}
