package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// An EntryWriter spells entries in a form that package importfile reads back.
type EntryWriter interface {
	Write(op.Entry) error
	// WriteLarge takes an entry that has no Value, and the Size bytes of that.
	WriteLarge(e op.Entry, value io.Reader) error
}

// A Writer also spells what frames the entries.
type Writer interface {
	Begin() error
	EntryWriter
	// End follows only a complete export, of count entries.
	End(count int) error
}

// Progress hears how an export goes.
type Progress struct {
	// Wrote follows each entry.
	Wrote func()
	// Passing hears how many bytes of a large value have been read.
	Passing func(done, size int64)
}

// Export writes the entries under a prefix in the order of their keys, and returns their number.
// It is a listing, and so not a snapshot.
func Export(ctx context.Context, c *client.Client, prefix string, w Writer, progress Progress) (count int, err error) {
	if err := w.Begin(); err != nil {
		return 0, err
	}
	pages := pager{client: c, list: op.List{Prefix: prefix, Values: true, URLs: true}}
	for more := true; more; more = pages.list.Cursor != "" {
		entries, err := pages.next(ctx)
		if err != nil {
			return count, err
		}
		for _, e := range entries {
			if e.URL == "" {
				err = w.Write(e)
			} else {
				err = exportLarge(ctx, c, e.Key, w, progress)
			}
			if errors.Is(err, op.ErrNotFound) { // it has gone since the listing
				continue
			}
			if err != nil {
				return count, err
			}
			count++
			progress.Wrote()
		}
	}
	return count, w.End(count)
}

// exportLarge reads the key anew, since a page's URLs may expire before their turn has come.
func exportLarge(ctx context.Context, c *client.Client, key string, w Writer, progress Progress) error {
	var value io.ReadCloser
	found, err := outwait(ctx, func() (found *op.Result, err error) {
		found, value, err = c.Download(ctx, op.Get{Key: key})
		return found, err
	})
	if err != nil {
		return err
	}
	defer value.Close()
	if found.Size > op.MaxValue {
		return w.WriteLarge(found.Entry, &watchedReader{Reader: value, size: int64(found.Size), passing: progress.Passing})
	}
	small, _ := io.ReadAll(value) // it is in memory
	found.Value = string(small)
	return w.Write(found.Entry)
}

type watchedReader struct {
	io.Reader
	done, size int64
	passing    func(done, size int64)
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.done += int64(n)
	r.passing(r.done, r.size)
	return n, err
}

// A pager outwaits a busy store. Meanwhile, and for a time after, it asks for smaller pages, since a
// server that has no memory for a large reply still gives small ones.
type pager struct {
	client  *client.Client
	list    op.List
	refused time.Time
}

func (p *pager) next(ctx context.Context) ([]op.Entry, error) {
	if time.Since(p.refused) > patienceLasts {
		p.list.Limit = op.MaxPage
	}
	var waiting patience
	for {
		page, err := p.client.List(ctx, p.list)
		if err == nil {
			p.list.Cursor = page.Cursor
			return page.Entries, nil
		}
		if !busy(err) || !waiting.wait(ctx) {
			return nil, cmp.Or(ctx.Err(), err)
		}
		p.list.Limit, p.refused = max(1, p.list.Limit/10), time.Now()
	}
}
