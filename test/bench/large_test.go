package bench

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

var largeBytes = flag.Int64("large-bytes", op.MaxLargeValue, "the size of the values in BenchmarkLargeValues")

// largeKeys is how many values each side stores. They are read several times, since one read's time can differ by half.
const largeKeys = 3

// A repeated block is a large value that costs next to nothing to make.
type repeated []byte

func (r repeated) ReadAt(p []byte, offset int64) (int, error) {
	for n := 0; n < len(p); {
		n += copy(p[n:], r[(offset+int64(n))%int64(len(r)):])
	}
	return len(p), nil
}

// A carrier sends one large value to servers, and checks what comes back.
type carrier struct {
	*testing.B
	block repeated
	sum   uint32
}

func newCarrier(b *testing.B) carrier {
	c := carrier{B: b, block: make(repeated, 1<<20+1)} // an odd length shows a misplaced buffer
	_, _ = rand.NewChaCha8([32]byte{}).Read(c.block)
	hash := crc32.NewIEEE()
	_, _ = io.Copy(hash, c.value())
	c.sum = hash.Sum32()
	return c
}

func (c carrier) value() *io.SectionReader { return io.NewSectionReader(c.block, 0, *largeBytes) }

func (c carrier) send(method, url string, body io.Reader, length int64, to io.Writer) {
	r, _ := http.NewRequest(method, url, body) // the URL is a server's own
	r.ContentLength = length
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		c.Error(err)
		return
	}
	defer reply.Body.Close()
	if _, err := io.Copy(to, reply.Body); err != nil || reply.StatusCode != http.StatusOK {
		c.Errorf("%s got %s (%v)", method, reply.Status, err)
	}
}

func (c carrier) put(url string) { c.send(http.MethodPut, url, c.value(), *largeBytes, io.Discard) }

func (c carrier) get(url string) {
	hash := crc32.NewIEEE()
	if c.send(http.MethodGet, url+"?raw", nil, 0, hash); hash.Sum32() != c.sum {
		c.Errorf("other bytes came back from %s", url)
	}
}

// upload puts the value by a signed URL.
func (c carrier) upload(base, key string) {
	post := func(kind, fields string, to io.Writer) {
		c.send(http.MethodPost, base+"/_/"+kind, strings.NewReader(fields), int64(len(fields)), to)
	}
	var reply bytes.Buffer
	var target struct{ Data op.UploadTarget }
	post("upload", fmt.Sprintf(`{"key":%q,"size":%d}`, key, *largeBytes), &reply)
	if err := json.Unmarshal(reply.Bytes(), &target); err != nil {
		c.Error(err)
		return
	}
	c.put(base + target.Data.URL)
	post("put", fmt.Sprintf(`{"key":%q,"upload":%q}`, key, target.Data.Upload), io.Discard)
}

// bareFiles is the least that a handler does to write and sync a file, or to serve it.
func bareFiles(dir string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := filepath.Join(dir, filepath.Base(r.URL.Path))
		if r.Method == http.MethodGet {
			http.ServeFile(w, r, path)
			return
		}
		file, err := os.Create(path)
		if err == nil {
			defer file.Close()
			_, err = io.Copy(file, r.Body)
		}
		if err != nil || file.Sync() != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}
}

// BenchmarkLargeValues streams 1 GiB to and from ringkv serve on disk, and a bare handler, in turn.
// It then reads the value from a snapshot, and weighs a fresh server during eight transfers at once.
func BenchmarkLargeValues(b *testing.B) {
	c := newCarrier(b)
	bare := httptest.NewServer(bareFiles(b.TempDir()))
	defer bare.Close()
	server := rig.Serve(b, "KV_STORE=disk")
	speed := func(f *figure, transfer func(string), url string) {
		start := time.Now()
		transfer(url)
		f.samples = append(f.samples, float64(*largeBytes>>20)/time.Since(start).Seconds())
	}
	for _, way := range []struct {
		work     string
		transfer func(string)
		rounds   int
	}{{"PUT of 1 GiB, disk", c.put, largeKeys}, {"GET of 1 GiB, disk", c.get, 5 * largeKeys}} {
		ours, theirs := figure{unit: "MiB/s"}, figure{name: "bare handler", unit: "MiB/s"}
		for round := range way.rounds {
			key := round % largeKeys
			speed(&ours, way.transfer, fmt.Sprint(server.URL, "/", key))
			speed(&theirs, way.transfer, fmt.Sprint(bare.URL, "/", key))
		}
		compare(b, way.work, ours, theirs)
	}

	restored := b.TempDir()
	unpack := exec.Command("sh", "-c", `curl -sf "$0/_/snapshot" | tar -x -C "$1"`, server.URL, restored)
	if out, err := unpack.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	server = rig.Serve(b, "KV_STORE=disk", "KV_DIR="+restored)
	before := server.PeakMiB(b)
	var transfers sync.WaitGroup
	for i := range 2 {
		transfers.Go(func() { c.put(fmt.Sprint(server.URL, "/streamed-", i)) })
		transfers.Go(func() { c.upload(server.URL, fmt.Sprint("uploaded-", i)) })
		transfers.Go(func() { c.get(server.URL + "/0") })
		transfers.Go(func() { c.get(server.URL + "/1") })
	}
	transfers.Wait()
	c.get(server.URL + "/uploaded-0")
	report(b, "Memory added by eight transfers of 1 GiB", single(float64(server.PeakMiB(b)-before), "MiB"))
}
