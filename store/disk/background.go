package disk

import (
	"context"
	"slices"
	"sync"
)

// background is the two goroutines that clear away deleted entries. Neither changes what a read returns.
type background struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (s *Store) startBackground() {
	s.shrinker.wake = make(signal, 1)
	s.slowScans = &slowScans{wake: make(signal, 1)}
	// The last process may have left deletes unmerged, which matters once the disk is full.
	s.shrinker.garbage.Store(1)
	ctx, cancel := context.WithCancel(context.Background())
	s.background = &background{cancel: cancel}
	s.background.running.Go(func() { s.shrink(ctx) })
	s.background.running.Go(func() { s.compactSlowSpans(ctx) })
}

func (b *background) stop() {
	b.cancel()
	b.running.Wait()
}

// compact merges all that Pebble holds for the keys from first to last.
func (s *Store) compact(ctx context.Context, first, last []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	end := append(slices.Clip(last), 0) // the least key after last
	return s.db.Compact(ctx, first, end, false)
}

// logFailure logs a failure of background work, unless the store is closing.
func (s *Store) logFailure(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.failures.Errorf("clearing away deleted entries: %v", err)
	}
}

// A signal wakes one goroutine. Sends that it has not yet seen count as one.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) clear() {
	select {
	case <-s:
	default:
	}
}

// await reports false if ctx ended first.
func (s signal) await(ctx context.Context) bool {
	select {
	case <-s:
		return true
	case <-ctx.Done():
		return false
	}
}
