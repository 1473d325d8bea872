package client

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

func keyPath(key string) string { return "/_/b64/" + base64.RawURLEncoding.EncodeToString([]byte(key)) }

func versionIn(header http.Header) string {
	return strings.Trim(strings.TrimPrefix(header.Get("ETag"), "W/"), `"`)
}

// agedRead is a GET, since only that can allow an age.
func agedRead(path string, maxAge time.Duration) request {
	return request{method: http.MethodGet, path: path, header: http.Header{"Cache-Control": {"max-age=" + strconv.Itoa(int(maxAge/time.Second))}}}
}

func ageIn(header http.Header) time.Duration {
	seconds, _ := strconv.Atoi(header.Get("Age")) // a fresh reply has none
	return time.Duration(seconds) * time.Second
}

// Get returns a key's entry, or op.ErrNotFound. With a MaxAge of a second or
// more the entry has no Type, and its Modified is in whole seconds.
// A large value is fetched, unless o.URLs asks for its URL.
func (c *Client) Get(ctx context.Context, o op.Get) (*op.Result, error) {
	plain := o
	plain.URLs = false
	result, err := c.getSmall(ctx, plain)
	if errors.Is(err, op.ErrLargeValue) {
		return c.getLarge(ctx, o)
	}
	return result, err
}

func (c *Client) getSmall(ctx context.Context, o op.Get) (*op.Result, error) {
	if o.MaxAge < time.Second || o.Revision != nil || o.Validate() != nil {
		return call[op.Result](ctx, c, &o)
	}
	result, reply, err := exchange[op.Result](ctx, c, agedRead(keyPath(o.Key), o.MaxAge))
	if err != nil {
		return nil, err
	}
	header := reply.header // one that is absent leaves its field zero
	result.Version, result.Size, result.Age = versionIn(header), len(result.Value), ageIn(header)
	result.Modified, _ = http.ParseTime(header.Get("Last-Modified"))
	result.Expires, _ = time.Parse(time.RFC3339, header.Get("KV-Expires"))
	if meta := header.Get("KV-Meta"); meta != "" {
		result.Meta = []byte(meta)
	}
	return result, nil
}

// Put stores a value of up to 1 GiB, and returns its version.
//
// A large value is uploaded first, and again if that breaks or stalls. Each call makes its own upload, so
// a second one under the same IdempotencyKey gets op.ErrIdempotencyMismatch. To repeat such a put, use Upload.
func (c *Client) Put(ctx context.Context, o op.Put) (*op.Result, error) {
	if isLargePut(&o) {
		rest, value := takeValue(o)
		return c.putLarge(ctx, rest, value, UploadOptions{})
	}
	if len(o.Value) <= largeBody || o.Validate() != nil {
		return call[op.Result](ctx, c, &o)
	}
	// A long value goes as it is, with the rest of the operation in a header.
	rest := o
	rest.Value = ""
	fields, err := marshal(&rest)
	if err != nil {
		return nil, err
	}
	result, reply, err := exchange[op.Result](ctx, c, request{
		method: http.MethodPut, path: keyPath(o.Key), body: []byte(o.Value), profile: op.Describe(&o),
		header: http.Header{"Content-Type": {"application/octet-stream"}, "Kv-Fields": {base64.RawURLEncoding.EncodeToString(fields)}},
	})
	if err == nil {
		result.Version = versionIn(reply.header)
	}
	return result, err
}

// Delete removes a key, whether or not it exists.
func (c *Client) Delete(ctx context.Context, o op.Delete) (*op.Result, error) {
	return call[op.Result](ctx, c, &o)
}

// Incr adds to a count, and returns the entry with its Count.
func (c *Client) Incr(ctx context.Context, o op.Incr) (*op.Result, error) {
	return call[op.Result](ctx, c, &o)
}

// Touch changes a key's expiry, and returns the entry. A large value is left out of it.
func (c *Client) Touch(ctx context.Context, o op.Touch) (*op.Result, error) {
	result, err := call[op.Result](ctx, c, &o)
	if errors.Is(err, op.ErrLargeValue) {
		return call[op.Result](ctx, c, forLargeValue(&o))
	}
	if errors.Is(err, op.ErrIdempotencyMismatch) { // this may repeat a touch that was sent in that form
		if first, repeatErr := call[op.Result](ctx, c, forLargeValue(&o)); repeatErr == nil {
			return first, nil
		}
	}
	return result, err
}

// Patch changes part of a JSON object, atomically, and returns the entry.
func (c *Client) Patch(ctx context.Context, o op.Patch) (*op.Result, error) {
	return call[op.Result](ctx, c, &o)
}

// Check returns op.ErrConditionFailed unless a condition holds.
func (c *Client) Check(ctx context.Context, o op.Check) (*op.Result, error) {
	return call[op.Result](ctx, c, &o)
}

// Update replaces a key's value with what change makes of its entry, which is
// nil if there is none. Expiry, type and meta stay. If another writer gets in
// between, change is called again, until ctx ends. Its error is returned as it is.
func (c *Client) Update(ctx context.Context, key string, change func(current *op.Entry) (string, error)) (*op.Result, error) {
	for n := 1; ; n++ {
		var current *op.Entry
		put := op.Put{Key: key, If: op.IfAbsent()}
		found, err := c.Get(ctx, op.Get{Key: key})
		if err == nil {
			current = &found.Entry
			put.If, put.TTL, put.Type, put.Meta = op.IfVersion(current.Version), op.Keep, current.Type, current.Meta
		} else if !errors.Is(err, op.ErrNotFound) {
			return nil, err
		}
		if put.Value, err = change(current); err != nil {
			return nil, err
		}
		result, err := c.Put(ctx, put)
		if !errors.Is(err, op.ErrConditionFailed) || !rest(ctx, min(n, 3), "") {
			return result, err
		}
	}
}
