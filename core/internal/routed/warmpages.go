package routed

import (
	"maps"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

const (
	maxWarmPages = 32
	// pagesShare is the part of the warm stores' bytes that is for pages: one in so many.
	pagesShare = 4
)

// A Listing is all that a page of records depends on. Its range is already clamped to the caller's.
type Listing struct {
	Start, End string
	// Prefixes spells those of its Parts.
	Prefixes        string
	Reverse, Values bool
	Limit           int
	Folders
}

type warmPage struct {
	*op.Page
	asked int64
	bytes int64
}

// PageAged returns what read does, or a page that this process has read up to maxAge ago.
func (v *View) PageAged(l Listing, maxAge time.Duration, read func() (*op.Page, error)) (*op.Page, error) {
	w := v.Store.warm
	if w == nil || maxAge <= 0 {
		return read()
	}
	w.mu.Lock()
	kept, isKept := w.pages[l]
	writes := w.writes
	w.mu.Unlock()
	age, young := ageAt(v.Now, kept.asked, maxAge)
	if isKept && young && !kept.hasExpired(v.Now) {
		return copyOf(kept.Page, age), nil
	}
	page, err := read()
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pages, l)
	if writes == w.writes {
		w.keepPage(l, warmPage{Page: copyOf(page, 0), asked: v.Now, bytes: bytesOf(page)})
	}
	return page, nil
}

// hasExpired reports whether one of the page's entries has.
func (p warmPage) hasExpired(now int64) bool {
	return slices.ContainsFunc(p.Entries, func(e op.Entry) bool { return !e.Expires.IsZero() && e.Expires.UnixMilli() <= now })
}

// keepPage drops as many other pages as it must, in no order.
func (w *warmStores) keepPage(l Listing, p warmPage) {
	if p.bytes > w.pageBytes {
		return
	}
	count := 1
	bytes := p.bytes
	for listing, other := range w.pages {
		count++
		bytes += other.bytes
		if count > maxWarmPages || bytes > w.pageBytes {
			delete(w.pages, listing)
		}
	}
	w.pages[l] = p
}

func (w *warmStores) dropPages(key string) {
	maps.DeleteFunc(w.pages, func(l Listing, _ warmPage) bool { return store.Range{Start: l.Start, End: l.End}.Holds(key) })
}

func copyOf(p *op.Page, age time.Duration) *op.Page {
	return &op.Page{Entries: slices.Clone(p.Entries), Prefixes: slices.Clone(p.Prefixes), Cursor: p.Cursor, Age: age}
}

func bytesOf(p *op.Page) (total int64) {
	const perEntry = 200
	for _, e := range p.Entries {
		total += int64(perEntry + len(e.Key) + len(e.Value) + len(e.Type) + len(e.Meta))
	}
	for _, folder := range p.Prefixes {
		total += int64(perEntry + len(folder))
	}
	return total
}
