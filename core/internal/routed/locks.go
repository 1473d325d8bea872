package routed

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ringkv/ringkv/core/internal/catalog"
)

// itemLocks lines up this process's read-modify-writes of an item. Correctness
// rests on conditions alone; without locks, n contenders would need n² attempts.
type itemLocks struct {
	mu    sync.Mutex
	items map[catalog.Item]*itemLock
}

type itemLock struct {
	held chan struct{}
	// users counts the holder and those who wait.
	users int
}

// lock waits for each of the distinct items, and returns what to hand to unlock, also with an error.
// It takes them in one order, so that no two callers wait for each other.
func (l *itemLocks) lock(ctx context.Context, items []catalog.Item) ([]catalog.Item, error) {
	items = slices.Clone(items)
	slices.SortFunc(items, func(a, b catalog.Item) int { return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Key, b.Key)) })
	for i, it := range items {
		select {
		case l.join(it).held <- struct{}{}:
		case <-ctx.Done():
			l.leave(it)
			return items[:i], ctx.Err()
		}
	}
	return items, nil
}

// join counts one more user of an item's lock, and makes the lock if there is none.
func (l *itemLocks) join(it catalog.Item) *itemLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.items == nil {
		l.items = map[catalog.Item]*itemLock{}
	}
	if l.items[it] == nil {
		l.items[it] = &itemLock{held: make(chan struct{}, 1)}
	}
	l.items[it].users++
	return l.items[it]
}

// leave undoes join, and returns the lock.
func (l *itemLocks) leave(it catalog.Item) *itemLock {
	l.mu.Lock()
	defer l.mu.Unlock()
	lock := l.items[it]
	lock.users--
	if lock.users == 0 {
		delete(l.items, it)
	}
	return lock
}

func (l *itemLocks) unlock(items []catalog.Item) {
	for _, it := range items {
		<-l.leave(it).held
	}
}
