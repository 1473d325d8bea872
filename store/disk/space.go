package disk

import (
	"errors"
	"fmt"
	"io"
	"math"
	"syscall"

	"github.com/ringkv/ringkv/store"
)

const (
	// reserve is the free space that puts leave for deletes, flushes and compactions.
	reserve = 8 * memtableSize
	// lastReserve is what even the puts that serve to free space leave.
	lastReserve = reserve / 4
	// rewriteReserve is what the rewrite of one entry leaves, if that serves to free space.
	rewriteReserve = lastReserve / 8
)

// freeBytes is unlimited where the file system does not tell.
func (s *Store) freeBytes() int64 {
	usage, err := s.fs.GetDiskUsage(s.path)
	if err != nil || usage.TotalBytes == 0 {
		return math.MaxInt64
	}
	return int64(usage.AvailBytes)
}

// mayMerge is false once something else has used up the reserve. A merge that
// ran out of space would stop a store that can still serve reads.
func (s *Store) mayMerge() bool { return s.freeBytes() >= sliceBytes }

// checkSpace returns store.ErrFull unless the disk has space for the puts of c,
// which take size bytes. Where it lets them into the reserve, it also returns the
// bytes that they replace.
func (s *Store) checkSpace(c store.Commit, keys [][]byte, size int) (replaced int, err error) {
	free := s.freeBytes()
	if free-int64(size) >= reserve {
		return 0, nil
	}
	s.shrinker.wake.send()
	for i, w := range c.Writes {
		if w.Action == store.Put {
			old, err := s.storedSize(keys[i])
			if err != nil {
				return 0, err
			}
			replaced += old
		}
	}
	mustStayFree := int64(lastReserve)
	if c.Frees && len(c.Writes) == 1 && replaced > 0 {
		mustStayFree = rewriteReserve
	}
	// The old entries stay until they are merged, so a put must free much more than it takes.
	frees := c.Frees || size <= replaced/2
	if frees && free-int64(size) >= mustStayFree {
		return replaced, nil
	}
	return 0, errNoSpace(free)
}

func errNoSpace(free int64) error {
	return fmt.Errorf("%w: its disk has %d MiB free, and %d MiB must stay free", store.ErrFull, free>>20, reserve>>20)
}

// checkObjectSpace returns store.ErrFull unless so many bytes of an object leave the reserve free.
func (s *Store) checkObjectSpace(size int64) error {
	if free := s.freeBytes(); free-size < reserve {
		return errNoSpace(free)
	}
	return nil
}

// spaceCheckInterval is how many bytes of an object are written between two looks at the free space.
const spaceCheckInterval = 1 << 20

// A spaceGuard stops an object that would eat into the reserve. Its size may be
// unknown, and others may take the space while it is written.
type spaceGuard struct {
	owner     *Store
	file      io.Writer
	unchecked int
}

func (g *spaceGuard) Write(p []byte) (int, error) {
	g.unchecked += len(p)
	if g.unchecked >= spaceCheckInterval {
		g.unchecked = 0
		if err := g.owner.checkObjectSpace(int64(len(p))); err != nil {
			return 0, err
		}
	}
	return g.file.Write(p)
}

// asFull makes the disk's own refusal for lack of space match store.ErrFull.
func asFull(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return err
}

// storedSize returns the bytes of the key and the record at key, or 0 if there is none.
func (s *Store) storedSize(key []byte) (size int, err error) {
	err = s.ifPresent(key, func(packed []byte) error {
		size = len(key) + len(packed)
		return nil
	})
	return size, err
}
