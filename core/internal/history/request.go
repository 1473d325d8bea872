package history

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// A request is the keys that an operation reads from a journal, and where its cursor left off.
type request struct {
	store *routed.Store
	scope journal.Scope
	// allowStarting lets it use a journal that is not ready.
	allowStarting bool

	// journalID is the journal that covers the scope. locate sets it.
	journalID int
	// cursor is nil if the request had none.
	cursor *cursor
}

// locate decodes the request's cursor, if it has one, and finds the journal that covers its scope.
func (q *request) locate(ctx context.Context, kind cursorKind, cursorText string) (err error) {
	if cursorText != "" {
		q.cursor, err = kind.decode(cursorText)
		if err != nil {
			return err
		}
		q.journalID = q.cursor.journalID
	}
	_, err = q.store.LayoutWhere(ctx, func(l *catalog.Layout) error {
		j, err := q.journalIn(l)
		if err == nil {
			q.journalID = j.ID
		}
		return err
	})
	if errors.Is(err, errOtherJournal) {
		return q.explainOtherJournal(ctx)
	}
	return err
}

// errOtherJournal means that the journal with a cursor's id does not cover the scope.
var errOtherJournal = errors.New("the cursor names another journal")

// explainOtherJournal tells a cursor that was sent with the wrong keys from one
// whose journal has another id now, because the store has been rebuilt.
func (q *request) explainOtherJournal(ctx context.Context) error {
	return q.store.View(ctx, func(v *routed.View) error {
		named := v.FindJournal(withID(q.journalID))
		if named != nil && q.cursor.tag != 0 {
			r, err := journal.Open(ctx, v, named)
			if err == nil {
				err = q.cursor.verify(ctx, v, r)
			}
			if errors.Is(err, op.ErrGone) {
				return otherHistory() // and no word of a journal that the sender may not read
			}
			if err != nil {
				return err
			}
		}
		if v.FindJournal(q.isCoveredBy) == nil {
			return notCovered()
		}
		return reply.BadCursor()
	})
}

// journalIn returns the request's journal as a layout has it.
func (q *request) journalIn(l *catalog.Layout) (*catalog.Journal, error) {
	isNamed := q.journalID != 0 || q.cursor != nil
	j := l.FindJournal(q.isCoveredBy)
	switch {
	case isNamed && l.FindJournal(withID(q.journalID)) == nil:
		return nil, op.Errorf(op.ErrGone, "the journal has been dropped, or the store restored to a time before it")
	case isNamed && (j == nil || j.ID != q.journalID):
		return nil, errOtherJournal
	case j == nil:
		return nil, notCovered()
	case !j.IsReady() && !q.allowStarting:
		return nil, op.Errorf(op.ErrJournalNotReady, "the journal is starting, and is ready once every container writes it; that takes a minute or two")
	}
	return j, nil
}

func (q *request) isCoveredBy(j *catalog.Journal) bool { return j.Covers(q.scope.Key) }

func withID(id int) func(*catalog.Journal) bool {
	return func(j *catalog.Journal) bool { return j.ID == id }
}

func notCovered() error {
	return op.Errorf(op.ErrNotFound,
		`no one journal covers that; an admin can create one with journal.create, as in {"name":"flags","prefix":"flags:"}`)
}

// open reads the journal's head.
func (q *request) open(ctx context.Context, v *routed.View) (*journal.Reader, error) {
	j, err := q.journalIn(v.Layout)
	if err != nil {
		return nil, err
	}
	return journal.Open(ctx, v, j)
}

// read is routed.Store.View with a reader of the journal. First it verifies the cursor, if there is one.
func (q *request) read(ctx context.Context, try func(*routed.View, *journal.Reader) error) error {
	return q.store.View(ctx, func(v *routed.View) error {
		r, err := q.open(ctx, v)
		if err != nil {
			return err
		}
		if q.cursor != nil {
			if err := q.cursor.verify(ctx, v, r); err != nil {
				return err
			}
		}
		return try(v, r)
	})
}
