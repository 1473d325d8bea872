package routed

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/store"
)

const (
	// walkTime is how long a walk may look for entries, as among many expired ones.
	walkTime = 3 * time.Second
	// walkBytes is how many bytes of values a walk's scans bring along, on all nodes together.
	walkBytes = 2 << 20
	maxScan   = 1000
)

// A Walk yields the live entries of a range of one key space, over all nodes,
// in order of key. Large values may be left out.
//
// It holds at most Limit/nodes+2 entries per node, so to yield Limit entries it
// reads at most twice that plus two per node. Each expired entry that it passes
// makes the scans that follow longer.
//
// It skips an entry that its shard does not own in the view's layout, such as the copy of a moving key.
type Walk struct {
	// Last is the key after which the range goes on. It is empty before the first entry.
	Last string
	// Ended is set once the range has no more entries.
	Ended bool

	// Folders, if set before the first entry, has the walk yield each folder once in place of its keys.
	Folders Folders

	view  *View
	feeds []*feed
	// prefixes, if set, are the parts of the range to walk, in the walk's order.
	prefixes []string
	// perNode is how many entries to hold for each node, and usual what it comes back to after a folder.
	perNode, usual int
	reverse        bool
	start          time.Time
}

// A feed is one node's part of a walk.
type feed struct {
	// entries has been scanned and not yet yielded. rest is the range after it, which may hold more.
	entries []*store.Entry
	rest    store.Range
	more    bool
}

// isStarved reports whether the feed's next key is unknown, so that the walk cannot go on without a scan.
func (f *feed) isStarved() bool { return f.more && len(f.entries) == 0 }

// Walk starts a walk of r, whose Limit is how many entries the caller expects to take.
func (v *View) Walk(space string, r store.Range) *Walk {
	nodes := v.Ring.Nodes()
	perNode := r.Limit/len(nodes) + 2
	w := &Walk{view: v, perNode: perNode, usual: perNode, reverse: r.Reverse, start: time.Now()}
	r.MaxBytes = walkBytes / len(nodes)
	for _, node := range nodes {
		r.Shard = store.Shard{Space: space, Node: node}
		w.feeds = append(w.feeds, &feed{rest: r, more: r.Holds(r.Start)})
	}
	return w
}

// Next returns the next live entry. It returns nil at the end, and also if time
// runs out once the walk has got somewhere.
func (w *Walk) Next(ctx context.Context) (*store.Entry, error) {
	for {
		if ready, err := w.scanUntilReady(ctx); !ready {
			return nil, err
		}
		e := w.pop()
		if e == nil {
			w.Ended = true
			return nil, nil
		}
		w.Last = e.Key
		if !e.Live(w.view.Now) {
			w.perNode++
			continue
		}
		if w.perNode < w.usual {
			w.perNode++
		}
		if folder := w.Folders.Of(e.Key); folder != "" {
			return w.skip(folder), nil
		}
		return e, nil
	}
}

// scanUntilReady scans until each node's next key is known. It returns false, and
// no error, if time has run out for a walk that has a position to go on from.
func (w *Walk) scanUntilReady(ctx context.Context) (ready bool, err error) {
	mayStop := w.Last != ""
	for slices.ContainsFunc(w.feeds, (*feed).isStarved) {
		if mayStop && (time.Since(w.start) > walkTime || deadline.Near(ctx)) {
			return false, nil
		}
		if err := w.refill(ctx); err != nil {
			if mayStop && ctx.Err() != nil {
				return false, nil
			}
			return false, err
		}
	}
	return true, nil
}

// pop takes the entry that comes first of all the feeds', or returns nil if they are empty.
func (w *Walk) pop() *store.Entry {
	var first *feed
	for _, f := range w.feeds {
		if len(f.entries) > 0 && (first == nil || w.comesBefore(f.entries[0], first.entries[0])) {
			first = f
		}
	}
	if first == nil {
		return nil
	}
	e := first.entries[0]
	first.entries[0] = nil // so that its value can be collected
	first.entries = first.entries[1:]
	return e
}

func (w *Walk) comesBefore(a, b *store.Entry) bool {
	if w.reverse {
		return a.Key > b.Key
	}
	return a.Key < b.Key
}

// refill tops up, in parallel, every feed that is empty or soon will be.
func (w *Walk) refill(ctx context.Context) error {
	var scans errgroup.Group
	full := min(w.perNode, maxScan)
	for _, f := range w.feeds {
		if f.more && len(f.entries) <= full/4 {
			scans.Go(func() error { return w.fill(ctx, f, full-len(f.entries)) })
		}
	}
	return scans.Wait()
}

// fill adds up to limit entries to a feed.
func (w *Walk) fill(ctx context.Context, f *feed, limit int) error {
	f.rest.Limit = limit
	page, err := w.scan(ctx, f.rest)
	if err != nil {
		return err
	}
	for _, e := range page.Entries {
		f.rest = f.rest.After(e.Key)
		// During a change of nodes a shard also holds copies that are not its own.
		if w.view.Ring.Owner(e.Key) == f.rest.Node {
			f.entries = append(f.entries, e)
		}
	}
	f.more = page.More
	return nil
}

// Take returns up to limit entries, whose values sum to at most maxBytes unless
// it is only one, or maxBytes is 0. last is the key after which the range goes
// on, or empty if it has ended.
func (w *Walk) Take(ctx context.Context, limit, maxBytes int) (entries []*store.Entry, last string, err error) {
	size := 0
	for {
		e, err := w.Next(ctx)
		switch {
		case err != nil || w.Ended:
			return entries, "", err
		case e == nil: // time has run out
			return entries, w.Last, nil
		}
		size += WithValue.Loads(e)
		tooLarge := maxBytes > 0 && size > maxBytes && len(entries) > 0
		if len(entries) == limit || tooLarge {
			return entries, last, nil
		}
		entries = append(entries, e)
		last = e.Key
	}
}

// A Found is a record that a walk over the records or over an index has come to.
type Found struct {
	// Key is the record's, and Position the key at which the walk met it.
	Key, Position string
	// Entry may lack its value, which is then that of the item Source.
	Entry  *store.Entry
	Source catalog.Item
}
