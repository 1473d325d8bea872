package httpapi

// These routes pass large values, which no front holds in memory. A server streams them. A Lambda
// cannot, so it sends its caller to a signed URL.

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

const (
	// longestStall is how long a client may pass no part of a stream. The whole may take any time.
	longestStall = time.Minute
	// streamBuffer is how much of a large value one transfer holds.
	streamBuffer = 256 << 10
)

// A value is a request's body that is to be stored. A large one is a stream, and any other is text.
type value struct {
	text   string
	stream io.Reader
}

// valueInBody reads a body of up to 4 MiB. Of a larger one a server reads no more than it
// must to know that, and a Lambda refuses it. what names it in a refusal.
func (x *exchange) valueInBody(what string) (value, error) {
	if x.options.Streams && x.r.ContentLength > op.MaxValue {
		return x.largeValue(nil), nil
	}
	body, err := x.bodyUpTo(what, op.MaxValue)
	switch {
	case err != nil:
		return value{}, err
	case len(body) <= op.MaxValue:
		return value{text: string(body)}, nil
	case x.options.Streams:
		return x.largeValue(body), nil
	}
	return value{}, x.tooLarge(what, op.MaxValue)
}

// largeValue returns the body as a stream. start is what has been read of it.
func (x *exchange) largeValue(start []byte) value {
	return value{stream: io.MultiReader(bytes.NewReader(start), x.patientBody())}
}

// A valueOpener gives some bytes of a large value.
type valueOpener interface {
	OpenValue(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// sendLarge answers a raw GET of a large value.
func (x *exchange) sendLarge(e *op.Entry, redirect bool) error {
	switch {
	case x.options.Streams || x.r.Method == http.MethodHead:
		return x.stream(x.request, e.Type, int64(e.Size))
	case redirect && x.header("Range") != "" && x.rangeIsOutdated():
		// The client would send its Range on to the bucket, and get a part of another version.
		return op.Errorf(op.ErrConditionFailed, "the value is no longer the one that If-Range names; fetch it again from its start")
	case redirect:
		x.w.Header().Set("Location", e.URL)
		x.sendHeaders(http.StatusTemporaryRedirect, "text/plain", 0)
		return nil
	}
	// A caller that does not follow redirects would take the empty reply for the value.
	return op.Errorf(op.ErrLargeValue, "the value is above 4 MiB, which a Lambda cannot send; ask for /KEY?raw&redirect, and follow the redirect")
}

func (x *exchange) stream(value valueOpener, mediaType string, size int64) error {
	wanted, err := x.wantedPart(size)
	if err != nil {
		return err
	}
	mediaType = x.sandbox(mediaType)
	if x.r.Method == http.MethodHead {
		x.sendHeaders(wanted.status, mediaType, wanted.length)
		return nil
	}
	body, err := value.OpenValue(x.r.Context(), wanted.offset, wanted.length)
	if err != nil {
		x.w.Header().Del("Content-Range")
		return err
	}
	defer body.Close()
	x.sendHeaders(wanted.status, mediaType, wanted.length)
	if err := copyChecked(patientWriter{x.w}, body, wanted.length); err != nil {
		// The reply is shorter than it said, which every client notices.
		x.options.Log.WarnContext(x.r.Context(), "a download was cut short", "error", err)
	}
	return nil
}

// copyChecked holds the last byte back until body has ended well, since it tells of damage only then.
func copyChecked(to io.Writer, body io.Reader, length int64) error {
	if _, err := io.CopyBuffer(to, io.LimitReader(body, length-1), make([]byte, min(length, streamBuffer))); err != nil {
		return err
	}
	last, err := io.ReadAll(io.LimitReader(body, 2))
	if err != nil {
		return err
	}
	if len(last) != 1 {
		return io.ErrUnexpectedEOF
	}
	_, err = to.Write(last)
	return err
}

// signed serves /_/object, where the signed URLs of a store on disk lead.
func (x *exchange) signed() error {
	x.kind = "object"
	if err := x.allow(http.MethodGet, http.MethodPut); err != nil {
		return err
	}
	transfer, err := x.manager.Redeem(x.r.Method, x.r.URL.RequestURI())
	if err != nil {
		return err
	}
	defer transfer.End()
	if x.r.Method == http.MethodGet {
		x.w.Header().Set("Content-Disposition", "attachment")
		return x.stream(transfer, transfer.Type, transfer.Size)
	}
	if length := x.r.ContentLength; length >= 0 && length != transfer.Size {
		return op.Errorf(op.ErrInvalid, "the URL takes exactly %d bytes, not %d", transfer.Size, length)
	}
	if err := transfer.Receive(x.r.Context(), x.patientBody()); err != nil {
		return err
	}
	x.sendHeaders(http.StatusOK, "text/plain", 0)
	return nil
}

// patientBody returns the request's body, with the server's deadlines moved on by each read.
func (x *exchange) patientBody() io.Reader { return patientReader{x} }

type patientReader struct{ x *exchange }

func (p patientReader) Read(b []byte) (int, error) {
	// Where no deadline can be set, there is none to move.
	control := http.NewResponseController(p.x.w)
	_ = control.SetReadDeadline(time.Now().Add(longestStall))
	_ = control.SetWriteDeadline(time.Now().Add(2 * longestStall))
	n, err := p.x.r.Body.Read(b)
	p.x.received += int64(n)
	if err != nil && err != io.EOF {
		return n, cutShort(err)
	}
	return n, err
}

// A patientWriter moves the server's deadline for the reply on with each write.
type patientWriter struct{ w http.ResponseWriter }

func (p patientWriter) Write(b []byte) (int, error) {
	// Where no deadline can be set, there is none to move.
	_ = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(longestStall))
	return p.w.Write(b)
}
