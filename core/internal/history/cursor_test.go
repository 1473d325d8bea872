package history

import (
	"encoding/binary"
	"errors"
	"reflect"
	"testing"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/op"
)

// The release of format 2 takes a cursor of another size for a damaged one. At its own
// size it reads the first eight bytes as a journal's id, and answers "gone" for an unknown one.
func TestTheReleaseTakesACursorForThatOfADroppedJournal(t *testing.T) {
	const head = 200_000_000
	for kind, c := range map[cursorKind]*cursor{
		changesCursor: {anchor: 1 << 48, revisions: []int64{1 << 48}},
		historyCursor: {anchor: head, revisions: []int64{1}},
		eraseCursor:   {anchor: 0, revisions: []int64{0}},
		revertCursor:  {anchor: head, revisions: []int64{0, 1, 1}, places: []journal.Place{journal.EndOf(head)}},
	} {
		c.tag = 1
		c.journalID = 7
		text := kind.encode(c)
		content, ok := reply.CursorKey(kind.name, false, text)
		if !ok || len(content) != 8+8*kind.revisions || binary.BigEndian.Uint64([]byte(content)) < 1<<32 {
			t.Errorf("the cursor of %s holds %x", kind.name, content)
		}
		if decoded, err := kind.decode(text); err != nil || !reflect.DeepEqual(decoded, c) {
			t.Errorf("the cursor of %s came back as %+v, %v", kind.name, decoded, err)
		}
	}
}

func TestAnUntaggedCursorIsAnchoredAtItsHighestRevision(t *testing.T) {
	content, _ := binary.Append(nil, binary.BigEndian, []int64{7, 10, 30, 20})
	got, err := revertCursor.decode(reply.CursorAt("revert", false, string(content)))
	if want := (&cursor{journalID: 7, anchor: 30, revisions: []int64{10, 30, 20}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAMalformedCursorIsRefused(t *testing.T) {
	const tagged, untagged = "\x00\x00\x00\x01\x00\x00\x00\x07", "\x00\x00\x00\x00\x00\x00\x00\x07"
	for name, content := range map[string]string{
		"short":                 tagged,
		"an unfinished number":  tagged + "\x80\x80\x80\x80\x80\x80\x80\x80",
		"too few numbers":       tagged + "\x80\x80\x80\x80\x80\x80\x80\x01",
		"below revision 0":      tagged + "\x01\x02\x00\x00\x00\x00\x00\x00",
		"untagged and negative": untagged + "\xff\xff\xff\xff\xff\xff\xff\xff",
		"untagged and long":     untagged + "\x00\x00\x00\x00\x00\x00\x00\x01\x00",
	} {
		if _, err := changesCursor.decode(reply.CursorAt("changes", false, content)); !errors.Is(err, op.ErrInvalid) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
