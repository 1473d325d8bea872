package journal

import (
	"context"
	"sync"

	"github.com/ringkv/ringkv/core/internal/routed"
)

// A NetChange is what a span as a whole did to one key: from the entry before
// its first change there, to the entry after its last.
type NetChange struct {
	Change
	// ChangedLater is set if the key has changed again, between the span's end and the reader's head.
	ChangedLater bool
}

// Net returns the net change of c's key, if c is that key's last change in the span.
// Call ReadRecent first, to use it concurrently.
func (r *Reader) Net(ctx context.Context, v *routed.View, c Change, span Span) (net NetChange, isLast bool, err error) {
	// Most keys have changed once, and then asking for two rows also shows that none follows.
	rows, rest, err := r.keyRows(ctx, v, c.Key(), Span{After: span.After, UpTo: r.Head.Revision}, 2)
	if err != nil {
		return net, false, err
	}
	if len(rows) == 0 {
		return net, false, routed.ErrRetry
	}
	net.Change = Change{After: c.After, Before: rows[0]}

	following := rows[len(rows)-1]
	if following.Revision <= c.After.Revision {
		rest.After = max(rest.After, c.After.Revision)
		rows, _, err = r.keyRows(ctx, v, c.Key(), rest, 1)
		if err != nil {
			return net, false, err
		}
		if len(rows) == 0 {
			return net, true, nil
		}
		following = rows[0]
	}
	net.ChangedLater = following.Revision > span.UpTo
	return net, net.ChangedLater, nil
}

// A Tail knows which keys of a scope have changed since a reader was opened. It is safe for concurrent use.
type Tail struct {
	reader *Reader
	scope  Scope

	mu sync.Mutex
	// changed holds the keys of the revisions up to readUpTo.
	changed  map[string]bool
	readUpTo int64
}

// Tail returns the tail that begins at the reader's head.
func (r *Reader) Tail(scope Scope) *Tail {
	return &Tail{reader: r, scope: scope, changed: map[string]bool{}, readUpTo: r.Head.Revision}
}

// HasChanged reports whether a key has changed since the tail's beginning. It reads
// the log up to the draft's head, so the answer still holds when the draft commits.
func (t *Tail) HasChanged(ctx context.Context, d *routed.Draft, key string) (bool, error) {
	head, err := fetchHead(ctx, d, t.reader.Journal)
	if err != nil {
		return false, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.readUpTo < head.Revision {
		rows, rest, err := t.reader.logRowsIn(ctx, d.View, t.scope, Span{After: t.readUpTo, UpTo: head.Revision}, maxScan, maxScan)
		if err != nil {
			return false, err
		}
		for _, row := range rows {
			t.changed[row.Key()] = true
		}
		t.readUpTo = rest.After
	}
	return t.changed[key], nil
}
