package journal

// There are two ways to read rows. A read names its rows, and each must exist. A scan finds
// them, but on a shared engine it can miss part of a recent commit. In the log that shows, since
// revisions are consecutive and each row tells how many its revision has. Among key rows it
// does not, so keyrows.go scans only for old ones.

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

const (
	// MaxChanges is the most changes that one commit has: each weighs a record and two rows.
	MaxChanges = op.MaxTxn / 3
	// maxScan is the most rows that one scan asks for.
	maxScan = 1000
)

// withoutValues reads only what rows say beside their values.
var withoutValues = store.Read{NoValues: true}

// readRows reads rows by name. It returns routed.ErrRetry if one is missing.
func readRows(ctx context.Context, v *routed.View, how store.Read, items ...catalog.Item) ([]*Row, error) {
	var rows []*Row
	for chunk := range slices.Chunk(items, routed.MaxRead) {
		found, err := v.Read(ctx, how, chunk...)
		if err != nil {
			return nil, err
		}
		for i, e := range found {
			if e == nil {
				return nil, routed.ErrRetry
			}
			row, err := decodeRow(chunk[i].Space, e)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// scanRows returns the first rows from one item up to another.
func scanRows(ctx context.Context, v *routed.View, how store.Read, from, to catalog.Item, reverse bool, limit int) (rows []*Row, more bool, err error) {
	page, err := v.Scan(ctx, store.Range{
		Shard: v.Home(from).Shard, Start: from.Key, End: to.Key, Reverse: reverse, Limit: min(limit, maxScan),
		NoValues: how.NoValues, MaxBytes: how.MaxBytes,
	})
	if err != nil {
		return nil, false, err
	}
	rows = make([]*Row, len(page.Entries))
	for i, e := range page.Entries {
		rows[i], err = decodeRow(from.Space, e)
		if err != nil {
			return nil, false, err
		}
	}
	return rows, page.More, nil
}

// logRows returns the first whole, consecutive revisions of a span that is not
// empty: about limit rows, and at least one revision.
func (r *Reader) logRows(ctx context.Context, v *routed.View, how store.Read, span Span, limit int) ([][]*Row, error) {
	from := logItem(r.Journal, span.After+1, 0)
	to := logItem(r.Journal, span.UpTo+1, 0)
	rows, _, err := scanRows(ctx, v, how, from, to, span.Reverse, limit+MaxChanges)
	if err != nil {
		return nil, err
	}
	revisions := wholeRevisions(rows, span)
	switch {
	case len(revisions) > 0:
		return revisions, nil
	case !how.NoValues: // large values can end a scan's page within a revision
		return r.logRows(ctx, v, withoutValues, span, limit)
	}
	return nil, routed.ErrRetry
}

// wholeRevisions groups the rows of a span by revision, up to the first that is missing or incomplete.
func wholeRevisions(rows []*Row, span Span) (revisions [][]*Row) {
	for len(rows) > 0 {
		expected := span.first()
		n := rows[0].Rows
		if n > len(rows) || rows[0].Revision != expected || rows[n-1].Revision != expected {
			break
		}
		revisions = append(revisions, rows[:n])
		rows = rows[n:]
		span = span.Past(expected)
	}
	return revisions
}
