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
	l, err := m.store.LayoutWhere(ctx, func(l *catalog.Layout) error { _, err := readyIndex(l, caller, o.Index); return err })
	if _, isList := o.Eq.([]any); isList && errors.Is(err, op.ErrNotFound) {
		return nil, op.Errorf(op.ErrInvalid, `"eq" can be a list only for an index of several fields, and %v`, err)
	} else if err != nil {
		return nil, err
	}
	if o.Count {
		return m.tally(ctx, l, caller, o)
	}
	var page *op.Page
	err = m.store.View(ctx, func(v *routed.View) error {
		x, s, err := selection(v.Layout, caller, o)
		if err != nil {
			return err
		}
		found, last, err := s.Find(ctx, v, reply.MaxBytes)
		if err == nil {
			page, last, err = reply.FillPage(ctx, v, found, last, true)
		}
		if err == nil {
			page.Cursor = reply.CursorAfter(x.Space(), s.Reverse, last)
		}
		return err
	})
	return page, err
}

// tally counts the index's own entries, which expire with their records, and reads no record.
func (m *Manager) tally(ctx context.Context, l *catalog.Layout, caller Caller, o *op.Query) (*op.Tally, error) {
	x, s, err := selection(l, caller, o)
	if err != nil {
		return nil, err
	}
	tally := &op.Tally{}
	last, err := m.visit(ctx, x.Space(), routed.Parts{Range: s.Range}, func(*store.Entry) bool { tally.Count++; return true })
	if err == nil {
		l, err = m.store.Layout(ctx)
	}
	if err != nil {
		return nil, err
	}
	if still, _ := readyIndex(l, caller, o.Index); still == nil || still.ID != x.ID {
		return nil, op.Errorf(op.ErrNotFound, "index %q was dropped during the count", o.Index)
	}
	tally.Cursor = reply.CursorAfter(x.Space(), s.Reverse, last)
	return tally, nil
}

func selection(l *catalog.Layout, caller Caller, o *op.Query) (x *catalog.Index, s index.Selection, err error) {
	if x, err = readyIndex(l, caller, o.Index); err == nil {
		s, err = index.Select(x, o)
	}
	if s.Limit = cmp.Or(o.Limit, reply.DefaultLimit); err == nil {
		s.Range, err = reply.Resume(x.Space(), s.Range, o.Cursor)
	}
	return x, s, err
}

func readyIndex(l *catalog.Layout, caller Caller, name string) (*catalog.Index, error) {
	x, err := l.IndexNamed(name)
	if err != nil {
		return nil, err
	}
	if caller.principal.Reach(string(x.Prefix), toRead) != nil {
		return nil, op.Errorf(op.ErrForbidden, "the index covers keys outside this token's prefix")
	}
	if state := x.Reply().State; state != op.IndexReady {
		return nil, op.Errorf(op.ErrIndexNotReady, "the state of index %q is %s; index.list tells more", x.Name, state)
	}
	return x, nil
}
