package routed

import (
	"slices"
	"sync"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A waiter is a draft that waits for its turn.
type waiter struct {
	draft *Draft
	// deadline is its caller's, or zero.
	deadline time.Time
	// taken tells it that another draft has taken it along. That one sets err, and then closes done.
	taken func()
	done  chan struct{}
	err   error
}

// A line is the drafts that wait for their turns, and what the last turns have left in the shared items.
type line struct {
	mu      sync.Mutex
	waiters []*waiter
	// commits counts the commits in turn, and left has the last for each shared item.
	commits int64
	left    map[catalog.Item]leftEntry
}

type leftEntry struct {
	entry  *store.Entry
	commit int64
}

func (l *line) enter(w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiters = append(l.waiters, w)
}

// leave reports whether w was still in the line.
func (l *line) leave(w *waiter) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.waiters, w)
	if i >= 0 {
		l.waiters = slices.Delete(l.waiters, i, i+1)
	}
	return i >= 0
}

// takeAlong returns the first waiter, and takes out of the line those that fit into its commit.
func (l *line) takeAlong(first *waiter) []*waiter {
	waiters := []*waiter{first}
	room := roomBeside(first.draft)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiters = slices.DeleteFunc(l.waiters, func(w *waiter) bool {
		fits := room.take(w.draft)
		if fits {
			w.taken()
			waiters = append(waiters, w)
		}
		return fits
	})
	return waiters
}

func (l *line) commitsSoFar() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.commits
}

func (l *line) note(committed *Draft, shared []catalog.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.left == nil {
		l.left = map[catalog.Item]leftEntry{}
	}
	l.commits++
	for _, it := range shared {
		l.left[it] = leftEntry{committed.Cell(it).After, l.commits}
	}
}

// latest returns what a draft has read ahead, or what a turn has left there since. That spares a read.
// It may be out of date, which the commit's condition shows.
func (l *line) latest(d *Draft) map[catalog.Item]*store.Entry {
	if !d.Store.Traits.Shared { // a read is cheaper than a lost race
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := map[catalog.Item]*store.Entry{}
	for _, it := range d.sharedItems() {
		if left := l.left[it]; left.commit > d.commitsBeforeRead {
			entries[it] = left.entry
		} else if e, wasRead := d.ahead[it]; wasRead {
			entries[it] = e
		}
	}
	return entries
}

// A room is what is left of a commit beside the drafts that it has taken.
type room struct {
	first        *Draft
	shared       []catalog.Item
	cells        map[catalog.Item]bool
	items, bytes int
}

func roomBeside(first *Draft) *room {
	r := &room{first: first, shared: first.sharedItems(), cells: map[catalog.Item]bool{}, bytes: MaxJointBytes}
	r.items = op.MaxTxn - len(r.shared)
	r.add(first)
	return r
}

// take adds a draft, if that fits and has no item in common with the others.
func (r *room) take(d *Draft) bool {
	isTaken := func(c *Cell) bool { return r.cells[c.Item] }
	switch {
	case d.itemCount() > r.items || d.Bytes() > r.bytes:
		return false
	case r.first.retry.alone || d.retry.alone:
		return false
	case d.Layout != r.first.Layout || !slices.Equal(d.sharedItems(), r.shared):
		return false
	case slices.ContainsFunc(d.cells, isTaken):
		return false
	}
	r.add(d)
	return true
}

func (r *room) add(d *Draft) {
	r.items -= d.itemCount()
	r.bytes -= d.Bytes()
	for _, c := range d.cells {
		r.cells[c.Item] = true
	}
}

// itemCount is how many items a draft has with its endings, less the shared ones.
func (d *Draft) itemCount() int {
	count := len(d.cells)
	for _, e := range d.endings {
		count += e.Items
	}
	return count
}
