package journal

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// Follower is the write.Follower that records changes in the journals.
type Follower struct {
	// Watchers hears of each commit to a journal.
	Watchers *Watchers
}

// Covers reports whether the key lies under a journal.
func (Follower) Covers(l *catalog.Layout, key string) bool { return len(l.JournalsOf(key)) > 0 }

// Weight counts the rows and heads that writes of the keys add.
func (Follower) Weight(l *catalog.Layout, keys []string) int { return l.JournalWeight(keys) }

// SharedItems returns the heads of the keys' journals.
func (Follower) SharedItems(l *catalog.Layout, keys []string) (heads []catalog.Item) {
	for _, j := range l.JournalsOfAll(keys...) {
		heads = append(heads, headItem(j))
	}
	return heads
}

// Follow adds to a draft one revision in each journal under which its written
// records change. Each record's old entry must have been read.
func (f Follower) Follow(ctx context.Context, d *routed.Draft, records []*routed.Cell, author string) error {
	var changed []*routed.Cell
	var keys []string
	for _, c := range records {
		if c.Before != nil || c.After != nil { // a delete of an absent key is no change
			changed = append(changed, c)
			keys = append(keys, c.Key)
		}
	}
	for _, j := range d.JournalsOfAll(keys...) {
		var covered []*routed.Cell
		for _, c := range changed {
			if j.Covers(c.Key) {
				covered = append(covered, c)
			}
		}
		if err := f.endWithRevision(ctx, d, j, covered, author); err != nil {
			return err
		}
	}
	return nil
}

// endWithRevision has the draft end by advancing a journal's head, and writing two rows for each record.
func (f Follower) endWithRevision(ctx context.Context, d *routed.Draft, j *catalog.Journal, records []*routed.Cell, author string) (err error) {
	befores := make([]*store.Entry, len(records))
	for position, c := range records {
		if befores[position], err = d.Writable(ctx, c.Item, c.Before); err != nil {
			return err
		}
	}
	addRevision := func(ctx context.Context, sent *routed.Draft) error {
		head, err := f.advanceHead(ctx, sent, j)
		if err != nil {
			return err
		}
		for position, c := range records {
			keyHeader := header{Revision: head.Revision, Position: position}
			logHeader := header{Revision: head.Revision, Position: position, Rows: len(records), Kind: kindOf(c), By: author, At: head.At}
			sent.Cell(logItem(j, head.Revision, position)).Write(encodeRow(c.Key, c.After, logHeader))
			sent.Cell(keyItem(j, c.Key, head.Revision)).Write(encodeRow(c.Key, befores[position], keyHeader))
		}
		return nil
	}
	d.EndWith(routed.Ending{Shared: headItem(j), Items: 2 * len(records), Add: addRevision})
	return nil
}

func (f Follower) advanceHead(ctx context.Context, d *routed.Draft, j *catalog.Journal) (Head, error) {
	head, err := fetchHead(ctx, d, j)
	if err != nil {
		return head, err
	}
	head.Revision++
	head.At = max(head.At, d.Store.Now())
	writeHead(d, j, head)
	d.OnCommit(func() { f.Watchers.Announce(j.ID, head.Revision) })
	return head, nil
}

// fetchHead returns the head as of the draft's writes so far, and makes the commit conditional on the stored one.
func fetchHead(ctx context.Context, d *routed.Draft, j *catalog.Journal) (Head, error) {
	cell := d.Cell(headItem(j))
	if !cell.WasRead {
		if err := d.Fetch(ctx, store.Read{}, cell.Item); err != nil {
			return Head{}, err
		}
	}
	return decodeHead(cell.Current(d.Now))
}

func writeHead(d *routed.Draft, j *catalog.Journal, head Head) {
	e := d.NewEntry("")
	e.Meta = encode(head)
	d.Cell(headItem(j)).Write(e)
}

func kindOf(c *routed.Cell) string {
	switch {
	case c.After == nil:
		return op.ChangeDelete
	case c.Before != nil && c.Before.Version == c.After.Version:
		return op.ChangeTouch
	}
	return op.ChangePut
}
