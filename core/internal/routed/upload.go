package routed

import (
	"context"
	"crypto/sha256"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// maxHeldBytes is how much of large values a draft holds before Spill lets them go.
// It is above what one request can bring, so only values made from stored ones reach it.
const maxHeldBytes = 2 * op.MaxValue

// An upload is a large value that is in the bucket. A later attempt knows the value again by its hash.
type upload struct {
	hash   [sha256.Size]byte
	object store.Object
}

// Spill keeps the memory of a draft that writes many large values within bounds. Once they are
// too many, it uploads them and lets their bytes go. WithValue still gets them back.
func (d *Draft) Spill(ctx context.Context) error {
	waiting := d.cellsToUpload()
	held := 0
	for _, c := range waiting {
		held += c.After.Size
	}
	if held <= maxHeldBytes {
		return nil
	}
	if err := d.upload(ctx); err != nil {
		return err
	}
	for _, c := range waiting {
		if c.After.Object.Name != "" {
			c.After.Value = ""
		}
	}
	return nil
}

// cellsToUpload returns the cells whose new value the engine will keep apart, and that have no object yet.
func (d *Draft) cellsToUpload() (cells []*Cell) {
	for _, c := range d.cells {
		e := c.After
		if e != nil && e.Object.Name == "" && HasValue(e) && d.Store.Inline(e.Size) < e.Size {
			cells = append(cells, c)
		}
	}
	return cells
}

// upload sends the large values of the draft's records ahead of the commit. The copies
// of a record, which have its version, share its object. Any other value is left to the engine.
func (d *Draft) upload(ctx context.Context) error {
	uploader, ok := d.Store.engine.(store.Uploader)
	if !ok {
		return nil
	}
	byVersion := map[string]store.Object{}
	for _, c := range d.cellsToUpload() {
		e := c.After
		if c.Space == keyspace.Records {
			object, err := d.uploadOnce(ctx, uploader, c.Item, e.Value)
			if err != nil {
				return err
			}
			byVersion[e.Version] = object
		}
		e.Object = byVersion[e.Version]
	}
	return nil
}

// uploadOnce returns an object with a record's value: that of an earlier attempt, or else a new one.
func (d *Draft) uploadOnce(ctx context.Context, uploader store.Uploader, it catalog.Item, value string) (store.Object, error) {
	hash := hashOf(value)
	if earlier, ok := d.retry.uploads[it]; ok && earlier.hash == hash {
		return earlier.object, nil
	}
	object, err := uploader.Upload(ctx, d.call, d.Home(it), value)
	if err != nil {
		return store.Object{}, err
	}
	if d.retry.uploads == nil {
		d.retry.uploads = map[catalog.Item]upload{}
	}
	d.retry.uploads[it] = upload{hash, object}
	return object, nil
}

// hashOf goes piece by piece, so as not to copy the whole value.
func hashOf(value string) [sha256.Size]byte {
	hash := sha256.New()
	piece := make([]byte, 32<<10)
	for value != "" {
		n := copy(piece, value)
		hash.Write(piece[:n])
		value = value[n:]
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
