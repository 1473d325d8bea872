package server

import (
	"runtime/debug"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/disk"
)

// DiskHeapBytes is the soft limit of the heap on the disk engine. Without cgo its
// cache is part of the heap, which the collector would let grow to twice its use.
const DiskHeapBytes = 640 << 20

// ballastBytes is the size of a block that is never touched, and makes collections rarer. Go collects
// whenever its heap has doubled. A small store would do so every dozen batches, which slows them by half.
const ballastBytes = 16 << 20

// tuneCollector returns the ballast, which the caller must keep alive. It is for a user who has not set GOMEMLIMIT.
func tuneCollector(engine store.Store) (ballast []byte) {
	if _, onDisk := engine.(*disk.Store); onDisk {
		debug.SetMemoryLimit(DiskHeapBytes)
	}
	return make([]byte, ballastBytes)
}
