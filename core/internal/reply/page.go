package reply

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// DefaultLimit is the size of a page whose request names none.
const DefaultLimit = 100

// FillPage shows as many of the found entries as can be fetched and fit a
// reply: one at least. last is the position after which the walk goes on, or
// empty at its end; it moves back if entries are left over.
func FillPage(ctx context.Context, v *routed.View, found []routed.Found, last string, detail routed.Detail) (*op.Page, string, error) {
	faults := make([]error, len(found))
	if detail != routed.WithoutValue {
		faults = loadValues(ctx, v, found)
	}
	page := &op.Page{Entries: make([]op.Entry, 0, len(found))}
	budget := NewBudget()
	for i, f := range found {
		var entry op.Entry
		if faults[i] == nil && f.Entry != nil {
			entry, faults[i] = v.Store.Show(ctx, f.Key, f.Entry, detail)
		}
		switch {
		case faults[i] != nil && i == 0:
			return nil, "", faults[i]
		case faults[i] != nil: // the next page begins with it, and tells of the fault
			return page, found[i-1].Position, nil
		case f.Entry == nil: // it has gone since the walk
			continue
		}
		full := budget.Take(ListedSize(&entry)) != nil
		if full && i > 0 {
			return page, found[i-1].Position, nil
		}
		if routed.IsFolder(f.Entry) {
			page.Prefixes = append(page.Prefixes, f.Key)
		} else {
			page.Entries = append(page.Entries, entry)
		}
		if full && len(found) > 1 { // the first entry fills the page alone
			return page, f.Position, nil
		}
	}
	return page, last, nil
}

// loadValues completes the entries in parallel, and returns an error or nil for each.
func loadValues(ctx context.Context, v *routed.View, found []routed.Found) []error {
	faults := make([]error, len(found))
	var loads errgroup.Group
	loads.SetLimit(routed.Lanes)
	for i := range found {
		if !routed.HasValue(found[i].Entry) && !found[i].Entry.IsLarge() {
			loads.Go(func() error {
				found[i].Entry, faults[i] = loadValue(ctx, v, found[i])
				return nil
			})
		}
	}
	_ = loads.Wait() // the errors are in faults
	return faults
}

// loadValue returns the entry with its value, or nil if it has gone. If what stood at a record's or an index's
// position has been replaced since the walk, it takes what is there now, so that busy keys cannot starve a page.
func loadValue(ctx context.Context, v *routed.View, f routed.Found) (*store.Entry, error) {
	whole, err := v.WithValue(ctx, f.Source, f.Entry)
	switch {
	case errors.Is(err, routed.ErrRetry) && f.Source.Key == f.Position:
		whole, err = v.ReadWhole(ctx, f.Source)
		if whole != nil && whole.Note != f.Entry.Note { // another record has the position now
			return nil, err
		}
	case errors.Is(err, store.ErrGone) && isLeftover(ctx, v, f):
		return nil, nil
	}
	return whole, err
}

// isLeftover reports whether f is a clustered index's copy of a record that has been replaced.
// A record whose object was lost leaves that copy behind.
func isLeftover(ctx context.Context, v *routed.View, f routed.Found) bool {
	record := catalog.Record(f.Key)
	if f.Source == record {
		return false
	}
	now, err := v.Read(ctx, store.Read{NoValues: true}, record)
	return err == nil && (now[0] == nil || now[0].Version != f.Entry.Version)
}
