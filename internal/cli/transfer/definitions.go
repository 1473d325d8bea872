package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

const readyPoll = 250 * time.Millisecond

// Definitions returns the operations that create the indexes and journals that can hold keys under
// a prefix. It leaves out, and names, the indexes that failed: a restore would refuse the records
// that they failed on. What it could list is valid beside an error.
func Definitions(ctx context.Context, c *client.Client, prefix string) (definitions []op.Op, failed []string, err error) {
	indexes, err := outwait(ctx, func() ([]op.Index, error) { return c.Indexes(ctx) })
	if err != nil {
		return nil, nil, err
	}
	for _, x := range indexes {
		if !coversAnyUnder(&x.IndexCreate, prefix) {
			continue
		}
		if x.State == op.IndexFailed {
			failed = append(failed, x.Name)
		} else {
			definitions = append(definitions, &x.IndexCreate)
		}
	}
	journals, err := outwait(ctx, func() ([]op.Journal, error) { return c.Journals(ctx) })
	for _, j := range journals {
		if overlap(j.Prefix, prefix) {
			definitions = append(definitions, &j.JournalCreate)
		}
	}
	return definitions, failed, err
}

// A definer creates an export's indexes and journals, which all rise at once.
type definer struct {
	client *client.Client
	// These are the names of those that may not be ready.
	indexes, journals []string
}

func (d *definer) create(ctx context.Context, definition op.Op) (err error) {
	switch o := definition.(type) {
	case *op.IndexCreate:
		d.indexes = append(d.indexes, o.Name)
		_, err = outwait(ctx, func() (*op.Index, error) { return d.client.CreateIndex(ctx, *o) })
	case *op.JournalCreate:
		d.journals = append(d.journals, o.Name)
		_, err = outwait(ctx, func() (*op.Journal, error) { return d.client.CreateJournal(ctx, *o) })
	}
	return err
}

// await returns when all that was created is ready, since only then does an index refuse a
// duplicate, and a journal record a write. It asks for the maintenance that this takes.
func (d *definer) await(ctx context.Context) error {
	for len(d.indexes)+len(d.journals) > 0 {
		_, err := outwait(ctx, func() (*op.Progress, error) { return d.client.Maintain(ctx) })
		// A chore that has nothing to do with these may fail, and must not hide that they are ready.
		switch ready, stateErr := d.ready(ctx); {
		case ready || stateErr != nil:
			return stateErr
		case err != nil:
			return err
		}
		if err := sleep.For(ctx, readyPoll); err != nil {
			return err
		}
	}
	return nil
}

func (d *definer) ready(ctx context.Context) (bool, error) {
	indexes, indexErr := outwait(ctx, func() ([]op.Index, error) { return d.client.Indexes(ctx) })
	journals, journalErr := outwait(ctx, func() ([]op.Journal, error) { return d.client.Journals(ctx) })
	if err := cmp.Or(indexErr, journalErr); err != nil {
		return false, err
	}
	rising := false
	for _, name := range d.indexes {
		i := slices.IndexFunc(indexes, func(x op.Index) bool { return x.Name == name })
		if i < 0 {
			return false, fmt.Errorf("the index %s was dropped meanwhile", name)
		} else if indexes[i].State == op.IndexFailed {
			return false, fmt.Errorf("the index %s could not be built on what the store holds: %s", name, indexes[i].Error)
		}
		rising = rising || indexes[i].State != op.IndexReady
	}
	if rising || slices.ContainsFunc(journals, func(j op.Journal) bool { return j.State != op.JournalReady && slices.Contains(d.journals, j.Name) }) {
		return false, nil
	}
	d.indexes, d.journals = nil, nil
	return true, nil
}
