// Package index keeps the indexes, and reads them.
//
// An index is entries in a key space of its own. An entry's key is the record's
// field or fields, spelled so that they sort, and its Note is the record's key. It has the
// record's version and expiry, so it changes and expires when the record does.
// In a unique index an entry is a claim on its value. In an index by pattern an entry's key
// begins with a hash of the record's group, so each group has a range of entries to itself.
//
// Follower adds the entries' writes to a record's own commit, Backfill enters
// the records that came before an index, and a Selection answers a query.
//
// A write may remove or extend only its own claim. It may take over an expired one, on condition that the
// claim is unchanged. A query checks each hit against its record, unless the index is clustered.
package index

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/document"
	"github.com/ringkv/ringkv/core/internal/sortkey"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// entryKeys is where one index holds a record, or why it cannot.
type entryKeys struct {
	keys []string
	err  error
}

// keysOf works out a record's keys in each of the indexes that cover it, reading its value once.
func keysOf(indexes []*catalog.Index, recordKey, value string) []entryKeys {
	var paths [][]string
	for _, x := range indexes {
		paths = append(paths, x.SplitPaths()...)
	}
	fields, err := document.Find(value, paths)
	all := make([]entryKeys, len(indexes))
	for i, x := range indexes {
		own := fields[:len(x.Paths())]
		fields = fields[len(own):]
		if errors.Is(err, document.ErrTooDeep) {
			all[i].err = op.Errorf(op.ErrTooLarge, "%v, so index %q cannot read it", err, x.Name)
		} else {
			all[i].keys, all[i].err = keysIn(x, recordKey, own)
		}
	}
	return all
}

// groupKey returns what the keys of all of a group's entries begin with. It is the same length for
// any group, and keeps the group's case. Users may choose their groups' names, so no byte of the hash is dropped.
func groupKey(group string) string {
	if group == "" { // the index has no pattern
		return ""
	}
	hash := sha256.Sum256([]byte(group))
	return string(hash[:])
}

// keysIn returns a record's keys in an index, given the JSON of the index's fields.
func keysIn(x *catalog.Index, recordKey string, fields []string) (keys []string, err error) {
	group, _ := x.GroupOf(recordKey)
	prefix := groupKey(group)
	suffix := "" // keeps apart the records that have one value
	if !x.Unique {
		hash := sha256.Sum256([]byte(recordKey))
		suffix = string(hash[:16])
	}
	include := func(tuple ...string) error {
		values, err := tupleKey(x, tuple)
		key := prefix + values + suffix
		if values != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
		if len(keys) > op.MaxElements {
			return op.Errorf(op.ErrTooLarge, "the array that index %q covers has more than the limit of %d distinct elements", x.Name, op.MaxElements)
		}
		return err
	}
	if !x.Each {
		err = include(fields...)
		return keys, err
	}
	for element := range document.Elements(fields[0]) {
		if err := include(element); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// tupleKey returns "" if one of the values is none that an index holds. No sort
// key begins another, so joined they sort by the first, then the second.
func tupleKey(x *catalog.Index, tuple []string) (key string, err error) {
	size := 0
	for _, spelled := range tuple {
		field, ok := sortkey.Of(spelled)
		if !ok {
			return "", nil
		}
		size += len(field.Text)
		if size <= op.MaxField {
			key += field.Key(x.IgnoreCase)
		}
	}
	switch {
	case size <= op.MaxField:
		return key, nil
	case len(tuple) > 1:
		return "", op.Errorf(op.ErrTooLarge, "the fields that index %q covers are %d bytes together, and the limit is %d", x.Name, size, op.MaxField)
	}
	return "", op.Errorf(op.ErrTooLarge, "the field that index %q covers is %d bytes, and the limit is %d", x.Name, size, op.MaxField)
}

// entryOf returns what an index holds for a record.
func entryOf(x *catalog.Index, recordKey string, e *store.Entry) *store.Entry {
	entry := store.Entry{Version: e.Version, Modified: e.Modified, Expires: e.Expires}
	if x.Clustered {
		entry = *e
	}
	entry.Note = recordKey
	return &entry
}

func itemIn(x *catalog.Index, key string) catalog.Item {
	return catalog.Item{Space: x.Space(), Key: key}
}
