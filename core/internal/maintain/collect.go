package maintain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

// objectGrace is how old an object must be before it can be removed, so that
// the commit that will refer to it has long been made. The object of a large value
// has its upload to show that, and needs none.
const objectGrace = 24 * time.Hour

// passInterval is the time between two passes. A bucket has no end and charges for
// each look, but a disk is soon full of large values.
func (m *Maintainer) passInterval() time.Duration {
	if m.Store.Traits.Shared {
		return objectGrace
	}
	return 5 * time.Minute
}

const collectionName = "collection"

// A collection is the checkpoint of the pass over all objects. Its JSON is part of the stored format.
type collection struct {
	After    string `json:"after,omitempty"`
	Finished int64  `json:"finished,omitempty"`
}

// collect is the chore that removes the next few objects to which no entry refers.
func (m *Maintainer) collect(ctx context.Context) (status, error) {
	objects, ok := m.Store.Objects()
	if !ok || m.Passive {
		return status{}, nil
	}
	if _, err := m.Store.Layout(ctx); err != nil { // the catalog must be a store's first entry
		return status{}, err
	}
	var pass collection
	saved, err := m.Store.ReadSystem(ctx, collectionName, &pass)
	if err != nil || m.Store.Now()-pass.Finished < m.passInterval().Milliseconds() {
		return status{}, err
	}
	before := pass
	s, workErr := m.collectPage(ctx, objects, &pass)
	neverHadObjects := saved == nil && pass.After == "" && !m.Store.Traits.Shared
	if pass == before || neverHadObjects {
		return s, workErr
	}
	err = m.Store.SwapSystem(ctx, collectionName, saved, pass)
	if errors.Is(err, routed.ErrRetry) {
		return status{pending: "another process is removing unreferenced objects", waiting: true}, nil
	}
	s.advanced = err == nil
	return s, cmp.Or(err, workErr)
}

// collectPage moves the pass past what is done even if it then fails. An object
// that cannot be removed is reported, and left for the next pass.
func (m *Maintainer) collectPage(ctx context.Context, objects store.Offloader, pass *collection) (s status, err error) {
	ctx, stop := deadline.Sooner(ctx)
	defer stop()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = errOutOfTime
		}
	}()
	page, err := objects.Objects(ctx, pass.After)
	if err != nil {
		return s, err
	}
	if len(page) == 0 {
		*pass = collection{Finished: m.Store.Now()}
		return s, nil
	}
	s.pending = "removing unreferenced objects"
	var used usedObjects
	for i, object := range page {
		unused, err := m.isUnused(ctx, object, &used)
		if err != nil {
			return s, err
		}
		if unused {
			err = objects.RemoveObject(ctx, object.Name)
		}
		// An object that had less than the whole time gets another try.
		cutShort := err != nil && ctx.Err() != nil && i > 0
		if cutShort || errors.Is(err, store.ErrThrottled) {
			return s, err
		}
		if err != nil {
			s.failure = fmt.Errorf("an object could not be removed: %w", err)
		}
		pass.After = object.Name
	}
	return s, nil
}

// usedObjects is the names of the objects that one item, or its journals, referred to.
// An old object that was not among them never will be.
type usedObjects struct {
	of    catalog.Item
	names map[string]bool
}

// isUnused reports whether an object may be removed. used spares reads while the objects are those of one item.
func (m *Maintainer) isUnused(ctx context.Context, object store.StoredObject, used *usedObjects) (bool, error) {
	ours := slices.Contains(catalog.StandardSpaces(), object.Space)
	if ours && object.Size > store.MaxLoaded {
		return large.MayRemove(ctx, m.Store, store.Object{Name: object.Name}, func() (bool, error) { return m.isLargeUsed(ctx, object) })
	}
	young := m.Store.Now()-object.Written <= objectGrace.Milliseconds()
	if !ours || young {
		return false, nil
	}
	it := catalog.Item{Space: object.Space, Key: object.Key}
	if used.of != it {
		names := map[string]bool{}
		err := m.Store.View(ctx, func(v *routed.View) error {
			v.InBackground()
			return findObjects(ctx, v, it, func(name string) { names[name] = true })
		})
		if err != nil {
			return false, err
		}
		*used = usedObjects{it, names}
	}
	return !used.names[object.Name], nil
}

// isLargeUsed asks the upload before the record, since the commit that ends the one gives the object to the other.
func (m *Maintainer) isLargeUsed(ctx context.Context, object store.StoredObject) (used bool, err error) {
	err = m.Store.View(ctx, func(v *routed.View) (err error) {
		v.InBackground()
		if used, err = large.IsPending(ctx, v, object.Name); used || err != nil {
			return err
		}
		return findObjects(ctx, v, catalog.Item{Space: object.Space, Key: object.Key}, func(name string) {
			used = used || name == object.Name
		})
	})
	return used, err
}

// findObjects tells of each object that an item or its journals refer to. It asks the
// key's home rather than a scan, which could miss a moving key.
//
// The commit that takes an object from a record gives it to the journal. So the record is read
// first, and in one snapshot with the journals' heads, which cannot show half of that commit.
func findObjects(ctx context.Context, v *routed.View, it catalog.Item, found func(name string)) error {
	heads := journal.Follower{}.SharedItems(v.Layout, []string{it.Key})
	items := append([]catalog.Item{it}, heads...)
	entries, err := v.ReadStored(ctx, store.Read{NoValues: true, Snapshot: true}, items...)
	if err != nil {
		return err
	}
	if record := entries[0]; record != nil {
		found(record.Object.Name)
	}
	for _, j := range v.JournalsOf(it.Key) {
		r, err := journal.Open(ctx, v, j)
		if err != nil {
			return err
		}
		if err := r.Objects(ctx, v, it.Key, found); err != nil {
			return err
		}
	}
	return nil
}
