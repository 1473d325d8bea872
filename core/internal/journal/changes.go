package journal

import (
	"context"
	"iter"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// maxShownValue is the longest value that a change shows.
const maxShownValue = 32 << 10

// A Change is what one revision did to one key. After is its log row, and Before its key row.
type Change struct{ After, Before *Row }

// Key returns the key that changed.
func (c Change) Key() string { return c.After.Key() }

// Place returns where the change stands in its journal.
func (c Change) Place() Place {
	return Place(c.After.Revision*placesPerRevision + int64(c.After.Position))
}

// ByRevision yields each run of changes that share a revision.
func ByRevision(changes []Change) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		start := 0
		for i, c := range changes {
			if i+1 < len(changes) && changes[i+1].After.Revision == c.After.Revision {
				continue
			}
			if !yield(changes[start : i+1]) {
				return
			}
			start = i + 1
		}
	}
}

// Next returns the first changes of a scope in a span that is not empty, as whole revisions, and
// what remains of the span. It looks for about limit changes. For a prefix it looks among about
// effort rows of the log, so it may return none.
func (r *Reader) Next(ctx context.Context, v *routed.View, scope Scope, span Span, limit, effort int) (changes []Change, rest Span, err error) {
	var rows []*Row
	if scope.IsPrefix {
		rows, rest, err = r.logRowsIn(ctx, v, scope, span, limit, effort)
	} else {
		rows, rest, err = r.keyRows(ctx, v, scope.Key, span, limit)
	}
	if err != nil {
		return nil, span, err
	}
	changes, err = r.pair(ctx, v, rows)
	return changes, rest, err
}

func (r *Reader) logRowsIn(ctx context.Context, v *routed.View, scope Scope, span Span, limit, effort int) (rows []*Row, rest Span, err error) {
	revisions, err := r.logRows(ctx, v, r.how(), span, effort)
	if err != nil {
		return nil, span, err
	}
	for _, revision := range revisions {
		if len(rows) >= limit {
			break
		}
		for _, row := range revision {
			if scope.Holds(row.Key()) {
				rows = append(rows, row)
			}
		}
		span = span.Past(revision[0].Revision)
	}
	return rows, span, nil
}

// pair makes a change of each row, by reading the key row of a log row, or the log row of a key row.
func (r *Reader) pair(ctx context.Context, v *routed.View, rows []*Row) ([]Change, error) {
	items := make([]catalog.Item, len(rows))
	for i, row := range rows {
		if row.isLogRow() {
			items[i] = keyItem(r.Journal, row.Key(), row.Revision)
		} else {
			items[i] = logItem(r.Journal, row.Revision, row.Position)
		}
	}
	others, err := readRows(ctx, v, r.how(), items...)
	if err != nil {
		return nil, err
	}
	changes := make([]Change, len(rows))
	for i, row := range rows {
		if row.isLogRow() {
			changes[i] = Change{After: row, Before: others[i]}
		} else {
			changes[i] = Change{After: others[i], Before: row}
		}
	}
	return changes, nil
}

// LoadValues completes the rows whose values a change shows.
func LoadValues(ctx context.Context, v *routed.View, changes []Change) error {
	var rows []*Row
	var items []catalog.Item
	for _, c := range changes {
		for _, row := range [...]*Row{c.After, c.Before} {
			if !routed.HasValue(row.stored) && row.stored.Size <= maxShownValue {
				rows = append(rows, row)
				items = append(items, row.item)
			}
		}
	}
	whole, err := readRows(ctx, v, store.Read{}, items...)
	for i, row := range whole {
		*rows[i] = *row
	}
	return err
}

// Reply returns the change as callers see it.
func (c Change) Reply(values bool) op.KeyChange {
	erased := c.After.Erased || c.Before.Erased
	return op.KeyChange{
		Revision: c.After.Revision, Key: c.Key(), Kind: c.After.Kind, By: c.After.By, At: routed.Time(c.After.At),
		Entry: c.After.reply(values, erased), Previous: c.Before.reply(values, erased), Erased: erased,
	}
}

func (r *Row) reply(values, erased bool) *op.Entry {
	e := r.Entry()
	if e == nil {
		return nil
	}
	shown := routed.Reply(r.Key(), e)
	if erased {
		shown.Type = ""
		shown.Meta = nil
	}
	if !values || erased || e.Size > maxShownValue || !routed.HasValue(e) {
		shown.Value = ""
		shown.ValueOmitted = true
	}
	return &shown
}
