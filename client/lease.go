package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

var errTakenAway = fmt.Errorf("%w: its key has expired, or was deleted or overwritten", ErrLockLost)

// renewalTime leaves room for several attempts before warningTime, and that leaves the holder room to stop.
func (l *lock) renewalTime() time.Time { return l.start.Add(l.ttl / 3) }
func (l *lock) warningTime() time.Time { return l.start.Add(l.ttl - l.ttl/5) }

// keep renews the lease until ctx ends, or returns ErrLockLost by warningTime.
func (l *lock) keep(ctx context.Context) error {
	for sleep.For(ctx, time.Until(l.renewalTime())) == nil {
		if err := l.renewInTime(ctx); err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// renewInTime tries until warningTime. A renewal is safe to repeat, since it names the version.
func (l *lock) renewInTime(ctx context.Context) error {
	ctx, cancel := context.WithDeadline(ctx, l.warningTime())
	defer cancel()
	for n := 1; ; n++ {
		// One connection that hangs must not use up the lease.
		attempt, cancelAttempt := context.WithTimeout(ctx, max(l.ttl/8, time.Second))
		err := l.renew(attempt)
		cancelAttempt()
		switch {
		case err == nil:
			return nil
		case errors.Is(err, op.ErrConditionFailed):
			return errTakenAway
		case sleep.For(ctx, backoff(min(n, 5))) != nil:
			return fmt.Errorf("%w: it could not be renewed: %s", ErrLockLost, err.Error())
		}
	}
}

func (l *lock) renew(ctx context.Context) error {
	sent := time.Now()
	_, err := l.client.Touch(ctx, op.Touch{Key: l.key, TTL: op.TTL(l.ttl), If: op.IfVersion(l.Version)})
	if err == nil {
		l.start = sent
	}
	return err
}
