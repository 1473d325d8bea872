package large

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// The values of a mark, which are part of the stored format.
//
// The collector marks an object as suspect, then looks for references, and then condemns it on condition
// that the mark is unchanged. A revert that shares the object deletes that mark in its own commit. So
// either the collector's last look sees the revert, or the revert sees that the object is condemned.
const (
	suspect   = "suspect"
	condemned = "condemned"
)

const (
	// reprieve is how long a condemned object stays, for the signed URLs that were given out before.
	reprieve = routed.DownloadLife + time.Minute
	// markLife outlasts every request that can have read a reference to the object.
	markLife = op.TTL(7 * 24 * time.Hour)
)

// MarkOf returns the item that holds an object's mark, if it has one.
func MarkOf(object store.Object) catalog.Item {
	return catalog.Item{Space: keyspace.Uploads, Key: "mark/" + store.IDOf(object.Name)}
}

// Share lets a draft refer to an object that it found in a journal. The draft must have read the object's mark.
func Share(ctx context.Context, d *routed.Draft, object store.Object) error {
	mark := d.Cell(MarkOf(object))
	state, err := stateOf(ctx, d.View, mark.Item, mark.Before)
	switch {
	case err != nil:
		return err
	case state == condemned:
		return op.Errorf(op.ErrGone, "the value that the key had then has been erased or trimmed")
	case state == suspect:
		mark.Write(nil)
	}
	return nil
}

func stateOf(ctx context.Context, v *routed.View, mark catalog.Item, e *store.Entry) (string, error) {
	if e == nil {
		return "", nil
	}
	e, err := v.WithValue(ctx, mark, e)
	if err != nil {
		return "", err
	}
	return e.Value, nil
}

// MayRemove takes an object one step toward its removal, and reports whether the time for that has come.
// isUsed tells whether an upload, a record or a journal has the object now.
func MayRemove(ctx context.Context, s *routed.Store, object store.Object, isUsed func() (bool, error)) (bool, error) {
	if used, err := isUsed(); used || err != nil {
		return false, err
	}
	item := MarkOf(object)
	var mark *store.Entry
	var state string
	err := s.View(ctx, func(v *routed.View) (err error) {
		if mark, err = v.ReadWhole(ctx, item); err == nil {
			state, err = stateOf(ctx, v, item, mark)
		}
		return err
	})
	switch {
	case err != nil:
		return false, err
	case state == condemned:
		return s.Now()-mark.Modified >= reprieve.Milliseconds(), nil
	}
	if mark, err = swapMark(ctx, s, item, mark, suspect); mark == nil {
		return false, err
	}
	if used, err := isUsed(); used || err != nil {
		return false, err // the mark does no harm, and expires
	}
	_, err = swapMark(ctx, s, item, mark, condemned)
	return false, err
}

// swapMark replaces the mark old, which may be nil. It returns the new one, or nil if somebody else was first.
func swapMark(ctx context.Context, s *routed.Store, item catalog.Item, old *store.Entry, state string) (mark *store.Entry, err error) {
	err = s.Write(ctx, func(d *routed.Draft) error {
		d.InBackground()
		mark = d.NewEntry(state)
		mark.Expires = routed.Expiry(d.Now, markLife)
		cell := d.Cell(item)
		cell.If = store.StillIs(old)
		cell.Write(mark)
		d.Frees = true // this is how a full disk gets its space back
		return d.Commit(ctx)
	})
	if _, lost := errors.AsType[*routed.UnmetError](err); lost {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return mark, nil
}
