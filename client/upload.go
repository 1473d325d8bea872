package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/scratch"
)

// UploadOptions configure PutFrom and Upload.
type UploadOptions struct {
	// Progress, if set, hears from another goroutine how much of a large value has been sent.
	// After a broken connection it starts again from 0.
	Progress func(sent, size int64)
}

// PutFrom is Put for a value of up to 1 GiB that is read from r, in place of o.Value. It holds at most
// 4 MiB in memory. A large value is read more than once, so unless r is a file, or has ReadAt and
// Seek like one, it is first copied to a temporary file.
func (c *Client) PutFrom(ctx context.Context, o op.Put, r io.Reader, options UploadOptions) (*op.Result, error) {
	if o.Value != "" || o.Upload != "" {
		return nil, op.Errorf(op.ErrInvalid, "PutFrom reads the value, so the put must have no Value and no Upload")
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if value := inPlace(r); value != nil {
		return c.putLarge(ctx, o, value, options)
	}
	start, err := io.ReadAll(io.LimitReader(r, op.MaxValue+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(start) <= op.MaxValue {
		o.Value = string(start)
		return c.Put(ctx, o)
	}
	file, size, err := scratch.Copy(io.LimitReader(io.MultiReader(bytes.NewReader(start), r), op.MaxLargeValue+1))
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	if size > op.MaxLargeValue {
		return nil, op.Errorf(op.ErrTooLarge, "the value is larger than the limit of 1 GiB")
	}
	return c.putLarge(ctx, o, io.NewSectionReader(file, 0, size), options)
}

// inPlace returns the rest of r, if that is a large value which can be read again.
func inPlace(r io.Reader) *io.SectionReader {
	file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil { // as for a pipe
		return nil
	}
	if n, _ := file.ReadAt(make([]byte, 1), start+op.MaxValue); n == 0 {
		return nil
	}
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil || end-start <= op.MaxValue { // a device tells no length
		return nil
	}
	return io.NewSectionReader(file, start, end-start)
}

func unreadable(err error) error { return fmt.Errorf("cannot read the value: %w", err) }

func isLargePut(member op.Member) bool {
	put, ok := member.(*op.Put)
	return ok && len(put.Value) > op.MaxValue && put.Upload == ""
}

// takeValue returns a put without its value, and the value.
func takeValue(o op.Put) (op.Put, *io.SectionReader) {
	value := io.NewSectionReader(strings.NewReader(o.Value), 0, int64(len(o.Value)))
	o.Value = ""
	return o, value
}

// putLarge takes a put that has no value of its own.
func (c *Client) putLarge(ctx context.Context, o op.Put, value *io.SectionReader, options UploadOptions) (*op.Result, error) {
	err := o.Validate()
	if err != nil {
		return nil, err
	}
	// An upload that is never committed is sent in vain, and counts against the caller's unfinished ones.
	// A repeat must get its first answer, whatever the key holds by now.
	if !o.If.IsZero() && o.IdempotencyKey == "" {
		if _, err := c.Check(ctx, op.Check{Key: o.Key, If: o.If}); err != nil {
			return nil, err
		}
	}
	if o.Upload, err = c.Upload(ctx, o.Key, value, value.Size(), options); err != nil {
		return nil, err
	}
	return call[op.Result](ctx, c, &o)
}

// Upload sends a value above 4 MiB, and returns the id that commits it as the Upload of an op.Put
// for the same key. Until then no key has changed. The store checks the value's size and SHA-256.
// Put and PutFrom do both steps; Upload serves a put in a Txn, or one that may be tried again.
func (c *Client) Upload(ctx context.Context, key string, value io.ReaderAt, size int64, options UploadOptions) (id string, err error) {
	o := op.Upload{Key: key, Size: size}
	if err := o.Validate(); err != nil {
		return "", err
	}
	if o.SHA256, err = hashOf(value, size); err != nil {
		return "", unreadable(err)
	}
	var target *op.UploadTarget
	for n := 1; ; n++ {
		if target == nil {
			if target, err = call[op.UploadTarget](ctx, c, &o); err != nil {
				return "", noUpload(op.AsError(err))
			}
		}
		e := c.sendBytes(ctx, target, io.NewSectionReader(value, 0, size), options)
		switch isRepeat := n > 1; {
		case e == nil, isRepeat && e.Code == op.ErrExists: // only the earlier reply was lost
			return target.Upload, nil
		case isRepeat && e.Code == op.ErrForbidden: // the URL has expired meanwhile
			target = nil
		case !didNotHappen(e):
			return "", e
		}
		if n >= c.attempts || !rest(ctx, n, "") {
			return "", e
		}
	}
}

// noUpload returns the error of an upload that could not begin, which leaves no key in doubt.
func noUpload(e *op.Error) error {
	if e.Code == op.ErrNotFound { // it has no such route
		return op.Errorf(op.ErrTooLarge, "the value is larger than the limit of 4 MiB that this release of the store has")
	}
	return truthOf(e, op.Profile{}, false)
}

func hashOf(value io.ReaderAt, size int64) (string, error) {
	hash := sha256.New()
	n, err := io.Copy(hash, io.NewSectionReader(value, 0, size))
	if err == nil && n < size {
		err = io.ErrUnexpectedEOF
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (c *Client) sendBytes(ctx context.Context, target *op.UploadTarget, value *io.SectionReader, options UploadOptions) *op.Error {
	t := c.newTransfer(ctx)
	defer t.end()
	r, e := t.newRequest(http.MethodPut, target.URL, &outgoing{transfer: t, value: value, progress: options.Progress})
	if e != nil {
		return e
	}
	r.ContentLength = value.Size()
	for name, text := range target.Headers {
		r.Header.Set(name, text)
	}
	reply, e := t.send(r)
	if e != nil {
		return e
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return refusalOf(reply)
	}
	return nil
}

// outgoing is the body of an upload. It is read only as fast as the other side takes it.
type outgoing struct {
	transfer *transfer
	value    *io.SectionReader
	sent     int64
	progress func(sent, size int64)
}

func (o *outgoing) Read(p []byte) (int, error) {
	n, err := o.value.Read(p)
	o.transfer.expectProgress()
	o.sent += int64(n)
	if o.progress != nil {
		o.progress(o.sent, o.value.Size())
	}
	return n, err
}
