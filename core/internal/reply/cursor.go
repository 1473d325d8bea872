package reply

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// CursorAt returns the cursor for a key. A cursor is the last key seen,
// so it outlives a change of nodes, and then a checksum that also covers the kind of
// walk. It needs no secret: it can only narrow the range that its request asks for.
func CursorAt(walk string, reverse bool, key string) string {
	if reverse {
		walk += " in reverse"
	}
	sum := crc32.ChecksumIEEE([]byte(walk + "\x00" + key))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32([]byte(key), sum))
}

// CursorAfter is CursorAt, or no cursor for the empty key with which a walk says that it has ended.
func CursorAfter(walk string, reverse bool, last string) string {
	if last == "" {
		return ""
	}
	return CursorAt(walk, reverse, last)
}

// CursorContent returns what CursorAt was given, however long.
func CursorContent(walk string, reverse bool, cursor string) (content string, ok bool) {
	b, _ := base64.RawURLEncoding.DecodeString(cursor) // a damaged one fails the comparison
	content = string(b[:max(0, len(b)-crc32.Size)])
	return content, CursorAt(walk, reverse, content) == cursor
}

// CursorKey returns the key that CursorAt was given.
func CursorKey(walk string, reverse bool, cursor string) (key string, ok bool) {
	key, ok = CursorContent(walk, reverse, cursor)
	return key, ok && (key != "" || !reverse) && len(key) <= store.MaxKey
}

// BadCursor returns the refusal of a cursor.
func BadCursor() error {
	return op.Errorf(op.ErrInvalid, `"cursor" is damaged, or belongs to another operation or direction; start again without it`)
}

// Resume returns what is left of r after a cursor, if there is one.
func Resume(walk string, r store.Range, cursor string) (store.Range, error) {
	if cursor == "" {
		return r, nil
	}
	key, ok := CursorKey(walk, r.Reverse, cursor)
	if !ok {
		return r, BadCursor()
	}
	rest := r.After(key)
	return routed.Narrow(r, rest.Start, rest.End), nil
}
