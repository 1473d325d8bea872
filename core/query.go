package core

import (
	"cmp"
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

func (m *Manager) query(ctx context.Context, caller Caller, o *op.Query) (any, error) {
	l, err := m.store.LayoutWhere(ctx, func(l *catalog.Layout) error {
		_, err := readyIndex(l, caller, o)
		return err
	})
	_, eqIsList := o.Eq.([]any)
	switch {
	case eqIsList && errors.Is(err, op.ErrNotFound):
		return nil, op.Errorf(op.ErrInvalid, `"eq" can be a list only for an index of several fields, and %v`, err)
	case err != nil:
		return nil, err
	case o.Count:
		return m.countMatches(ctx, l, caller, o)
	}
	var page *op.Page
	err = m.store.View(ctx, func(v *routed.View) (err error) {
		page, err = pageOfMatches(ctx, v, caller, o)
		return err
	})
	return page, err
}

func pageOfMatches(ctx context.Context, v *routed.View, caller Caller, o *op.Query) (*op.Page, error) {
	selected, err := selection(v.Layout, caller, o)
	if err != nil {
		return nil, err
	}
	found, last, err := selected.Find(ctx, v, reply.MaxBytes)
	if err != nil {
		return nil, err
	}
	page, last, err := reply.FillPage(ctx, v, found, last, routed.WithValue)
	if err != nil {
		return nil, err
	}
	page.Cursor = reply.CursorAfter(selected.Walk(), o.Reverse, last)
	return page, nil
}

// countMatches counts the index's own entries, which expire with their records, and reads no record.
func (m *Manager) countMatches(ctx context.Context, l *catalog.Layout, caller Caller, o *op.Query) (*op.Tally, error) {
	selected, err := selection(l, caller, o)
	if err != nil {
		return nil, err
	}
	counted := selected.Index()
	tally := &op.Tally{}
	last, err := m.visit(ctx, counted.Space(), routed.Parts{Range: selected.Range}, func(*store.Entry) bool {
		tally.Count++
		return true
	})
	if err != nil {
		return nil, err
	}
	tally.Cursor = reply.CursorAfter(selected.Walk(), o.Reverse, last)

	// A count spans several layouts, and maintenance may have begun to empty the index in a later one.
	latest, err := m.store.Layout(ctx)
	if err != nil {
		return nil, err
	}
	current, err := readyIndex(latest, caller, o)
	if err != nil || current.ID != counted.ID {
		return nil, op.Errorf(op.ErrNotFound, "index %q was dropped during the count", o.Index)
	}
	return tally, nil
}

// selection returns the part of an index that a query has still to read.
func selection(l *catalog.Layout, caller Caller, o *op.Query) (index.Selection, error) {
	x, err := readyIndex(l, caller, o)
	if err != nil {
		return index.Selection{}, err
	}
	selected, err := index.Select(x, o)
	if err != nil {
		return index.Selection{}, err
	}
	selected.Limit = cmp.Or(o.Limit, reply.DefaultLimit)
	selected.Range, err = reply.Resume(selected.Walk(), selected.Range, o.Cursor)
	return selected, err
}

// readyIndex returns a query's index, if it is ready and the caller may read all that the query can find.
func readyIndex(l *catalog.Layout, caller Caller, o *op.Query) (*catalog.Index, error) {
	x, err := l.IndexNamed(o.Index)
	if err != nil {
		return nil, err
	}
	scope, err := index.Scope(x, o)
	if err != nil {
		return nil, err
	}
	if caller.principal.Reach(scope, toRead) != nil {
		what := "the index"
		if o.Within != "" {
			what = "that group"
		}
		return nil, op.Errorf(op.ErrForbidden, "%s covers keys outside every prefix that this token may reach", what)
	}
	if state := x.Reply().State; state != op.IndexReady {
		return nil, op.Errorf(op.ErrIndexNotReady, "the state of index %q is %s; index.list tells more", x.Name, state)
	}
	return x, nil
}
