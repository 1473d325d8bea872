// Package checked holds the body of a new object to its announced size and hash.
package checked

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/ringkv/ringkv/store"
)

// A Body fails with store.ErrMismatch as soon as it can tell. With a known size, it keeps back
// the last bytes of a wrong body, so that storage which counts them never sees it as complete.
type Body struct {
	ctx       context.Context
	source    io.Reader
	announced store.NewObject
	hash      hash.Hash
	count     int64
	// end is io.EOF or the failure, once there is one.
	end error
}

// NewBody returns source as a Body, which also fails once ctx ends.
func NewBody(ctx context.Context, announced store.NewObject, source io.Reader) *Body {
	return &Body{ctx: ctx, source: source, announced: announced, hash: sha256.New()}
}

func (b *Body) Read(p []byte) (int, error) {
	if b.end == nil {
		b.end = b.ctx.Err()
	}
	if b.end != nil {
		return 0, b.end
	}
	n, err := b.source.Read(p)
	b.count += int64(n)
	if b.announced.SHA256 != nil {
		b.hash.Write(p[:n])
	}
	b.end = b.judge(err)
	if b.end != nil && !errors.Is(b.end, io.EOF) {
		return 0, b.end
	}
	return n, b.end
}

// judge is given the source's latest error. It returns nil while more bytes are due, and io.EOF after the right ones.
func (b *Body) judge(err error) error {
	size := b.announced.Size
	known := size != store.UnknownSize
	if known && b.count == size && err == nil {
		var extra int
		extra, err = io.ReadFull(b.source, make([]byte, 1))
		b.count += int64(extra)
	}
	switch {
	case known && b.count > size:
		return fmt.Errorf("%w: there are more than %d", store.ErrMismatch, size)
	case !errors.Is(err, io.EOF):
		return err
	case known && b.count < size:
		return fmt.Errorf("%w: there are %d, not %d", store.ErrMismatch, b.count, size)
	case b.announced.SHA256 != nil && !bytes.Equal(b.hash.Sum(nil), b.announced.SHA256):
		return fmt.Errorf("%w: their SHA-256 is another", store.ErrMismatch)
	}
	return io.EOF
}
