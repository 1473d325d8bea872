package journal

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/routed"
)

// maxNews is the most changes that are read once for all who wait. Each reads more than that for itself.
const maxNews = 50

// News is all the changes of a journal after a revision, up to the head of its Reader, with their
// values. Many requests use it at once, so none may change it.
type News struct {
	*Reader
	After   int64
	Changes []Change
}

// ReadNews returns the news after a revision, or nil if there is too much.
func (r *Reader) ReadNews(ctx context.Context, v *routed.View, after int64) (*News, error) {
	span := Span{After: after, UpTo: r.Head.Revision}
	if span.IsEmpty() || r.Check(after) != nil || r.Head.Revision-after > maxNews {
		return nil, nil
	}
	r.Values = true
	changes, rest, err := r.Next(ctx, v, Scope{IsPrefix: true}, span, maxNews, maxNews)
	if err != nil || !rest.IsEmpty() {
		return nil, err
	}
	if err := LoadValues(ctx, v, changes); err != nil {
		return nil, err
	}
	return &News{Reader: r, After: after, Changes: changes}, nil
}

// A bulletin is the last try to read a journal's news.
type bulletin struct {
	// news is nil if the try found too much or failed. upTo is the newest revision that it covers either way.
	news *News
	upTo int64
	at   time.Time
}

// News returns what has happened since a revision, which the caller has seen as the head. Of all who were
// woken together, only the first calls read. It returns nil if the caller is to read for itself.
func (w *Watchers) News(ctx context.Context, id int, seen int64, read func() *News) *News {
	w.mu.Lock()
	j := w.of(id)
	w.mu.Unlock()
	select {
	case j.newsTurn <- struct{}{}:
		defer func() { <-j.newsTurn }()
	case <-ctx.Done():
		return nil
	}
	w.mu.Lock()
	last := j.bulletin
	newest := j.newest
	hasCompany := j.followers > 1
	w.mu.Unlock()

	if last.upTo <= seen {
		if !hasCompany || newest <= seen {
			return nil
		}
		last = bulletin{upTo: newest, at: time.Now(), news: read()}
		w.publish(j, last)
	}
	if last.news == nil || last.news.After > seen {
		return nil
	}
	return last.news
}

func (w *Watchers) publish(j *watched, b bulletin) {
	if b.news != nil {
		b.upTo = b.news.Head.Revision
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	j.bulletin = b
}

// FreshNews returns the last news, if it is no older than a poll and this process knows of nothing later.
func (w *Watchers) FreshNews(id int) *News {
	w.mu.Lock()
	defer w.mu.Unlock()
	j := w.of(id)
	if j.bulletin.upTo < j.newest || time.Since(j.bulletin.at) > PollEvery {
		return nil
	}
	return j.bulletin.news
}

// Join counts a request among those that follow a journal, until it calls leave.
func (w *Watchers) Join(id int) (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	j := w.of(id)
	j.followers++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		j.followers--
	}
}
