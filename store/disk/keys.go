package disk

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/ringkv/ringkv/store"
)

// The first byte of a Pebble key tells what it holds. An entry's key goes on
// with the space and the node, each after its length as a varint, and the key.
const (
	entryTag = 'e' // to its record
	timerTag = 't' // and an entry's key, to the instant at which it is queued
	queueTag = 'q' // and an instant and an entry's key, to nothing
)

const instantSize = 8

func entryKey(shard store.Shard, key string) []byte {
	b := make([]byte, 0, 3+len(shard.Space)+len(shard.Node)+len(key))
	b = append(b, entryTag)
	for _, name := range [...]string{shard.Space, shard.Node} {
		b = binary.AppendUvarint(b, uint64(len(name)))
		b = append(b, name...)
	}
	return append(b, key...)
}

// spacePrefix returns what the keys of all entries of a space begin with.
func spacePrefix(space string) []byte {
	key := entryKey(store.Shard{Space: space}, "")
	return key[:len(key)-1] // less the node's length
}

func timerKey(entry []byte) []byte { return append([]byte{timerTag}, entry...) }

func queueKey(instant, entry []byte) []byte {
	return slices.Concat([]byte{queueTag}, instant, entry)
}

// queuedEntry returns the entry's key within a queue key.
func queuedEntry(queued []byte) []byte { return queued[1+instantSize:] }

// instantOf encodes a time so that bytes sort as times do, also negative ones.
func instantOf(ms int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(ms)^1<<63) }

// prefixEnd returns the least key above all that start with prefix.
func prefixEnd(prefix []byte) []byte { return []byte(store.PrefixEnd(string(prefix))) }

func minKey(a, b []byte) []byte { return slices.MinFunc([][]byte{a, b}, bytes.Compare) }
func maxKey(a, b []byte) []byte { return slices.MaxFunc([][]byte{a, b}, bytes.Compare) }
