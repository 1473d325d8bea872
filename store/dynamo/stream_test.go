package dynamo

import (
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringkv/ringkv/store"
)

// A pacedBody has bytes without end, and notes how far it ever was ahead of the server.
type pacedBody struct {
	sent, lead int64
	received   atomic.Int64
}

func (b *pacedBody) Read(p []byte) (int, error) {
	b.sent += int64(len(p))
	b.lead = max(b.lead, b.sent-b.received.Load())
	return len(p), nil
}

func (b *pacedBody) Write(p []byte) (int, error) {
	b.received.Add(int64(len(p)))
	return len(p), nil
}

// The emulator has no TLS, over which the SDK frames a stream in another way.
func TestAStreamOverTLSIsNotHeldInMemory(t *testing.T) {
	const size = 96 << 20
	body := &pacedBody{}
	var completed atomic.Int64
	url, rootsFile := serveTLS(t, func(_ http.ResponseWriter, r *http.Request) {
		n, err := io.Copy(body, httputil.NewChunkedReader(r.Body))
		trailer := r.Header.Get("X-Amz-Trailer")
		if err == nil && n == size && strings.Contains(trailer, "crc32") {
			completed.Add(1)
		}
		_, _ = io.Copy(io.Discard, r.Body)
	})
	options := optionsAt(url)
	options.RootsFile = rootsFile
	bucket := New(options).ObjectStore

	_, err := bucket.Create(t.Context(), store.NewObject{Name: "right", Size: size}, io.LimitReader(body, size))
	if err != nil || completed.Load() != 1 || body.lead > size/2 {
		t.Errorf("got %v; %d uploads came whole with a checksum, and %d bytes were held", err, completed.Load(), body.lead)
	}
	_, err = bucket.Create(t.Context(), store.NewObject{Name: "long", Size: size}, &pacedBody{})
	if !errors.Is(err, store.ErrMismatch) || completed.Load() != 1 {
		t.Errorf("a body that is too long gives %v, and %d uploads came whole", err, completed.Load())
	}
}
