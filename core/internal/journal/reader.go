package journal

import (
	"context"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Reader reads a journal up to the head that it was opened at. Its methods return
// routed.ErrRetry where rows are missing: they have just been trimmed, or only part
// of their commit shows yet.
type Reader struct {
	*catalog.Journal
	Head Head
	// Values has its reads bring small values along, which spares LoadValues most of its work.
	Values bool
	recent *recentLog
}

// Open reads the journal's head.
func Open(ctx context.Context, v *routed.View, j *catalog.Journal) (*Reader, error) {
	found, err := v.Read(ctx, store.Read{}, headItem(j))
	if err != nil {
		return nil, err
	}
	return newReader(j, found[0])
}

func newReader(j *catalog.Journal, storedHead *store.Entry) (*Reader, error) {
	head, err := decodeHead(storedHead)
	return &Reader{Journal: j, Head: head}, err
}

// how returns the way to read rows, as far as their values go.
func (r *Reader) how() store.Read {
	if r.Values {
		return store.Read{MaxBytes: routed.ReadBytes}
	}
	return withoutValues
}

// AwaitApplied returns once the records show every change up to the head. On a shared engine a
// plain read can see a commit's head before its records, but a snapshot waits for the items that
// it names. Call it before going from the head to the records.
func (r *Reader) AwaitApplied(ctx context.Context, v *routed.View) error {
	kept := Span{After: r.Oldest(), UpTo: r.Head.Revision, Reverse: true}
	if kept.IsEmpty() || !isRecent(v, r.Head.At) {
		return nil
	}
	// A commit can have several revisions. So read on past a gap, which fails until that has been filled.
	var rows []*Row
	for !kept.IsEmpty() && len(rows) < MaxChanges {
		revisions, err := r.logRows(ctx, v, withoutValues, kept, MaxChanges)
		if err != nil {
			return err
		}
		rows = append(rows, slices.Concat(revisions...)...)
		kept = kept.Past(rows[len(rows)-1].Revision)
	}
	items := []catalog.Item{headItem(r.Journal)}
	for _, row := range rows {
		if record := catalog.Record(row.Key()); !slices.Contains(items, record) {
			items = append(items, record)
		}
	}
	_, err := v.Read(ctx, store.Read{Snapshot: true, NoValues: true}, items...)
	return err
}

// Oldest returns the oldest point: every change after it is kept.
func (r *Reader) Oldest() int64 { return max(r.Head.Floor, r.Begin) }

// isTrimmed reports whether trimming has removed a change that readers could once see.
func (r *Reader) isTrimmed() bool { return r.Head.Floor > r.Begin }

// Check refuses a point that is yet to come, or after which not all changes are kept.
func (r *Reader) Check(revision int64) error {
	switch {
	case revision > r.Head.Revision:
		return op.Errorf(op.ErrInvalid, "revision %d does not exist yet; the newest is %d", revision, r.Head.Revision)
	case revision < r.Oldest():
		return r.gone()
	}
	return nil
}

func (r *Reader) gone() error {
	if r.isTrimmed() {
		return op.Errorf(op.ErrGone, "the journal no longer keeps the changes after that point; it goes back to revision %d", r.Oldest())
	}
	began := routed.Time(r.SteppedAt).Format(time.RFC3339Nano)
	return op.Errorf(op.ErrGone, "that point lies before the journal began, at revision %d and %s", r.Begin, began)
}

// Confirm checks a point again, by a new read of the head. Nothing
// shows in a scan of key rows that some have been trimmed meanwhile.
func (r *Reader) Confirm(ctx context.Context, v *routed.View, revision int64) error {
	latest, err := Open(ctx, v, r.Journal)
	if err != nil {
		return err
	}
	return latest.Check(revision)
}
