package journal

import (
	"context"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// Trim removes up to limit of the oldest changes that the journal need not keep,
// at most routed.MaxRead, and reports whether there were any. It raises the floor
// first, so that a reader meets that and never a gap.
func Trim(ctx context.Context, d *routed.Draft, j *catalog.Journal, limit int) (trimmed bool, err error) {
	// Mostly nothing is due, which one row shows.
	rows, err := dueRows(ctx, d.View, j, 1)
	if len(rows) > 0 {
		rows, err = dueRows(ctx, d.View, j, limit)
	}
	if err != nil || len(rows) == 0 {
		return false, err
	}
	if err := raiseFloor(ctx, d, j, rows[len(rows)-1]); err != nil {
		return false, err
	}
	var keyRows, logRows []*store.Entry
	for _, row := range rows {
		keyRows = append(keyRows, &store.Entry{Key: keyItem(j, row.Key(), row.Revision).Key})
		logRows = append(logRows, row.stored)
	}
	// A key row is found by its log row, so it goes first.
	if err := d.Sweep(ctx, shardOf(j, keyspace.JournalKeys), keyRows); err != nil {
		return false, err
	}
	err = d.Sweep(ctx, shardOf(j, keyspace.JournalLog), logRows)
	return err == nil, err
}

// dueRows returns those of the oldest log rows that are past the journal's keep, or from before it was ready.
func dueRows(ctx context.Context, v *routed.View, j *catalog.Journal, limit int) (due []*Row, err error) {
	rows, _, err := scanRows(ctx, v, withoutValues, logItem(j, 0, 0), catalog.Item{}, false, limit)
	for _, row := range rows {
		isOld := j.Keep != op.Never && row.At < v.Now-time.Duration(j.Keep).Milliseconds()
		if isOld || row.Revision <= j.Begin {
			due = append(due, row)
		}
	}
	return due, err
}

func shardOf(j *catalog.Journal, part string) store.Shard {
	return store.Shard{Space: keyspace.Journal(j.ID, part)}
}

// raiseFloor commits a head whose floor is at least a row's revision.
func raiseFloor(ctx context.Context, d *routed.Draft, j *catalog.Journal, to *Row) error {
	if err := d.TakeTurn(ctx, []catalog.Item{headItem(j)}); err != nil {
		return err
	}
	defer d.Unlock()
	head, err := fetchHead(ctx, d, j)
	if err != nil || head.Floor >= to.Revision {
		return err
	}
	head.Floor = to.Revision
	head.FloorAt = to.At
	writeHead(d, j, head)
	d.Frees = true
	return d.Commit(ctx)
}

// Sweep removes up to limit entries of a dropped journal, at most routed.MaxRead, and reports whether there were any.
func Sweep(ctx context.Context, v *routed.View, j *catalog.Journal, limit int) (swept bool, err error) {
	for _, part := range []string{keyspace.JournalKeys, keyspace.JournalLog, keyspace.JournalHead} {
		page, err := v.Scan(ctx, store.Range{Shard: shardOf(j, part), Limit: limit, NoValues: true})
		if err != nil {
			return false, err
		}
		if len(page.Entries) > 0 {
			err = v.Sweep(ctx, shardOf(j, part), page.Entries)
			return err == nil, err
		}
	}
	return false, nil
}

// Erase removes the values, types and metas from a key's first changes in a span, and returns what remains of it.
func (r *Reader) Erase(ctx context.Context, d *routed.Draft, key string, span Span) (Span, error) {
	const changesPerCommit = 8 // replacing a row costs by its old size
	changes, rest, err := r.Next(ctx, d.View, Scope{Key: key}, span, changesPerCommit, 0)
	if err != nil {
		return span, err
	}
	for _, c := range changes {
		c.After.erase(d)
		c.Before.erase(d)
	}
	d.Frees = true
	if err := d.Commit(ctx); err != nil {
		return span, err
	}
	return rest, nil
}

// erase has a draft replace the row with one that keeps only its header, unless that has been done.
func (r *Row) erase(d *routed.Draft) {
	if r.Erased {
		return
	}
	h := r.header
	h.Erased = true
	h.Version = r.stored.Version
	h.Size = r.stored.Size
	h.Meta = ""

	e := d.NewEntry("")
	e.Modified = r.stored.Modified
	e.Note = r.Key()
	e.Meta = encode(h)
	d.Assume(r.item, r.stored).Write(e)
}

// Objects calls keep with the name of each object that a key's changes refer to.
func (r *Reader) Objects(ctx context.Context, v *routed.View, key string, keep func(name string)) error {
	span := Span{After: r.Head.Floor, UpTo: r.Head.Revision}
	for !span.IsEmpty() {
		changes, rest, err := r.Next(ctx, v, Scope{Key: key}, span, routed.MaxRead, 0)
		if err != nil {
			return err
		}
		for _, c := range changes {
			keep(c.After.stored.Object.Name)
			keep(c.Before.stored.Object.Name)
		}
		span = rest
	}
	return nil
}
