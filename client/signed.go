package client

// The bytes of a large value pass through a signed URL, which may be the store's or S3's. That URL
// is the request's only credential, so it gets no token, and appears in no error.

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// maxRefusal is how much of a refusal's body is read.
const maxRefusal = 16 << 10

var errStalled = errors.New("no bytes have passed for too long")

// A transfer is one request to a signed URL. It may take any time, but ends when it stalls.
type transfer struct {
	client *Client
	ctx    context.Context
	cancel context.CancelCauseFunc
	stall  *time.Timer
}

// newTransfer starts the wait for progress. The caller must call end.
func (c *Client) newTransfer(ctx context.Context) *transfer {
	t := &transfer{client: c}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	t.stall = time.AfterFunc(t.longestStall(), func() { t.cancel(errStalled) })
	return t
}

func (t *transfer) longestStall() time.Duration {
	return cmp.Or(t.client.http.Timeout, defaultTimeout)
}

// expectProgress starts the wait for the other side anew.
func (t *transfer) expectProgress() { t.stall.Reset(t.longestStall()) }

// pause stops that wait, while the time is the caller's.
func (t *transfer) pause() { t.stall.Stop() }

func (t *transfer) end() {
	t.pause()
	t.cancel(nil)
}

func (t *transfer) newRequest(method, signedURL string, body io.Reader) (*http.Request, *op.Error) {
	if strings.HasPrefix(signedURL, "/") {
		signedURL = t.client.base + signedURL
	}
	r, err := http.NewRequestWithContext(t.ctx, method, signedURL, body)
	if err != nil {
		return nil, op.Errorf(op.ErrInternal, "the store has given a signed URL that is not valid")
	}
	return r, nil
}

// send returns a reply of any status.
func (t *transfer) send(r *http.Request) (*http.Response, *op.Error) {
	patient := t.client.http
	patient.Timeout = 0
	reply, err := patient.Do(r)
	if err != nil {
		return nil, t.broken(err)
	}
	return reply, nil
}

// broken returns the error for a connection that failed. No key changes by a transfer, so it is never in doubt.
func (t *transfer) broken(err error) *op.Error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	err = cmp.Or(context.Cause(t.ctx), err)
	return &op.Error{Code: op.ErrUnavailable, Cause: err, Message: "the transfer of a large value broke off: " + err.Error()}
}

// refusalOf maps the reply of a signed URL to an error. S3's text is left out, since it may repeat the signature.
func refusalOf(reply *http.Response) *op.Error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxRefusal)) // the status says enough
	own := &op.Error{}
	if json.Unmarshal(body, own) == nil && own.Code != "" && own.Message != "" {
		return own
	}
	var s3 struct{ Code string }
	_ = xml.Unmarshal(body, &s3) // a proxy's page has no code
	code := op.ErrInternal
	switch status := reply.StatusCode; {
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict, s3.Code == "RequestTimeout":
		code = op.ErrUnavailable
	case status == http.StatusTooManyRequests:
		code = op.ErrThrottled
	case status == http.StatusForbidden, s3.Code == "ExpiredToken":
		code = op.ErrForbidden
	case status == http.StatusPreconditionFailed:
		code = op.ErrExists
	case status == http.StatusRequestEntityTooLarge:
		code = op.ErrTooLarge
	}
	return op.Errorf(code, "the signed URL of a large value answered %s", strings.TrimSpace(reply.Status+" "+s3.Code))
}
