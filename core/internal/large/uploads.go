// Package large keeps track of the values that are too large to hold in memory.
//
// Such a value is an object, and its entry only refers to it. The object comes first. So that the
// collector leaves it alone meanwhile, an upload begins by taking one of its identity's slots: an
// entry that names the object. The put then frees the slot in the record's own commit (uploads.go).
//
// From then on the reference only passes along: from the record to a journal, or to a new home.
// The one exception is a revert, which takes it back from a journal that may be trimmed at that
// moment. The collector and a revert therefore agree through a mark on the object (marks.go).
package large

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

const (
	// URLLife is how long an upload's URL takes its bytes, and commitLife how long its id works.
	URLLife    = 15 * time.Minute
	commitLife = 12 * time.Hour
	// abandonedAfter is the age at which an upload gives way, if its identity has no free slot.
	abandonedAfter = time.Hour
)

// An Upload is a large value on its way. Its JSON is a slot's value, and part of the stored format.
type Upload struct {
	// ID is OWNER-SLOT-RANDOM, and is also the last part of the object's name. So either leads to the slot.
	ID       string `json:"id"`
	Identity string `json:"identity"`
	Key      []byte `json:"key"`
	// Size is store.UnknownSize for a stream that has no length.
	Size int64 `json:"size"`
}

// ownerOf spells an identity in an upload's id.
func ownerOf(identity string) string {
	hash := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(hash[:12])
}

// OwnerOfObject returns a name that all objects of one identity share.
func OwnerOfObject(object store.Object) string {
	owner, _, _ := strings.Cut(store.IDOf(object.Name), "-")
	return owner
}

func slotItem(owner string, slot int) catalog.Item {
	return catalog.Item{Space: keyspace.Uploads, Key: "slot/" + owner + "/" + strconv.Itoa(slot)}
}

// SlotOf returns the item that holds an upload, if there is such an upload. id may be any text.
func SlotOf(id string) catalog.Item {
	owner, rest, _ := strings.Cut(id, "-")
	number, _, _ := strings.Cut(rest, "-")
	slot, _ := strconv.Atoi(number)
	return slotItem(owner, slot)
}

// uploadIn returns the upload that a slot's entry holds. That may be nil, or another's than was asked for.
func uploadIn(ctx context.Context, v *routed.View, slot catalog.Item, e *store.Entry) (u Upload, err error) {
	if e == nil {
		return u, nil
	}
	if e, err = v.WithValue(ctx, slot, e); err != nil {
		return u, err
	}
	if err := json.Unmarshal([]byte(e.Value), &u); err != nil {
		return u, &op.Error{Code: op.ErrInternal, Message: "a stored upload is damaged", Cause: err}
	}
	return u, nil
}

// ObjectName returns where the upload's bytes go.
func (u Upload) ObjectName(objects store.Streamer) string {
	return objects.ObjectName(keyspace.Records, string(u.Key), u.ID)
}

// Begin takes a slot for a value that an identity may give a key.
func Begin(ctx context.Context, s *routed.Store, identity, key string, size int64) (u Upload, err error) {
	l, err := s.Layout(ctx)
	if err != nil {
		return u, err
	}
	if err := refuseUnderIndex(l, key); err != nil {
		return u, err
	}
	if err := s.UseFormat(ctx, catalog.Format3); err != nil {
		return u, err
	}
	owner := ownerOf(identity)
	err = s.Write(ctx, func(d *routed.Draft) error {
		slot, err := takeSlot(ctx, d, owner)
		if err != nil {
			return err
		}
		u = Upload{ID: fmt.Sprintf("%s-%d-%s", owner, slot, rand.Text()), Identity: identity, Key: []byte(key), Size: size}
		text, _ := json.Marshal(u) // it always marshals
		e := d.NewEntry(string(text))
		e.Expires = routed.Expiry(d.Now, op.TTL(commitLife))
		d.Cell(slotItem(owner, slot)).Write(e)
		return d.Commit(ctx)
	})
	return u, routed.NotTheCallers(err) // a slot that was taken in vain changes no key
}

func refuseUnderIndex(l *catalog.Layout, key string) error {
	for _, x := range l.IndexesOf(key) {
		if !x.IsBeingRemoved() {
			return op.Errorf(op.ErrTooLarge, "an index covers this key, and cannot take a value above 4 MiB")
		}
	}
	return nil
}

// takeSlot returns a slot that is free or abandoned, and makes the draft depend on its staying so.
// It first tries one at random, which is nearly always free.
func takeSlot(ctx context.Context, d *routed.Draft, owner string) (int, error) {
	order := mathrand.Perm(op.MaxUploads)
	for _, slots := range [][]int{order[:1], order} {
		items := make([]catalog.Item, len(slots))
		for i, slot := range slots {
			items[i] = slotItem(owner, slot)
		}
		entries, err := d.Read(ctx, store.Read{NoValues: true}, items...)
		if err != nil {
			return 0, err
		}
		best := freeOrOldest(entries)
		e := entries[best]
		if e == nil || len(slots) > 1 && d.Now-e.Modified >= abandonedAfter.Milliseconds() {
			d.Assume(items[best], e)
			return slots[best], nil
		}
	}
	refusal := op.Errorf(op.ErrRateLimited, "this caller has %d unfinished uploads; commit one, or wait until one is an hour old", op.MaxUploads)
	refusal.RetryAfter = 60
	return 0, refusal
}

func freeOrOldest(entries []*store.Entry) (best int) {
	for i, e := range entries {
		if e == nil {
			return i
		}
		if e.Modified < entries[best].Modified {
			best = i
		}
	}
	return best
}

// Finish returns a new entry for an upload's bytes, and frees its slot in the draft, which must have read that.
func Finish(ctx context.Context, d *routed.Draft, identity, key, id string) (*store.Entry, error) {
	slot := d.Cell(SlotOf(id))
	u, err := uploadIn(ctx, d.View, slot.Item, slot.Current(d.Now))
	if err != nil {
		return nil, err
	}
	objects, ok := d.Store.Streamer()
	if !ok || u.ID != id || u.Identity != identity || string(u.Key) != key {
		return nil, op.Errorf(op.ErrInvalid, `"upload" is not one of this caller's for this key, or it has been committed or has expired`)
	}
	if err := refuseUnderIndex(d.Layout, key); err != nil {
		return nil, err
	}
	info, err := objects.Storage().Stat(ctx, u.ObjectName(objects))
	switch {
	case errors.Is(err, store.ErrGone):
		return nil, op.Errorf(op.ErrInvalid, "the upload's bytes have not come; PUT them to its URL first")
	case err != nil:
		return nil, err
	case u.Size != store.UnknownSize && info.Size != u.Size:
		return nil, op.Errorf(op.ErrInvalid, "the upload has %d bytes, and was announced with %d", info.Size, u.Size)
	}
	slot.Write(nil)
	return Refer(d, info.Object, int(info.Size)), nil
}

// Refer returns a new entry whose value is an object.
func Refer(d *routed.Draft, object store.Object, size int) *store.Entry {
	e := d.NewEntry("")
	e.Object = object
	e.Size = size
	return e
}

// Abandon ends an upload and removes its bytes, unless it has been committed.
func Abandon(ctx context.Context, s *routed.Store, u Upload) error {
	pending := false
	err := s.Write(ctx, func(d *routed.Draft) (err error) {
		slot := SlotOf(u.ID)
		if err := d.Fetch(ctx, store.Read{}, slot); err != nil {
			return err
		}
		held, err := uploadIn(ctx, d.View, slot, d.Cell(slot).Before)
		pending = held.ID == u.ID
		if err != nil || !pending {
			return err
		}
		d.Cell(slot).Write(nil)
		d.Frees = true
		return d.Commit(ctx)
	})
	objects, ok := s.Streamer()
	if err != nil || !pending || !ok {
		return err
	}
	return objects.RemoveObject(ctx, u.ObjectName(objects)) // no commit can take it now
}

// IsPending reports whether an object is that of an upload which may yet be committed.
func IsPending(ctx context.Context, v *routed.View, objectName string) (bool, error) {
	id := store.IDOf(objectName)
	slot := SlotOf(id)
	entries, err := v.Read(ctx, store.Read{}, slot)
	if err != nil {
		return false, err
	}
	u, err := uploadIn(ctx, v, slot, entries[0])
	return u.ID == id, err
}
