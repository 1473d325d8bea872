package journal

import (
	"context"
	"sync"
	"time"
)

// PollEvery is how often a process with waiting requests reads a shared journal's head.
const PollEvery = 500 * time.Millisecond

// A Poll returns the newest revision of a journal that other processes write too.
type Poll func(context.Context) (int64, error)

// Watchers lets requests wait for a journal's next revision. This process's own commits wake
// them at once. For those of other processes, one waiter at a time polls on behalf of all.
// The zero value is ready, and is safe for concurrent use.
type Watchers struct {
	mu   sync.Mutex
	byID map[int]*watched
}

// watched is what the waiters on one journal share.
type watched struct {
	// newest is the highest revision that this process knows of.
	newest int64
	// woken is closed, and replaced, to end all waits.
	woken chan struct{}
	// pollTurn holds one token while a waiter polls for all. That waiter owns
	// lastPoll, which is when the last poll ended.
	pollTurn chan struct{}
	lastPoll time.Time

	// followers counts the requests that wait, or have been woken and not answered yet.
	followers int
	// newsTurn holds one token while a request looks at the bulletin, or replaces it.
	newsTurn chan struct{}
	bulletin bulletin
}

// of needs w.mu held.
func (w *Watchers) of(id int) *watched {
	if w.byID == nil {
		w.byID = map[int]*watched{}
	}
	if w.byID[id] == nil {
		w.byID[id] = &watched{woken: make(chan struct{}), pollTurn: make(chan struct{}, 1), newsTurn: make(chan struct{}, 1)}
	}
	return w.byID[id]
}

// wake needs the mutex of the Watchers held.
func (j *watched) wake() {
	close(j.woken)
	j.woken = make(chan struct{})
}

// Announce tells that a revision exists.
func (w *Watchers) Announce(id int, revision int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	j := w.of(id)
	if revision > j.newest {
		j.newest = revision
		j.wake()
	}
}

// Wait returns true once the journal is worth reading again by one who has seen a
// revision, and false when ctx ends. poll is nil if only this process writes the journal.
func (w *Watchers) Wait(ctx context.Context, id int, seen int64, poll Poll) bool {
	w.mu.Lock()
	j := w.of(id)
	newest := j.newest
	woken := j.woken
	w.mu.Unlock()
	if newest > seen {
		return ctx.Err() == nil
	}
	// A nil channel switches its case off: turn while this waiter cannot take it, and tick until it has.
	var turn chan struct{}
	var tick <-chan time.Time
	if poll != nil {
		turn = j.pollTurn
	}
	arrived := time.Now()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-woken:
			return true
		case turn <- struct{}{}:
			defer func() { <-j.pollTurn }()
			turn = nil
			// The turn passes to whoever has waited longest, and so will soon leave. The pace must outlast that.
			tick = time.After(PollEvery - min(time.Since(arrived), time.Since(j.lastPoll)))
		case <-tick:
			w.pollOnce(ctx, id, poll)
			j.lastPoll = time.Now()
			tick = time.After(PollEvery)
		}
	}
	return false
}

// pollOnce outlasts its waiter's context a little, since the others need the answer too.
// After a failure they all read for themselves.
func (w *Watchers) pollOnce(ctx context.Context, id int, poll Poll) {
	polling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stopWatchingCtx := context.AfterFunc(ctx, func() { time.AfterFunc(PollEvery, cancel) })
	defer stopWatchingCtx()

	revision, err := poll(polling)
	if err == nil {
		w.Announce(id, revision)
	} else if polling.Err() == nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.of(id).wake()
	}
}
