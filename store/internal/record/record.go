// Package record packs an entry, less its key, into one string.
//
// A record is the format number in one byte; the expiry and the time of the
// write as big-endian 64-bit numbers; version, type, meta and note, each after
// its length as a big-endian 16-bit number; and then the value. A record of
// a large value has a higher format number, and in place of the value its length as a
// big-endian 64-bit number and the name of its object.
package record

import (
	"encoding/binary"
	"fmt"

	"github.com/ringkv/ringkv/store"
)

const (
	format = 1
	// largeFormat makes an earlier release refuse the record, and not take the name for the value.
	largeFormat = 2
	// fixedSize covers the format number and the two times.
	fixedSize = 1 + 8 + 8
	// lengthSize is what stands before each of the four texts.
	lengthSize = 2
)

var errShort = fmt.Errorf("%w: its record is cut short", store.ErrDamaged)

// Size returns the length of e's record.
func Size(e *store.Entry) int {
	size := fixedSize + 4*lengthSize + len(e.Version) + len(e.Type) + len(e.Meta) + len(e.Note)
	if refersToObject(e) {
		return size + 8 + len(e.Object.Name)
	}
	return size + len(e.Value)
}

func refersToObject(e *store.Entry) bool { return e.IsLarge() && e.Object.Name != "" }

// Append appends e's record to b.
func Append(b []byte, e *store.Entry) []byte {
	if refersToObject(e) {
		b = append(b, largeFormat)
	} else {
		b = append(b, format)
	}
	b = binary.BigEndian.AppendUint64(b, uint64(e.Expires))
	b = binary.BigEndian.AppendUint64(b, uint64(e.Modified))
	for _, field := range [...]string{e.Version, e.Type, e.Meta, e.Note} {
		b = binary.BigEndian.AppendUint16(b, uint16(len(field)))
		b = append(b, field...)
	}
	if refersToObject(e) {
		b = binary.BigEndian.AppendUint64(b, uint64(e.Size))
		return append(b, e.Object.Name...)
	}
	return append(b, e.Value...)
}

// Decode unpacks a record. It leaves out a value that the budget does not cover.
// With a string the entry shares its bytes; with a slice it holds copies.
func Decode[T string | []byte](key string, r T, budget *Budget) (*store.Entry, error) {
	if len(r) > 0 && r[0] != format && r[0] != largeFormat {
		return nil, fmt.Errorf("a record has format %d: %w", r[0], store.ErrNewerFormat)
	}
	if len(r) < fixedSize {
		return nil, errShort
	}
	e := &store.Entry{
		Key:      key,
		Expires:  int64(binary.BigEndian.Uint64([]byte(r[1:9]))),
		Modified: int64(binary.BigEndian.Uint64([]byte(r[9:17]))),
	}
	isLarge := r[0] == largeFormat
	r = r[fixedSize:]
	for _, field := range [...]*string{&e.Version, &e.Type, &e.Meta, &e.Note} {
		if len(r) < lengthSize {
			return nil, errShort
		}
		end := lengthSize + int(binary.BigEndian.Uint16([]byte(r[:lengthSize])))
		if len(r) < end {
			return nil, errShort
		}
		*field = string(r[lengthSize:end])
		r = r[end:]
	}
	if isLarge {
		if len(r) <= 8 {
			return nil, errShort
		}
		e.Size = int(binary.BigEndian.Uint64([]byte(r[:8])))
		e.Object.Name = string(r[8:])
		return e, nil
	}
	e.Size = len(r)
	if budget.spend(e.Size) {
		e.Value = string(r)
	}
	return e, nil
}
