package dynamo

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/store"
)

// A bucket is the store.ObjectStore on S3.
type bucket struct {
	// client is built on first use, which most Lambda containers never reach.
	client func() *s3.Client
	name   *string
}

func newBucket(config aws.Config, name string) bucket {
	return bucket{name: &name, client: sync.OnceValue(func() *s3.Client {
		return s3.NewFromConfig(config, func(o *s3.Options) {
			o.UsePathStyle = o.BaseEndpoint != nil // an emulator has no host per bucket
			o.DisableLogOutputChecksumValidationSkipped = true
		})
	})}
}

// objectError translates S3's refusals into the contract's, and passes other errors on.
func objectError(err error) error {
	switch errorCode(err) {
	case "NoSuchKey", "NoSuchVersion", "NotFound":
		return store.ErrGone
	case "PreconditionFailed":
		return store.ErrExists
	}
	return err
}

// putInput asks S3 to write only under a name that is free. A second version would make the
// first, to which an entry may refer, an old one, and the bucket's lifecycle rule removes those.
func (b bucket) putInput(name string, size int64) *s3.PutObjectInput {
	return &s3.PutObjectInput{Bucket: b.name, Key: &name, ContentLength: &size, IfNoneMatch: aws.String("*")}
}

// getInput asks for the object's version, which a versioned bucket keeps after the object is removed.
func (b bucket) getInput(object store.Object) *s3.GetObjectInput {
	input := &s3.GetObjectInput{Bucket: b.name, Key: &object.Name}
	if object.Version != "" {
		input.VersionId = &object.Version
	}
	return input
}

// Create sends a value that is in memory like any other call, again if need be, and streams the rest.
func (b bucket) Create(ctx context.Context, announced store.NewObject, body io.Reader) (store.Object, error) {
	if announced.Size == store.UnknownSize {
		return store.Object{}, fmt.Errorf("a bucket must be told an object's size: %w", errors.ErrUnsupported)
	}
	var version string
	var err error
	value, inMemory := body.(*strings.Reader)
	if inMemory && announced.SHA256 == nil && value.Size() == announced.Size && int64(value.Len()) == announced.Size {
		version, err = b.putValue(ctx, announced, value)
	} else {
		version, err = b.putStream(ctx, announced, body)
	}
	if err != nil {
		return store.Object{}, objectError(err)
	}
	return store.Object{Name: announced.Name, Version: version}, nil
}

func (b bucket) putValue(ctx context.Context, announced store.NewObject, value *strings.Reader) (version string, err error) {
	inDoubt := false
	out, err := fetch(ctx, announced.Call, func(ctx context.Context) (*s3.PutObjectOutput, error) {
		input := b.putInput(announced.Name, announced.Size)
		input.Body = io.NewSectionReader(value, 0, announced.Size)
		out, err := b.client().PutObject(ctx, input)
		if err != nil && outcomeOf(err) == unknown {
			inDoubt = true
		}
		return out, err
	})
	if err == nil {
		return aws.ToString(out.VersionId), nil
	}
	if inDoubt && errors.Is(objectError(err), store.ErrExists) {
		// What has taken the name is an earlier send, whose reply was lost.
		info, err := b.Stat(ctx, announced.Name)
		if errors.Is(err, store.ErrGone) {
			return "", errors.New("S3 has taken an object, and does not show it yet")
		}
		return info.Version, err
	}
	return "", err
}

func (b bucket) Open(ctx context.Context, object store.Object, offset, length int64) (io.ReadCloser, error) {
	input := b.getInput(object)
	switch {
	case length != store.ToEnd:
		// HTTP has no empty range, so that asks for one byte.
		input.Range = aws.String(fmt.Sprintf("bytes=%d-%d", offset, offset+max(length, 1)-1))
	case offset > 0:
		input.Range = aws.String(fmt.Sprintf("bytes=%d-", offset))
	}
	out, err := b.getStream(ctx, input)
	if errorCode(err) == "InvalidRange" { // it starts past the end
		return http.NoBody, nil
	}
	if err != nil {
		return nil, objectError(err)
	}
	// A server may ignore a range and send everything, as the emulator does for a version.
	if out.ContentRange == nil {
		if _, err := io.CopyN(io.Discard, out.Body, offset); err != nil && !errors.Is(err, io.EOF) {
			return nil, errors.Join(err, out.Body.Close())
		}
	}
	if length == store.ToEnd {
		return out.Body, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(out.Body, length), out.Body}, nil
}

func (b bucket) Stat(ctx context.Context, name string) (store.ObjectInfo, error) {
	out, err := fetch(ctx, store.Call{}, func(ctx context.Context) (*s3.HeadObjectOutput, error) {
		return b.client().HeadObject(ctx, &s3.HeadObjectInput{Bucket: b.name, Key: &name})
	})
	if err != nil {
		return store.ObjectInfo{}, objectError(err)
	}
	return store.ObjectInfo{
		Object:  store.Object{Name: name, Version: aws.ToString(out.VersionId)},
		Size:    aws.ToInt64(out.ContentLength),
		Written: aws.ToTime(out.LastModified).UnixMilli(),
	}, nil
}

// Sign makes no call. The URL also ends with the session whose credentials signed it.
func (b bucket) Sign(ctx context.Context, permit store.Permit) (store.SignedURL, error) {
	presigner := s3.NewPresignClient(b.client(), s3.WithPresignExpires(permit.Lifetime))
	if !permit.Upload {
		input := b.getInput(permit.Object)
		input.ResponseContentDisposition = aws.String("attachment")
		if permit.Type != "" {
			input.ResponseContentType = &permit.Type
		}
		return signedURL(presigner.PresignGetObject(ctx, input))
	}
	input := b.putInput(permit.Object.Name, permit.Size)
	if permit.SHA256 != nil {
		input.ChecksumSHA256 = aws.String(base64.StdEncoding.EncodeToString(permit.SHA256))
	}
	return signedURL(presigner.PresignPutObject(ctx, input))
}

func signedURL(request *v4.PresignedHTTPRequest, err error) (store.SignedURL, error) {
	if err != nil {
		return store.SignedURL{}, err
	}
	headers := map[string]string{}
	for name, values := range request.SignedHeader {
		if name != "Host" { // every client sends it, and a browser may not set it
			headers[name] = strings.Join(values, ",")
		}
	}
	return store.SignedURL{URL: request.URL, Headers: headers}, nil
}

func (b bucket) List(ctx context.Context, prefix, after string) ([]store.ObjectInfo, error) {
	input := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix, MaxKeys: aws.Int32(store.MaxListed)}
	if after != "" {
		input.StartAfter = &after
	}
	for {
		out, err := fetch(ctx, store.Call{}, func(ctx context.Context) (*s3.ListObjectsV2Output, error) {
			return b.client().ListObjectsV2(ctx, input)
		})
		if err != nil {
			return nil, err
		}
		var page []store.ObjectInfo
		for _, listed := range out.Contents {
			page = append(page, store.ObjectInfo{
				Object:  store.Object{Name: aws.ToString(listed.Key)},
				Size:    aws.ToInt64(listed.Size),
				Written: aws.ToTime(listed.LastModified).UnixMilli(),
			})
		}
		// S3 can return an empty page that is not the last.
		if len(page) > 0 || out.NextContinuationToken == nil {
			return page, nil
		}
		input.ContinuationToken = out.NextContinuationToken
	}
}

func (b bucket) Remove(ctx context.Context, name string) error {
	return send(ctx, store.Call{}, harmless, func(ctx context.Context) error {
		_, err := b.client().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: b.name, Key: &name})
		return err
	})
}
