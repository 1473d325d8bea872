package history

// A cursor belongs to one history of one journal. Revision numbers cannot show that, since a store
// that is restored from a backup uses them again. So a cursor names an anchor, the newest revision
// that its holder depends on, and carries a tag made from that revision's time. In any other history
// the anchor is missing, or has another time.
//
// Its bytes, inside the checksum that all cursors have:
//
//	tag        4 bytes, never 0
//	journal    4 bytes, its id
//	anchor     uvarint
//	revisions  a uvarint for each: how far it lies below the anchor
//	places     a uvarint for each, never 0
//	padding    zeros, up to the length of an untagged cursor
//
// An untagged cursor, which earlier releases gave out, is the id and the revisions in 8 bytes each.
// Such a release reads a tag as part of an id that it does not know, and so answers "gone".
// Only a revert's cursor that holds a chain is too long for it, and gets 400.

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// wordSize is the size of the tag with the id, and of each revision in an untagged cursor.
const wordSize = 8

// A cursorKind keeps the cursors of different operations apart.
type cursorKind struct {
	name string
	// revisions is how many each cursor holds.
	revisions int
}

// A cursor is where a request left off. It holds no key, so it tells nothing of other callers' keys.
type cursor struct {
	journalID int
	// tag is 0 in an untagged cursor, whose anchor is its highest revision.
	tag    uint32
	anchor int64
	// The operation gives these their meaning. No revision lies above the anchor.
	revisions []int64
	places    []journal.Place
}

// newCursor returns a cursor at some revisions, in the history that a reader sees.
func newCursor(ctx context.Context, v *routed.View, r *journal.Reader, anchor int64, revisions ...int64) (*cursor, error) {
	at, err := r.TimeOf(ctx, v, anchor)
	if err != nil {
		return nil, err
	}
	return &cursor{journalID: r.ID, tag: tagOf(r, at), anchor: anchor, revisions: revisions}, nil
}

// cursorAtHead is newCursor with the reader's head as the anchor, which needs no read.
func cursorAtHead(r *journal.Reader, revisions ...int64) *cursor {
	return &cursor{journalID: r.ID, tag: tagOf(r, r.HeadTime()), anchor: r.Head.Revision, revisions: revisions}
}

func tagOf(r *journal.Reader, at int64) uint32 {
	return max(1, crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s", at, r.Prefix)))
}

// verify returns op.ErrGone unless the cursor belongs to the history that the reader sees.
// It reads nothing if the anchor is the head.
func (c *cursor) verify(ctx context.Context, v *routed.View, r *journal.Reader) error {
	if c.anchor > r.Head.Revision {
		return otherHistory()
	}
	if c.tag == 0 {
		return nil
	}
	at, err := r.TimeOf(ctx, v, c.anchor)
	if err != nil {
		return err
	}
	if tagOf(r, at) != c.tag {
		return otherHistory()
	}
	return nil
}

func otherHistory() error {
	return op.Errorf(op.ErrGone, "the store has been restored or rebuilt since that cursor was made; start again without it")
}

func (k cursorKind) untaggedSize() int { return wordSize * (1 + k.revisions) }

func (k cursorKind) encode(c *cursor) string {
	data := binary.BigEndian.AppendUint32(nil, c.tag)
	data = binary.BigEndian.AppendUint32(data, uint32(c.journalID))
	data = binary.AppendUvarint(data, uint64(c.anchor))
	for _, revision := range c.revisions {
		data = binary.AppendUvarint(data, uint64(c.anchor-revision))
	}
	for _, place := range c.places {
		data = binary.AppendUvarint(data, uint64(place))
	}
	for len(data) < k.untaggedSize() {
		data = append(data, 0)
	}
	return reply.CursorAt(k.name, false, string(data))
}

func (k cursorKind) decode(text string) (*cursor, error) {
	content, ok := reply.CursorContent(k.name, false, text)
	if !ok || len(content) < k.untaggedSize() {
		return nil, reply.BadCursor()
	}
	data := []byte(content)
	c := &cursor{tag: binary.BigEndian.Uint32(data), journalID: int(binary.BigEndian.Uint32(data[4:]))}
	if c.tag == 0 {
		ok = c.decodeUntagged(data[wordSize:], k.revisions)
	} else {
		ok = c.decodeTagged(data[wordSize:], k.revisions)
	}
	if !ok || slices.Min(c.revisions) < 0 {
		return nil, reply.BadCursor()
	}
	return c, nil
}

func (c *cursor) decodeUntagged(data []byte, revisions int) bool {
	c.revisions = make([]int64, revisions)
	size, err := binary.Decode(data, binary.BigEndian, c.revisions)
	c.anchor = slices.Max(c.revisions)
	return err == nil && size == len(data)
}

func (c *cursor) decodeTagged(data []byte, revisions int) bool {
	var numbers []int64
	for len(data) > 0 {
		number, size := binary.Uvarint(data)
		if size <= 0 || number > math.MaxInt64 {
			return false
		}
		numbers = append(numbers, int64(number))
		data = data[size:]
	}
	if len(numbers) < 1+revisions {
		return false
	}
	c.anchor = numbers[0]
	for _, distance := range numbers[1 : 1+revisions] {
		c.revisions = append(c.revisions, c.anchor-distance)
	}
	for _, place := range numbers[1+revisions:] {
		if place != 0 {
			c.places = append(c.places, journal.Place(place))
		}
	}
	return true
}
