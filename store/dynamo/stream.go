package dynamo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/internal/checked"
)

// A stream may rightly take minutes, so it has no time limit as a whole. A timer ends it when
// S3 keeps it waiting, and does not run while the caller does.

// uploadStall is how long S3 may take no bytes, or be silent after the last of them.
const uploadStall = 30 * time.Second

// putStream sends once, since the bytes cannot be read again.
func (b bucket) putStream(ctx context.Context, announced store.NewObject, source io.Reader) (version string, err error) {
	if announced.Gate != nil {
		if err := announced.Gate(ctx); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(uploadStall, func() { cancel(errors.New("S3 has stopped taking an upload")) })
	defer stall.Stop()

	input := b.putInput(announced.Name, announced.Size)
	input.Body = &upload{body: checked.NewBody(ctx, announced, source), stall: stall, fail: cancel}
	if announced.Size == 0 { // the SDK would not read it
		if _, err := io.Copy(io.Discard, input.Body); err != nil {
			return "", err
		}
		input.Body = http.NoBody
	}
	out, err := b.client().PutObject(ctx, input, allowPlainHTTP)
	switch {
	case err == nil:
		return aws.ToString(out.VersionId), nil
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case outcomeOf(err) == throttled:
		return "", fmt.Errorf("%w: %w", store.ErrThrottled, err)
	}
	return "", err
}

// allowPlainHTTP lets a stream go to an emulator. Over TLS the SDK sends a checksum after
// the bytes; without TLS it would need to read them twice.
func allowPlainHTTP(o *s3.Options) {
	if strings.HasPrefix(aws.ToString(o.BaseEndpoint), "http://") {
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.APIOptions = append(o.APIOptions, v4.SwapComputePayloadSHA256ForUnsignedPayloadMiddleware)
	}
}

// An upload is the body of a streamed PutObject.
type upload struct {
	body  io.Reader
	stall *time.Timer
	// fail ends the request with the body's own error, which the SDK would not pass on in every case.
	fail context.CancelCauseFunc
}

func (u *upload) Read(p []byte) (int, error) {
	u.stall.Stop()
	defer u.stall.Reset(uploadStall)
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		u.fail(err)
	}
	return n, err
}

// getStream returns a reply whose Body the caller must close. It is tried like any other read until the reply begins.
func (b bucket) getStream(ctx context.Context, input *s3.GetObjectInput) (*s3.GetObjectOutput, error) {
	return fetch(ctx, store.Call{}, func(sendCtx context.Context) (*s3.GetObjectOutput, error) {
		// The body must outlive this one send, whose context ends on return.
		streamCtx, cancel := context.WithCancel(context.WithoutCancel(sendCtx))
		leaveSend := context.AfterFunc(sendCtx, cancel)
		out, err := b.client().GetObject(streamCtx, input)
		leaveSend()
		if err != nil {
			cancel()
			return nil, errors.Join(err, sendCtx.Err())
		}
		out.Body = &download{body: out.Body, cancel: cancel, leaveCaller: context.AfterFunc(ctx, cancel)}
		return out, nil
	})
}

// A download is the body of a GetObject.
type download struct {
	body        io.ReadCloser
	cancel      context.CancelFunc
	leaveCaller func() bool
}

func (d *download) Read(p []byte) (int, error) {
	stall := time.AfterFunc(sendTimeout, d.cancel)
	defer stall.Stop()
	return d.body.Read(p)
}

func (d *download) Close() error {
	d.leaveCaller()
	defer d.cancel()
	return d.body.Close()
}
