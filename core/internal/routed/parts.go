package routed

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/store"
)

// Parts is a range, less what lies under none of some prefixes.
type Parts struct {
	store.Range
	// Prefixes are in order, and none lies under another. It is nil if all of the range counts.
	Prefixes []string
}

// PartsUnder returns the parts of r under prefixes, which are in order, none under another.
func PartsUnder(r store.Range, prefixes []string) Parts {
	prefixes = slices.DeleteFunc(slices.Clone(prefixes), func(prefix string) bool { return isEmpty(Under(r, prefix)) })
	switch len(prefixes) {
	case 0:
		r.Start = "\x00"
		r.End = r.Start
		return Parts{Range: r}
	case 1:
		return Parts{Range: Under(r, prefixes[0])}
	}
	return Parts{Range: r, Prefixes: prefixes}
}

func isEmpty(r store.Range) bool { return !r.Holds(r.Start) }

// WalkParts is Walk for some parts of a range. It reads nothing that lies between them.
func (v *View) WalkParts(space string, parts Parts) *Walk {
	w := v.Walk(space, parts.Range)
	w.prefixes = slices.Clone(parts.Prefixes)
	if parts.Reverse {
		slices.Reverse(w.prefixes)
	}
	return w
}

// scan is View.Scan within the walk's parts. It goes from one to the next until it has found something.
func (w *Walk) scan(ctx context.Context, r store.Range) (store.Page, error) {
	if w.prefixes == nil {
		return w.view.Scan(ctx, r)
	}
	for i, prefix := range w.prefixes {
		part := Under(r, prefix)
		if isEmpty(part) {
			continue
		}
		page, err := w.view.Scan(ctx, part)
		if err != nil || len(page.Entries) > 0 || page.More {
			page.More = page.More || i < len(w.prefixes)-1
			return page, err
		}
	}
	return store.Page{}, nil
}
