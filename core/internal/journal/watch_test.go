package journal

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// Waits end all the time, and the one that polls is always the next to end.
func TestWatchersShareOnePollWhileTheyComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const watchers, wait = 1000, 2 * time.Second
		var w Watchers
		var polls atomic.Int64
		poll := func(ctx context.Context) (int64, error) {
			select {
			case <-time.After(10 * time.Millisecond):
				polls.Add(1)
				return 0, nil
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		var all sync.WaitGroup
		for range 5 * watchers {
			all.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), wait)
				defer cancel()
				if w.Wait(ctx, 1, 0, poll) {
					t.Error("a watcher was woken with nothing new")
				}
			})
			time.Sleep(wait / watchers)
		}
		if got, want := polls.Load(), int64(5*wait/PollEvery); got < want-2 || got > want {
			t.Errorf("%d polls, want about %d", got, want)
		}
		all.Wait()
	})
}

func TestAPollEndsEveryWait(t *testing.T) {
	for name, poll := range map[string]func(context.Context) (int64, error){
		"a new revision": func(context.Context) (int64, error) { return 1, nil },
		"a failure":      func(context.Context) (int64, error) { return 0, errors.New("no answer") },
	} {
		synctest.Test(t, func(t *testing.T) {
			var w Watchers
			var all sync.WaitGroup
			start := time.Now()
			for range 3 {
				all.Go(func() {
					if woken := w.Wait(t.Context(), 1, 0, poll); !woken || time.Since(start) != PollEvery {
						t.Errorf("%s: woken is %v after %v", name, woken, time.Since(start))
					}
				})
			}
			all.Wait()
		})
	}
}

func TestAPollThatHangsHoldsUpItsWatcherOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		woken := new(Watchers).Wait(ctx, 1, 0, func(ctx context.Context) (int64, error) {
			<-ctx.Done()
			return 0, ctx.Err()
		})
		if woken || time.Since(start) > time.Second+PollEvery {
			t.Errorf("woken is %v after %v", woken, time.Since(start))
		}
	})
}
