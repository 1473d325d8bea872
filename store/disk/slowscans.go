package disk

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// A scan steps over every deleted or replaced entry that Pebble still holds, so
// the head of a queue would get slower with each job. Scans report such spans, and
// they are compacted once they have wasted about as much time as that takes.

const (
	// stepTime is roughly what one step over a dead entry takes.
	stepTime = 100 * time.Nanosecond
	// The time that scans may waste is that of the last compaction, within these bounds.
	minWaste = 5 * time.Millisecond
	maxWaste = time.Second
	// A scan is slow if it skips two entries for each that it shows, and minSkipped more.
	minSkipped = 64
	maxSpans   = 256
)

// A slowSpan is the keys from first to last, and the time that scans have wasted there.
type slowSpan struct {
	first, last []byte
	wasted      time.Duration
}

type slowScans struct {
	mu    sync.Mutex
	spans []slowSpan // they do not overlap
	// wasted is the sum over the spans, and wake is sent once it reaches allowed.
	wasted, allowed time.Duration
	wake            signal
}

// observe takes note of an iterator from start to end that has been used in one direction.
func (s *slowScans) observe(it *pebble.Iterator, start, end []byte) {
	stats := it.Stats()
	shown := stats.ForwardStepCount[pebble.InterfaceCall] + stats.ReverseStepCount[pebble.InterfaceCall]
	skipped := int(stats.InternalStats.PointCount) - shown
	if skipped < 2*shown+minSkipped {
		return
	}
	if it.Valid() { // it stopped short of its bound
		reversed := stats.ReverseSeekCount[pebble.InterfaceCall] > 0
		if reversed {
			start = bytes.Clone(it.Key())
		} else {
			end = bytes.Clone(it.Key())
		}
	}
	s.add(slowSpan{start, end, time.Duration(skipped) * stepTime})
}

// add joins a span with those that it overlaps. If there are too many, the least wasteful is forgotten.
func (s *slowScans) add(span slowSpan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wasted += span.wasted
	s.spans = slices.DeleteFunc(s.spans, func(other slowSpan) bool {
		if bytes.Compare(other.last, span.first) < 0 || bytes.Compare(span.last, other.first) < 0 {
			return false
		}
		span.first = minKey(span.first, other.first)
		span.last = maxKey(span.last, other.last)
		span.wasted += other.wasted
		return true
	})
	if len(s.spans) == maxSpans {
		s.sort()
		s.wasted -= s.spans[maxSpans-1].wasted
		s.spans = s.spans[:maxSpans-1]
	}
	s.spans = append(s.spans, span)
	if s.wasted >= max(s.allowed, minWaste) {
		s.wake.send()
	}
}

// sort puts the worst span first.
func (s *slowScans) sort() {
	slices.SortFunc(s.spans, func(a, b slowSpan) int { return cmp.Compare(b.wasted, a.wasted) })
}

// worst returns the spans that have wasted at least half as much as the worst one.
func (s *slowScans) worst() []slowSpan {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sort()
	return slices.DeleteFunc(slices.Clone(s.spans), func(span slowSpan) bool { return span.wasted < s.spans[0].wasted/2 })
}

// restart forgets all spans. Those that are still slow will be reported again.
func (s *slowScans) restart(took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spans = nil
	s.wasted = 0
	s.allowed = min(took, maxWaste)
	s.wake.clear()
}

// compactSlowSpans runs until ctx ends.
func (s *Store) compactSlowSpans(ctx context.Context) {
	for s.slowScans.wake.await(ctx) {
		began := time.Now()
		for _, span := range s.slowScans.worst() {
			if s.mayMerge() {
				s.logFailure(ctx, s.compact(ctx, span.first, span.last))
			}
		}
		s.slowScans.restart(time.Since(began))
	}
}
