package journal

import (
	"context"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
)

// scanLag is how long after a commit a scan of a shared engine may still miss part of it.
const scanLag = 30 * time.Second

// isRecent reports whether a commit made at some time may not show whole yet.
func isRecent(v *routed.View, at int64) bool {
	return v.Store.Traits.Shared && at >= v.Now-scanLag.Milliseconds()
}

// recentLog is the end of the log, which tells of the key rows that a scan might still miss.
type recentLog struct {
	// settled is the revision up to which scans are whole.
	settled int64
	// revisions holds each key's later ones, newest first.
	revisions map[string][]int64
}

// ReadRecent prepares for reading key rows above a revision. Once it has
// returned, the reader is safe for concurrent use.
func (r *Reader) ReadRecent(ctx context.Context, v *routed.View, after int64) error {
	if r.recent != nil {
		return nil
	}
	recent := &recentLog{settled: r.Head.Revision, revisions: map[string][]int64{}}
	limit := MaxChanges // most journals are quiet, so the scans start small
	mayHaveMore := isRecent(v, r.Head.At)
	for mayHaveMore && recent.settled > max(after, r.Head.Floor) {
		revisions, err := r.logRows(ctx, v, withoutValues, Span{After: after, UpTo: recent.settled, Reverse: true}, limit)
		if err != nil {
			return err
		}
		mayHaveMore = recent.add(v, revisions)
		limit = min(8*limit, maxScan)
	}
	r.recent = recent
	return nil
}

// add takes revisions, newest first, for as long as they are recent, and reports whether all were.
func (l *recentLog) add(v *routed.View, revisions [][]*Row) bool {
	for _, rows := range revisions {
		if !isRecent(v, rows[0].At) {
			return false
		}
		for _, row := range rows {
			l.revisions[row.Key()] = append(l.revisions[row.Key()], row.Revision)
		}
		l.settled--
	}
	return true
}

// keyRows returns up to limit of a key's first rows in a span, and what remains of the span.
// It scans the settled part of the span, and reads the rows of the recent part by name.
func (r *Reader) keyRows(ctx context.Context, v *routed.View, key string, span Span, limit int) (rows []*Row, rest Span, err error) {
	if err := r.ReadRecent(ctx, v, span.After); err != nil {
		return nil, span, err
	}
	for !span.IsEmpty() && len(rows) < limit {
		part := span
		var found []*Row
		var more bool
		if span.first() > r.recent.settled {
			part.After = max(part.After, r.recent.settled)
			found, more, err = r.recentKeyRows(ctx, v, key, part, limit-len(rows))
		} else {
			part.UpTo = min(part.UpTo, r.recent.settled)
			found, more, err = r.settledKeyRows(ctx, v, key, part, limit-len(rows))
		}
		if err != nil {
			return nil, span, err
		}
		rows = append(rows, found...)
		switch {
		case more:
			span = span.Past(rows[len(rows)-1].Revision)
		case span.Reverse:
			span.UpTo = part.After
		default:
			span.After = part.UpTo
		}
	}
	return rows, span, nil
}

func (r *Reader) settledKeyRows(ctx context.Context, v *routed.View, key string, span Span, limit int) (rows []*Row, more bool, err error) {
	from := keyItem(r.Journal, key, span.After+1)
	to := keyItem(r.Journal, key, span.UpTo+1)
	return scanRows(ctx, v, r.how(), from, to, span.Reverse, limit)
}

func (r *Reader) recentKeyRows(ctx context.Context, v *routed.View, key string, span Span, limit int) (rows []*Row, more bool, err error) {
	var items []catalog.Item
	for _, revision := range r.recent.revisions[key] {
		if span.Holds(revision) {
			items = append(items, keyItem(r.Journal, key, revision))
		}
	}
	if !span.Reverse {
		slices.Reverse(items)
	}
	rows, err = readRows(ctx, v, r.how(), items[:min(len(items), limit)]...)
	return rows, len(items) > limit, err
}
