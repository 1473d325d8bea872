// Package journal records the changes of the keys under a prefix, and reads them back.
//
// A journal lies outside the ring, in three shards of its own:
//
//   - The head holds the newest revision. Every commit swaps it, which is what orders them.
//   - A log row, keyed by revision and position, holds a change's entry after.
//   - A key row, keyed by a hash of the key and the revision, holds its entry before.
//     So the entry at revision R is in the first key row above R, or else is the record.
//
// Rows never expire, and share a large value's object with their record. The Follower adds
// them to a write's own commit. A Reader reads them, and Watchers lets requests wait for more.
// Trim removes the oldest, and the head's floor is the last revision that it has taken.
// Package history builds the operations on these.
//
// The rows have no expiry because DynamoDB removes expired items in any order, which would leave gaps.
package journal

import (
	"crypto/sha256"
	"fmt"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/store"
)

// The keys and the JSON in this file are part of the stored format.

// A Head is a journal's state. A journal that was never written has none stored.
type Head struct {
	Revision int64 `json:"revision"`
	At       int64 `json:"at"`
	// Floor is the last revision that has been trimmed, and FloorAt its time.
	Floor   int64 `json:"floor,omitempty"`
	FloorAt int64 `json:"floor_at,omitempty"`
}

func headItem(j *catalog.Journal) catalog.Item {
	return catalog.Item{Space: keyspace.Journal(j.ID, keyspace.JournalHead), Key: "head"}
}

// The head is in its entry's Meta, which every read brings along.
func decodeHead(e *store.Entry) (h Head, err error) {
	if e != nil {
		err = decode(e.Meta, &h)
	}
	return h, err
}

// spell writes a revision so that keys sort by it.
func spell(revision int64) string { return fmt.Sprintf("%016x", revision) }

func logItem(j *catalog.Journal, revision int64, position int) catalog.Item {
	return catalog.Item{Space: keyspace.Journal(j.ID, keyspace.JournalLog), Key: fmt.Sprintf("%s%02x", spell(revision), position)}
}

func keyItem(j *catalog.Journal, key string, revision int64) catalog.Item {
	hash := sha256.Sum256([]byte(key))
	return catalog.Item{Space: keyspace.Journal(j.ID, keyspace.JournalKeys), Key: fmt.Sprintf("%x", hash[:16]) + spell(revision)}
}

// A header is what a row says beside its entry. It is in the row's Meta, and the user's key in its Note.
type header struct {
	Revision int64 `json:"rev"`
	Position int   `json:"pos,omitempty"`

	// Rows is how many changes the revision has. It, Kind, By and At are in the log row.
	Rows int    `json:"rows,omitempty"`
	Kind string `json:"kind,omitempty"`
	By   string `json:"by,omitempty"`
	At   int64  `json:"at,omitempty"`

	// None is set if the key had no entry. Expires and Meta are the entry's.
	None    bool   `json:"none,omitempty"`
	Expires int64  `json:"expires,omitempty"`
	Meta    string `json:"meta,omitempty"`
	// An erased row has a version of its own and no value, so the entry's Version and Size are here.
	Erased  bool   `json:"erased,omitempty"`
	Version string `json:"version,omitempty"`
	Size    int    `json:"size,omitempty"`
}

// encodeRow returns the stored form of a key's entry, which may be nil.
func encodeRow(key string, e *store.Entry, h header) *store.Entry {
	var row store.Entry
	if e == nil {
		row.Version = routed.NewVersion()
		h.None = true
	} else {
		row = *e
		h.Expires = e.Expires
		h.Meta = e.Meta
	}
	row.Note = key
	row.Expires = 0
	row.Meta = encode(h)
	return &row
}

// A Row is a log row or a key row, as it was read.
type Row struct {
	header
	item   catalog.Item
	stored *store.Entry
}

func decodeRow(space string, stored *store.Entry) (*Row, error) {
	row := &Row{item: catalog.Item{Space: space, Key: stored.Key}, stored: stored}
	return row, decode(stored.Meta, &row.header)
}

func (r *Row) isLogRow() bool { return r.Rows > 0 }

// Key returns the user's key.
func (r *Row) Key() string { return r.stored.Note }

// Entry returns the key's entry in the row, perhaps without its value, or nil for none.
func (r *Row) Entry() *store.Entry {
	if r.None {
		return nil
	}
	e := *r.stored
	e.Note = ""
	e.Expires = r.Expires
	e.Meta = r.Meta
	if r.Erased {
		e.Version = r.Version
		e.Size = r.Size
	}
	return &e
}

func encode(v any) string {
	text, _ := wire.Marshal(v) // a head and a header always marshal
	return string(text)
}

func decode(text string, v any) error {
	if err := wire.Unmarshal([]byte(text), v); err != nil {
		return &op.Error{Code: op.ErrInternal, Message: "a journal's entry is damaged", Cause: err}
	}
	return nil
}
