package buildcache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/scratch"
)

// restTime is how long a store that has failed is left alone, so that a build does not wait for it at each step.
const restTime = time.Minute

// Totals say what a cache has done.
type Totals struct {
	Hits, Misses, Uploads int
	// Downloaded and Uploaded are bytes.
	Downloaded, Uploaded int64
}

// An artifact is what a tool keeps under one name.
type artifact struct {
	// headers are those of the upload that its tool wants back.
	headers map[string]string
	size    int64
	// bytes is nil if only the rest was asked for.
	bytes *scratch.File
}

// A shelf keeps artifacts in the store. It hides every failure: a read misses, and a write is skipped.
type shelf struct {
	client  *client.Client
	options Options

	mu     sync.Mutex
	totals Totals
	// said holds the formats of the warnings that have been given.
	said map[string]bool
	// readOnly is set once the token has been refused a write.
	readOnly bool
	// restUntil is when the store is asked again.
	restUntil time.Time
}

// get returns nil for a miss. The caller closes the artifact's bytes. They have all come by then, since a
// download that broke off later would reach the tool as an error.
func (s *shelf) get(ctx context.Context, name string, withBytes bool) *artifact {
	var found *artifact
	if !s.isResting() {
		var err error
		if found, err = s.download(ctx, name, withBytes); err != nil && !errors.Is(err, op.ErrNotFound) {
			s.noteFailure(ctx, err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !withBytes:
	case found == nil:
		s.totals.Misses++
	default:
		s.totals.Hits++
		s.totals.Downloaded += found.size
	}
	return found
}

func (s *shelf) download(ctx context.Context, name string, withBytes bool) (*artifact, error) {
	entry, value, err := s.client.Download(ctx, op.Get{Key: s.options.Prefix + name})
	if err != nil {
		return nil, err
	}
	defer value.Close()
	found := &artifact{size: int64(entry.Size)}
	_ = json.Unmarshal(entry.Meta, &found.headers) // most entries have no meta
	if withBytes {
		if found.bytes, _, err = scratch.Copy(value); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// put stores an artifact, if it can. With once, it keeps one that is there.
func (s *shelf) put(ctx context.Context, name string, headers map[string]string, body io.Reader, once bool) {
	s.mu.Lock()
	readOnly := s.readOnly
	s.mu.Unlock()
	if readOnly || s.isResting() {
		return
	}
	o := op.Put{Key: s.options.Prefix + name, TTL: s.options.TTL}
	if once {
		o.If = op.IfAbsent()
	}
	if len(headers) > 0 {
		o.Meta, _ = json.Marshal(headers) // strings always marshal
	}
	counted := &countingReader{Reader: body}
	_, err := s.client.PutFrom(ctx, o, counted, client.UploadOptions{})
	switch {
	case err == nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.totals.Uploads++
		s.totals.Uploaded += counted.count
	case errors.Is(err, op.ErrConditionFailed): // another build was first
	case errors.Is(err, op.ErrForbidden):
		s.mu.Lock()
		s.readOnly = true
		s.mu.Unlock()
		s.sayOnce("the token may not write under %q, so uploads are skipped", s.options.Prefix)
	case errors.Is(err, op.ErrTooLarge):
		s.sayOnce("warning: an artifact of %d bytes is not cached: %v", counted.count, err)
	default:
		s.noteFailure(ctx, err)
	}
}

func (s *shelf) isResting() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.restUntil)
}

// noteFailure lets the store rest if it did not answer. A refusal is quick, and may concern one artifact alone.
func (s *shelf) noteFailure(ctx context.Context, err error) {
	if ctx.Err() != nil { // the tool has stopped waiting
		return
	}
	if errors.Is(err, op.ErrUnavailable) || errors.Is(err, op.ErrOutcomeUnknown) || errors.Is(err, op.ErrThrottled) {
		s.mu.Lock()
		s.restUntil = time.Now().Add(restTime)
		s.mu.Unlock()
	}
	s.sayOnce("warning: the cache has failed, and the build goes on without it where it must: %v", err)
}

func (s *shelf) sayOnce(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.said[format] {
		s.said[format] = true
		s.options.Say(fmt.Sprintf(format, args...))
	}
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}
