package routed

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/store"
)

// ErrRetry means that an attempt changed nothing and should be made afresh.
var ErrRetry = errors.New("other writes kept getting in the way")

const (
	maxAttempts = 200
	// maxGoneRetries is how often an attempt is made again because an object was gone.
	// Most likely its entry has just been replaced.
	maxGoneRetries = 2

	// shortestAttempt is the least that an attempt is taken to last.
	shortestAttempt = 100 * time.Microsecond
	longestPause    = 2 * time.Second
)

// View calls try until it returns anything but ErrRetry. Attempts must not be nested.
func (s *Store) View(ctx context.Context, try func(*View) error) error {
	return retry(ctx, nil, func() error { return s.ViewOnce(ctx, try) })
}

// Write is View for an attempt that may commit. Each attempt gets a new draft,
// which need not read, download or upload again what an earlier one has.
func (s *Store) Write(ctx context.Context, try func(*Draft) error) error {
	state := &retryState{}
	return retry(ctx, state.mayRetryAtOnce, func() error {
		return s.ViewOnce(ctx, func(v *View) error {
			v.loaded = &state.loaded
			d := &Draft{View: v, retry: state}
			defer d.Unlock()
			return try(d)
		})
	})
}

// ViewOnce makes one attempt, and may return ErrRetry.
func (s *Store) ViewOnce(ctx context.Context, try func(*View) error) error {
	if !s.Traits.Shared {
		s.inFlight.RLock()
		defer s.inFlight.RUnlock()
	}
	l, err := s.Layout(ctx)
	if err != nil {
		return err
	}
	return try(s.newView(l))
}

// retry makes attempts, and pauses between them unless atOnce says not to.
func retry(ctx context.Context, atOnce func() bool, try func() error) error {
	pauses := backoff{quickest: longestPause}
	goneRetries := 0
	for attempts := 1; ; attempts++ {
		start := time.Now()
		err := try()
		switch {
		case errors.Is(err, store.ErrGone) && goneRetries < maxGoneRetries:
			goneRetries++
		case !errors.Is(err, ErrRetry) || attempts >= maxAttempts:
			return err
		}
		if atOnce != nil && atOnce() {
			continue
		}
		if err := sleep.For(ctx, pauses.next(time.Since(start))); err != nil {
			return err
		}
	}
}

// A backoff gives the pauses between attempts. A pause is a random multiple of the quickest
// attempt, which is about how long a rival needs. With smaller multiples, 32 writers that
// start together mostly meet again.
type backoff struct {
	quickest time.Duration
	multiple time.Duration
}

// next returns the pause after an attempt that took so long: up to 16, then 64, then 256 times the quickest.
func (b *backoff) next(took time.Duration) time.Duration {
	b.quickest = min(b.quickest, max(took, shortestAttempt))
	b.multiple = min(max(16, 4*b.multiple), 256)
	return rand.N(min(b.multiple*b.quickest, longestPause))
}
