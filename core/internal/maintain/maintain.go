// Package maintain does a store's background work, a slice at a time.
//
// The work is chores, each of which does a little when it is called and saves
// how far it has come. So a slice is safe to interrupt, and to run in several
// processes at once. The largest chore takes the catalog's pending change through
// its steps; some steps have tasks, which walk over one shard each.
//
// One chore is the collector (collect.go). It removes an object only if neither a strong read of its key
// nor that key's journals refer to it. The object must also be a day old, unless it holds a large value:
// package large has the rules for those.
package maintain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

// firstPause is the pause after a throttle. It doubles while they go on.
const firstPause = 250 * time.Millisecond

// A Maintainer is safe for concurrent use.
type Maintainer struct {
	Store *routed.Store
	// Passive leaves all but the removal of expired entries to other processes.
	Passive bool
	// Skip is a step to leave out. Only tests set it, to show what the step is for.
	Skip catalog.Step
	// RenewKeys, if set, fetches the keys of one trusted issuer, and reports whether one was due.
	RenewKeys func(context.Context) (bool, error)

	pace, journalPace pace
	stalls            stallCounts
}

// Run works for about as long as it is given, and at least a little. A chore
// that fails is set aside, and its error returned when the others have had their time.
func (m *Maintainer) Run(ctx context.Context, length time.Duration) (*op.Progress, error) {
	chores := []*chore{
		{name: "removing expired entries", do: m.reclaim},
		{name: "keeping the journals", do: m.tendJournals},
		{name: "removing unreferenced objects", do: m.collect},
		{name: "renewing issuers' keys", do: m.renewKeys},
		{name: "changing the nodes or an index", do: m.advanceChange, main: true, stalled: m.countStall},
	}
	start := time.Now()
	pause := firstPause
	for {
		isLastRound := time.Since(start) >= length || deadline.Near(ctx)
		mayPause := func() bool { return time.Since(start)+pause < length && !deadline.Within(ctx, pause) }
		throttled := runRound(ctx, chores, mayPause)
		if isLastRound || !slices.ContainsFunc(chores, func(c *chore) bool { return !c.over }) {
			break
		}
		if !throttled {
			pause = firstPause
			continue
		}
		if sleep.For(ctx, pause) != nil { // callers' requests come first
			break
		}
		pause *= 2
	}
	return m.progressOf(ctx, chores)
}

// runRound runs each chore that is not over once, and reports whether one was throttled.
// Such a chore goes on only if there is time to pause first.
func runRound(ctx context.Context, chores []*chore, mayPause func() bool) (throttled bool) {
	for _, c := range chores {
		if !c.over && c.runOnce(ctx) {
			throttled = true
			c.over = !mayPause()
		}
	}
	return throttled
}

// progressOf tells what work remains after a slice, or which chores have failed or stalled.
func (m *Maintainer) progressOf(ctx context.Context, chores []*chore) (*op.Progress, error) {
	progress := &op.Progress{Done: true}
	var failures []error
	for _, c := range chores {
		if c.pending != "" && (progress.Done || c.main) {
			progress = &op.Progress{Progress: c.pending}
		}
		if c.failure != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, c.failure))
		} else if err := m.stallOf(ctx, c); err != nil {
			failures = append(failures, err)
		}
	}
	if failures != nil {
		return nil, errors.Join(failures...)
	}
	return progress, nil
}

// reclaim is the chore that has the engine remove some expired entries.
func (m *Maintainer) reclaim(ctx context.Context) (status, error) {
	if done, err := m.Store.Reclaim(ctx); done || err != nil {
		return status{}, err
	}
	return status{pending: "removing expired entries", advanced: true}, nil
}
