package durability_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store/disk"
	"github.com/ringkv/ringkv/test/rig"
)

const largeSize = op.MaxValue + 1<<20

// filesIn returns the files of objects, whole or in part, in a data folder.
func filesIn(t *testing.T, dir, subfolder string) []string {
	files, err := filepath.Glob(filepath.Join(dir, "*", subfolder))
	check(t, err)
	return files
}

// beginPut sends most of a large value, and returns once the server has begun its file. cut ends the connection.
func beginPut(t *testing.T, s *rig.Server, dir, url string) (cut func()) {
	body, feed := io.Pipe()
	r, err := http.NewRequest(http.MethodPut, url, body)
	check(t, err)
	r.ContentLength = largeSize
	go func() {
		if reply, err := http.DefaultClient.Do(r); err == nil {
			reply.Body.Close()
		}
	}()
	_, err = io.WriteString(feed, noise("never whole", largeSize-1))
	check(t, err)
	s.Await(t, "the object's file", func() bool { return len(filesIn(t, dir, "incoming/*")) == 1 })
	return func() { feed.CloseWithError(errors.New("cut")) }
}

func beginUpload(t *testing.T, s *rig.Server, l *ledger) (url string) {
	_, reply, err := l.send(http.MethodPost, s.URL+"/_/upload", `{"key":"k","size":`+strconv.Itoa(largeSize)+"}")
	check(t, err)
	var target struct{ Data op.UploadTarget }
	check(t, json.Unmarshal([]byte(reply), &target))
	return s.URL + target.Data.URL
}

// maintainForADay runs a stopped server's maintenance by a clock that races ahead.
func maintainForADay(t *testing.T, dir string) {
	engine, err := disk.Open(disk.Options{Dir: dir})
	check(t, err)
	defer engine.Close()
	now := time.Now()
	m, err := core.NewManager(nil, core.WithStore(engine), core.WithClock(func() time.Time { return now }))
	check(t, err)
	for range 24 {
		now = now.Add(time.Hour)
		_, err := m.Maintain(context.Background(), time.Minute)
		check(t, err)
	}
}

// The upload is interrupted by a kill, a cut connection or a full disk.
func TestALargeValueThatIsInterruptedChangesNothingAndLeavesNothing(t *testing.T) {
	dir, l := t.TempDir(), newLedger()
	s := rig.Serve(t, onDisk(dir)...)
	l.write(s, "k", noise("old", largeSize))
	direct := func() string { return s.URL + "/k" }
	signed := func() string { return beginUpload(t, s, l) }
	restart := func() {
		if strings.Contains(s.Log(), "permit=") {
			t.Errorf("the log has a signed URL: %s", s.Log())
		}
		s.Kill()
		s = rig.Serve(t, onDisk(dir)...)
		l.audit(t, s)
	}
	for _, url := range []func() string{direct, signed} {
		beginPut(t, s, dir, url())()
		s.Await(t, "the removal of the part", func() bool { return len(filesIn(t, dir, "incoming/*")) == 0 })
		l.audit(t, s)

		cut := beginPut(t, s, dir, url())
		restart()
		cut()
	}
	if status, _, err := l.send(http.MethodPut, signed(), noise("never committed", largeSize)); status != http.StatusOK {
		t.Fatal(status, err)
	}
	restart()
	check(t, s.Stop())

	// A limit on file size is a disk that fills up with no warning.
	cmd := exec.Command("sh", "-c", `ulimit -f 4096 && exec "$0" serve --addr 127.0.0.1:0`, rig.Build(t, "cmd/ringkv"))
	cmd.Env = rig.Env(onDisk(dir)...)
	p := rig.Start(t, cmd)
	s = &rig.Server{Process: p, URL: p.AwaitLog(t, `listening on (http://[\d.]+:\d+)\D`)[1]}
	if status, _, _ := l.send(http.MethodPut, direct(), noise("too much", largeSize)); status == http.StatusOK {
		t.Error("a value was stored that the disk refused")
	}
	l.audit(t, s)
	check(t, s.Stop())

	maintainForADay(t, dir)
	if parts, objects := filesIn(t, dir, "incoming/*"), filesIn(t, dir, "objects/*/*"); len(parts) != 0 || len(objects) != 1 {
		t.Errorf("left after maintenance: %q and %q", parts, objects)
	}
	l.audit(t, rig.Serve(t, onDisk(dir)...))
}

func TestASnapshotKeepsALargeValueThatIsRemovedWhileItIsSent(t *testing.T) {
	dir, l := t.TempDir(), newLedger()
	s := rig.Serve(t, onDisk(dir)...)
	l.write(s, "k", noise("kept", largeSize))
	check(t, s.Stop())

	engine, err := disk.Open(disk.Options{Dir: dir})
	check(t, err)
	defer engine.Close()
	restored := t.TempDir()
	unpack := exec.Command("tar", "-x", "-C", restored)
	archive, err := unpack.StdinPipe()
	check(t, err)
	check(t, unpack.Start())
	check(t, engine.Snapshot(t.Context(), func(int64) io.Writer {
		objects, err := engine.Objects(t.Context(), "")
		check(t, err)
		check(t, engine.RemoveObject(t.Context(), objects[0].Name))
		return archive
	}))
	check(t, archive.Close())
	check(t, unpack.Wait())
	l.audit(t, rig.Serve(t, onDisk(restored)...))
}
