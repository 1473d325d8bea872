package reply

import (
	"sync/atomic"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// MaxBytes is the reply limit less headers, a cursor and the outer JSON.
const MaxBytes = op.MaxReply - 16<<10

// A Budget is the space left in a reply of several entries. A nil
// *Budget has space for anything, as a single entry always fits. It is safe for concurrent use.
type Budget struct{ left atomic.Int64 }

// NewBudget returns the whole of a reply.
func NewBudget() *Budget {
	b := &Budget{}
	b.left.Store(MaxBytes)
	return b
}

// ReserveKey sets aside what a member takes even if its result only names its key, or it fails.
func (b *Budget) ReserveKey(key string) { b.left.Add(-int64(keySize(key))) }

func keySize(key string) int { return wire.Frame + wire.Sizes(op.MaxReply, key) }

// ResultSize returns what a member's entry takes beyond its key. Its value takes the shorter spelling if need be.
func (b *Budget) ResultSize(e *op.Entry) int {
	if b == nil {
		return 0
	}
	return wire.Sizes(op.MaxReply, e.Type, string(e.Meta), e.URL) + wire.Sizes(0, e.Value)
}

// ListedSize returns what an entry takes on a page.
func ListedSize(e *op.Entry) int {
	return keySize(e.Key) + wire.Sizes(op.MaxReply, e.Value, e.Type, string(e.Meta), e.URL)
}

// ChangeSize returns what a change takes on a page.
func ChangeSize(c *op.KeyChange) int {
	size := keySize(c.Key)
	for _, e := range [...]*op.Entry{c.Entry, c.Previous} {
		if e != nil {
			size += ListedSize(e)
		}
	}
	return size
}

// FitsCounts reports whether every lane of a batch can add a count, with its type and meta.
func (b *Budget) FitsCounts() bool {
	const largestCount = 8 << 10
	return b.left.Load() >= routed.Lanes*largestCount
}

// Take spends size, or returns op.ErrTooLarge.
func (b *Budget) Take(size int) error {
	if b == nil {
		return nil
	}
	for {
		left := b.left.Load()
		if left < int64(size) {
			return op.Errorf(op.ErrTooLarge, "the reply would pass the limit of 5.5 MiB; read large values one at a time")
		}
		if b.left.CompareAndSwap(left, left-int64(size)) {
			return nil
		}
	}
}

// Give returns what was taken.
func (b *Budget) Give(size int) {
	if b != nil {
		b.left.Add(int64(size))
	}
}
