package client

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// skipStep is how many skipped bytes count as progress.
const skipStep = 32 << 10

// Download is Get for a value of any size. It returns the entry without its value, and a reader of
// that, which the caller must close. The reader ends well only after Size bytes of that one version.
// It goes on by itself after a broken connection, and ctx governs it too.
func (c *Client) Download(ctx context.Context, o op.Get) (*op.Result, io.ReadCloser, error) {
	o.URLs = true
	result, err := c.Get(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	value := io.NopCloser(strings.NewReader(result.Value))
	if result.URL != "" {
		value = &download{client: c, ctx: ctx, entry: result.Entry, revision: o.Revision}
	}
	result.Value = ""
	result.ValueOmitted = true
	result.URL = ""
	return result, value, nil
}

// Fetch replaces an entry's URL, if it has one, with its value. Past MaxFetch the error is op.ErrLargeValue.
// An entry has a URL only if the request has set URLs, or as Txn describes.
func (c *Client) Fetch(ctx context.Context, e *op.Entry) error { return c.fetchAt(ctx, e, nil) }

// fetchAt is Fetch for an entry that may be a past one.
func (c *Client) fetchAt(ctx context.Context, e *op.Entry, revision *int64) error {
	if e.URL == "" {
		return nil
	}
	if int64(e.Size) > c.maxFetch {
		return op.Errorf(op.ErrLargeValue, "the value of %.64q has %d bytes, and at most %s is fetched into memory; download it as a stream",
			e.Key, e.Size, wire.Bytes(int(c.maxFetch)))
	}
	d := &download{client: c, ctx: ctx, entry: *e, revision: revision}
	defer d.Close()
	var value strings.Builder
	value.Grow(e.Size)
	if _, err := io.Copy(&value, d); err != nil {
		return err
	}
	e.Value = value.String()
	e.ValueOmitted = false
	e.URL = ""
	return nil
}

// A download reads a large value, over as many requests as that takes.
type download struct {
	client *Client
	ctx    context.Context
	// entry has the URL. With revision, it tells how to get another.
	entry    op.Entry
	revision *int64

	// transfer and body are nil between requests.
	transfer *transfer
	body     io.ReadCloser
	received int64
	// err ends it for good.
	err error
}

func (d *download) Read(p []byte) (int, error) {
	renewed := false
	for attempt := 1; d.err == nil; attempt++ {
		left := int64(d.entry.Size) - d.received
		if left == 0 {
			return 0, io.EOF
		}
		n, e := d.receive(p[:min(int64(len(p)), left)])
		d.received += int64(n)
		if e == nil {
			return n, nil
		}
		d.hangUp()
		switch {
		case n > 0: // the next Read connects again
			return n, nil
		case e.Code == op.ErrForbidden && !renewed:
			renewed = true
			d.err = d.renewURL()
		case !didNotHappen(e) || attempt >= d.client.attempts || !rest(d.ctx, attempt, ""):
			d.err = e
		}
	}
	return 0, d.err
}

func (d *download) receive(p []byte) (int, *op.Error) {
	if d.body == nil {
		if e := d.connect(); e != nil {
			return 0, e
		}
	}
	d.transfer.expectProgress()
	n, err := d.body.Read(p)
	d.transfer.pause()
	if err == io.EOF { // Read tells the end by the count alone
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return n, d.transfer.broken(err)
	}
	return n, nil
}

// connect asks for the bytes that are still missing.
func (d *download) connect() *op.Error {
	d.transfer = d.client.newTransfer(d.ctx)
	r, e := d.transfer.newRequest(http.MethodGet, d.entry.URL, nil)
	if e != nil {
		return e
	}
	size := int64(d.entry.Size)
	r.Header.Set("Accept-Encoding", "identity")
	wantedRange := ""
	// The store's own server finds damage only in a value that it sends whole.
	from := d.received
	if strings.HasPrefix(d.entry.URL, "/") {
		from = 0
	}
	if from > 0 {
		r.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
		wantedRange = fmt.Sprintf("bytes %d-%d/%d", from, size-1, size)
	}
	reply, e := d.transfer.send(r)
	if e != nil {
		return e
	}
	d.body = reply.Body
	if reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusPartialContent {
		refusal := refusalOf(reply)
		if refusal.Code == op.ErrNotFound { // of the bytes, so it must not pass for a missing key
			refusal.Code = op.ErrGone
		}
		return truthOf(refusal, op.Profile{}, false)
	}
	if reply.Header.Get("Content-Range") != wantedRange || reply.ContentLength >= 0 && reply.ContentLength != size-from {
		return op.Errorf(op.ErrInternal, "the signed URL has answered with other bytes than those from %d of a value of %d", from, size)
	}
	return d.skip(d.received - from)
}

func (d *download) skip(count int64) *op.Error {
	for ; count > 0; count -= skipStep {
		d.transfer.expectProgress()
		if _, err := io.CopyN(io.Discard, d.body, min(count, skipStep)); err != nil {
			return d.transfer.broken(err)
		}
	}
	return nil
}

// renewURL replaces one that has expired.
func (d *download) renewURL() error {
	now, err := call[op.Result](d.ctx, d.client, &op.Get{Key: d.entry.Key, Revision: d.revision, URLs: true})
	if err != nil && op.AsError(err).Code != op.ErrNotFound {
		return err
	}
	if err != nil || now.Version != d.entry.Version {
		return op.Errorf(op.ErrGone, "the value of %.64q was replaced or deleted during a long download; read it again", d.entry.Key)
	}
	d.entry.URL = now.URL
	return nil
}

func (d *download) hangUp() {
	if d.body != nil {
		d.body.Close()
		d.body = nil
	}
	if d.transfer != nil {
		d.transfer.end()
		d.transfer = nil
	}
}

func (d *download) Close() error {
	d.hangUp()
	d.err = fs.ErrClosed
	return nil
}
