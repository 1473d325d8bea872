package journal

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// HeadTime is TimeOf for the newest revision.
func (r *Reader) HeadTime() int64 {
	if r.Head.Revision == 0 {
		return r.SteppedAt
	}
	return r.Head.At
}

// TimeOf returns when a revision from the floor up to the head was committed, in milliseconds.
// For revision 0 that is when the journal became ready. At either end it needs no read.
func (r *Reader) TimeOf(ctx context.Context, v *routed.View, revision int64) (int64, error) {
	switch {
	case revision < r.Head.Floor:
		return 0, r.gone()
	case revision == 0:
		return r.SteppedAt, nil
	case revision == r.Head.Revision:
		return r.Head.At, nil
	case revision == r.Head.Floor:
		return r.Head.FloorAt, nil
	}
	rows, err := readRows(ctx, v, withoutValues, logItem(r.Journal, revision, 0))
	if err != nil {
		return 0, err
	}
	return rows[0].At, nil
}

// Resolve returns the revision that a point names.
func (r *Reader) Resolve(ctx context.Context, v *routed.View, p op.Point) (int64, error) {
	revision, err := r.ResolveOrBeginning(ctx, v, p)
	if err == nil && p.Revision == nil && revision == r.Begin && p.Time.UnixMilli() < r.SteppedAt {
		return 0, r.gone()
	}
	return revision, err
}

// ResolveOrBeginning is Resolve, but takes a time before the journal for its beginning.
func (r *Reader) ResolveOrBeginning(ctx context.Context, v *routed.View, p op.Point) (int64, error) {
	if p.Revision != nil {
		return *p.Revision, r.Check(*p.Revision)
	}
	at := p.Time.UnixMilli()
	if r.isTrimmed() && at < r.Head.FloorAt {
		return 0, r.gone()
	}
	return r.lastRevisionBy(ctx, v, at)
}

// lastRevisionBy returns the last revision at or before a time, or else the oldest point.
// Times never go back from one revision to the next, so it is a binary search.
func (r *Reader) lastRevisionBy(ctx context.Context, v *routed.View, at int64) (int64, error) {
	if r.Head.At <= at {
		return r.Head.Revision, nil
	}
	low := r.Oldest()
	high := r.Head.Revision
	for low < high {
		middle := (low + high + 1) / 2
		committed, err := r.TimeOf(ctx, v, middle)
		if err != nil {
			return 0, err
		}
		if committed <= at {
			low = middle
		} else {
			high = middle - 1
		}
	}
	return low, nil
}
