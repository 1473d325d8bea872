package history

// A unique index blocks a key whose old value another key holds now. If the revert is to restore
// that holder too, the holder must go first, and it may be blocked in turn. No order of the walk
// avoids this, so a revert follows the holders: it builds a chain from the blocked key to one that
// is free, and restores the chain from that end. A key is restored once, so the work is linear
// in the keys. Nothing is ever deleted or altered merely to make way.

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

const (
	// minMoves is how far a chain is followed even in a call that should end, so that
	// every call gets on, and a short chain need not go into the cursor.
	minMoves = 8
	// maxMoves bounds how far one call follows a chain, and so the changes that it holds.
	maxMoves = 2 * op.MaxPage
	// maxSavedLinks bounds a cursor, to about 400 KB.
	maxSavedLinks = 50_000
)

// A chain is a stack of keys, each of which waits for the next.
type chain struct {
	links []*link
	// depth finds a link by its place.
	depth map[journal.Place]int
	// stuck holds the keys that this call has found to be blocked for good.
	stuck map[journal.Place]bool
}

// A link is a key, known by the place of its last change.
type link struct {
	place journal.Place
	// change is nil in a link from a cursor, until it is needed.
	change *journal.NetChange
	// waitedFor is the last holder that was found out of its way.
	waitedFor string
}

func newChain() chain {
	return chain{depth: map[journal.Place]int{}, stuck: map[journal.Place]bool{}}
}

func (c *chain) push(l *link) {
	c.depth[l.place] = len(c.links)
	c.links = append(c.links, l)
}

// cut keeps the first n links.
func (c *chain) cut(n int) {
	for _, l := range c.links[n:] {
		delete(c.depth, l.place)
	}
	c.links = c.links[:n]
}

// giveUp is for a last link that cannot be restored. Then none can, since each waits for the next.
func (c *chain) giveUp() {
	for _, l := range c.links {
		c.stuck[l.place] = true
	}
	c.cut(0)
}

// places returns the chain for a cursor. Of a very long one it keeps every second
// link, or fewer: a later call finds the others again from those.
func (c *chain) places() (places []journal.Place) {
	stride := 1 + len(c.links)/maxSavedLinks
	for i, l := range c.links {
		if i%stride == 0 || i == len(c.links)-1 {
			places = append(places, l.place)
		}
	}
	return places
}

// unblock works on the chain until all of it is restored or stuck.
func (r *reverter) unblock(ctx context.Context) error {
	for moves := 0; len(r.chain.links) > 0; moves++ {
		if moves >= minMoves && (moves >= maxMoves || r.isFull() || deadline.TimeIsUp(ctx, r.start)) {
			return errPause
		}
		if err := r.move(ctx); err != nil {
			return err
		}
	}
	return nil
}

// move tries the chain's last key, unless that has been done, and makes the chain shorter or longer.
func (r *reverter) move(ctx context.Context) error {
	depth := len(r.chain.links) - 1
	last := r.chain.links[depth]
	if err := r.load(ctx, last); err != nil {
		return err
	}
	key := last.change.Key()
	if earlier, ok := r.tried[key]; !ok || r.holderHasMoved(last, earlier) {
		r.restore(ctx, *last.change)
		if r.failure != nil {
			return r.failure
		}
	}
	refusal := r.tried[key].refusal
	if refusal == nil {
		r.chain.cut(depth)
		return nil
	}
	holder, isBlocked := index.Holder(refusal)
	switch {
	case !isBlocked || !r.scope.Holds(holder):
		r.chain.giveUp()
	case !r.isRestored(holder):
		return r.follow(ctx, holder)
	case last.waitedFor == holder: // it has the value even in its old state
		r.chain.giveUp()
	}
	return nil
}

// holderHasMoved reports, once for each holder, that the key which blocked an attempt has been restored.
func (r *reverter) holderHasMoved(l *link, a attempt) bool {
	holder, isBlocked := index.Holder(a.refusal)
	if !isBlocked || !r.isRestored(holder) || l.waitedFor == holder {
		return false
	}
	l.waitedFor = holder
	return true
}

func (r *reverter) isRestored(key string) bool {
	a, ok := r.tried[key]
	return ok && a.refusal == nil
}

// follow adds the holder of what the last key needs to the chain.
func (r *reverter) follow(ctx context.Context, holder string) error {
	change, changed, err := r.netChangeOf(ctx, holder)
	if err != nil {
		return err
	}
	if !changed || r.chain.stuck[change.Place()] {
		r.chain.giveUp()
		return nil
	}
	if depth, isCycle := r.chain.depth[change.Place()]; isCycle {
		return r.restoreCycle(ctx, depth)
	}
	r.chain.push(&link{place: change.Place(), change: &change})
	return nil
}

// restoreCycle is for keys that wait for each other, from a depth to the chain's end. An index
// judges the net effect of a commit, so they can be restored if they all fit into one.
func (r *reverter) restoreCycle(ctx context.Context, depth int) error {
	cycle := r.chain.links[depth:]
	if len(cycle) > journal.MaxChanges {
		r.chain.giveUp()
		return nil
	}
	changes := make([]journal.NetChange, len(cycle))
	for i, l := range cycle {
		if err := r.load(ctx, l); err != nil {
			return err
		}
		changes[i] = *l.change
	}
	r.restore(ctx, changes...)
	switch {
	case r.failure != nil:
		return r.failure
	case slices.ContainsFunc(changes, func(c journal.NetChange) bool { return !r.isRestored(c.Key()) }):
		r.chain.giveUp()
	default:
		r.chain.cut(depth)
	}
	return nil
}

// netChangeOf returns what the revert has to undo of a key, if anything.
func (r *reverter) netChangeOf(ctx context.Context, key string) (net journal.NetChange, changed bool, err error) {
	if a, ok := r.tried[key]; ok {
		return a.change, true, nil
	}
	err = r.view(ctx, func(v *routed.View) error {
		last, _, err := r.reader.Next(ctx, v, journal.Scope{Key: key}, r.span, 1, 0)
		if err != nil || len(last) == 0 {
			return err
		}
		net, changed, err = r.reader.Net(ctx, v, last[0], r.span)
		return err
	})
	return net, changed, err
}

// load gives a link from a cursor its change. Anybody can make up a cursor, so it looks only within the scope.
func (r *reverter) load(ctx context.Context, l *link) error {
	if l.change != nil {
		return nil
	}
	revision := journal.Span{After: l.place.Revision() - 1, UpTo: l.place.Revision()}
	return r.view(ctx, func(v *routed.View) error {
		changes, _, err := r.reader.Next(ctx, v, r.scope, revision, 1, 1)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(changes, func(c journal.Change) bool { return c.Place() == l.place })
		if i < 0 {
			return reply.BadCursor()
		}
		net, isLast, err := r.reader.Net(ctx, v, changes[i], r.span)
		if err != nil {
			return err
		}
		if !isLast {
			return reply.BadCursor()
		}
		l.change = &net
		return nil
	})
}
