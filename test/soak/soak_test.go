//go:build soak

// Package soak holds the built server under overload.
package soak

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/server"
	"github.com/ringkv/ringkv/test/rig"
)

var length = flag.Duration("soak", 8*time.Second, "how long to load each engine")

const (
	// These add up to 256 connections.
	stalled, slow, large, small = 128, 16, 80, 32

	// At the end only the large and small clients are connected. A goroutine left
	// behind by each of the others would pass this.
	maxGoroutines = large + small + 128
)

// maxResidentMiB follows from the limits in internal/admission, for the load's one token.
func maxResidentMiB(engine string) int {
	const (
		value    = op.MaxValue >> 20
		inFlight = 2 * 64     // its bodies and replies, each beside the value that it spells
		running  = 32 * value // the reads whose replies are not yet counted
		stored   = (large/4+1)*value + 16
		program  = 64 // code, stacks and the connections' buffers
		diskHeap = server.DiskHeapBytes >> 20
	)
	if engine == "disk" { // The collector aims at this limit, and the running reads can outpace it.
		return diskHeap + running
	}
	encoding := min(8, runtime.NumCPU()) * 3 * value
	return 2*(inFlight+running+encoding+stored) + program // The collector lets the heap grow to twice its use.
}

var filler = bytes.Repeat([]byte("x"), op.MaxValue)

// A load is the clients of one server, and what they were told.
type load struct {
	t       *testing.T
	address string
	http    *http.Client
	done    chan struct{}
	// acknowledged maps a key to the stamp that its value must start with.
	acknowledged                     sync.Map
	smallDone, largeDone, turnedAway atomic.Int64
}

// call returns status 0 if the exchange broke off.
func (l *load) call(method, path string, body io.Reader, size int) (status int, start string) {
	r, _ := http.NewRequest(method, "http://"+l.address+path, body)
	r.ContentLength = int64(size)
	reply, err := l.http.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer reply.Body.Close()
	head, _ := io.ReadAll(io.LimitReader(reply.Body, 200))
	if _, err := io.Copy(io.Discard, reply.Body); err != nil {
		return 0, err.Error()
	}
	if reply.StatusCode == http.StatusServiceUnavailable {
		l.turnedAway.Add(1)
		if reply.Header.Get("Retry-After") == "" || !bytes.Contains(head, []byte(`"unavailable"`)) {
			l.t.Errorf("a 503 with headers %v and body %s", reply.Header, head)
		}
	}
	return reply.StatusCode, string(head)
}

func (l *load) put(path, stamp string, size int) (int, string) {
	return l.call("PUT", path, io.MultiReader(strings.NewReader(stamp), bytes.NewReader(filler[len(stamp):size])), size)
}

// rest pauses, and reports whether the load goes on.
func (l *load) rest(d time.Duration) bool {
	select {
	case <-l.done:
		return false
	case <-time.After(d):
		return true
	}
}

// smallClient is never refused. Of its keys, half stay and half expire.
func (l *load) smallClient(id int) {
	for n, more := 0, true; more; n, more = n+1, l.rest(20*time.Millisecond) {
		key := fmt.Sprintf("/small-%d-%d", id, n)
		for path, size := range map[string]int{key: 100, key + "-brief?ttl=0.2": 4 << 10} {
			if status, body := l.put(path, key, size); status != http.StatusOK {
				l.t.Errorf("PUT %s: %d %s", path, status, body)
				return
			}
			l.smallDone.Add(1)
		}
		l.acknowledged.Store(key, key)
	}
}

// largeClient writes or reads 4 MiB. A refused write must leave the acknowledged value.
func (l *load) largeClient(id int) {
	key := fmt.Sprintf("/large-%d", id)
	for n, more := 0, true; more; n, more = n+1, l.rest(500*time.Millisecond) {
		var status int
		var body string
		if stamp := fmt.Sprint(n, ";"); id%4 != 0 {
			status, body = l.call("GET", "/shared", nil, 0)
		} else if status, body = l.put(key, stamp, op.MaxValue); status == http.StatusOK {
			l.acknowledged.Store(key, stamp)
		} else if status == 0 {
			l.acknowledged.Delete(key) // it may have happened
			return
		}
		if status == http.StatusOK {
			l.largeDone.Add(1)
		} else if status != http.StatusServiceUnavailable && status != 0 {
			l.t.Errorf("a large request: %d %s", status, body)
		}
	}
}

// badClient starts a large upload or download, trickles or stalls, hangs up, and comes again.
func (l *load) badClient(id int, trickle bool) {
	for more := true; more; more = l.rest(500 * time.Millisecond) {
		conn, err := net.Dial("tcp", l.address)
		if err != nil {
			l.t.Error(err)
			return
		}
		// Errors are expected from here on: the server may refuse or cut off.
		_ = conn.SetDeadline(time.Now().Add(3 * time.Second))
		step := func() { _, _ = conn.Write(filler[:1024]) }
		if id%2 == 0 {
			fmt.Fprintf(conn, "PUT /unfinished HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", op.MaxValue)
			_, _ = conn.Write(filler[:op.MaxValue/2])
		} else {
			fmt.Fprint(conn, "GET /shared HTTP/1.1\r\nHost: localhost\r\n\r\n")
			reader := bufio.NewReader(conn)
			step = func() { _, _ = reader.Discard(1024) }
		}
		for i := 0; i < 20 && l.rest(100*time.Millisecond); i++ {
			if trickle {
				step()
			}
		}
		conn.Close()
	}
}

// verify reads back all that was acknowledged.
func (l *load) verify(server *rig.Process) (keys int) {
	for key, stamp := range l.acknowledged.Range {
		var status int
		var body string
		server.Await(l.t, "the overload to end", func() bool {
			status, body = l.call("GET", key.(string)+"?raw", nil, 0)
			return status != http.StatusServiceUnavailable
		})
		if status != http.StatusOK || !strings.HasPrefix(body, stamp.(string)+"x") {
			l.t.Fatalf("%s was acknowledged as %q, and reads %d %s", key, stamp, status, body)
		}
		keys++
	}
	if status, _ := l.call("GET", "/unfinished", nil, 0); status != http.StatusNotFound {
		l.t.Errorf("an unfinished upload reads %d", status)
	}
	return keys
}

func residentMiB(t *testing.T, pid int) int {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	kib, _ := strconv.Atoi(string(bytes.TrimSpace(out)))
	if kib == 0 {
		t.Errorf("ps gave %q, %v", out, err)
	}
	return kib >> 10
}

func TestOverloadIsRefusedWithinBoundsAndLosesNothing(t *testing.T) {
	for _, engine := range []string{"memory", "disk"} {
		t.Run(engine, func(t *testing.T) { soak(t, engine) })
	}
}

func soak(t *testing.T, engine string) {
	l := &load{t: t, done: make(chan struct{}), http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: large + small}}}
	dir := t.TempDir()
	start := func() (*rig.Process, int) {
		cmd := exec.Command(rig.Build(t, "cmd/ringkv"), "serve", "--addr", "127.0.0.1:0", "--store", engine, "--dir", dir)
		p := rig.Start(t, cmd)
		l.address = p.AwaitLog(t, `listening on http://(\S+) `)[1]
		return p, cmd.Process.Pid
	}
	server, pid := start()
	if status, body := l.put("/shared", "shared", op.MaxValue); status != http.StatusOK {
		t.Fatal(status, body)
	}
	l.acknowledged.Store("/shared", "shared")

	var clients sync.WaitGroup
	stop := sync.OnceFunc(func() { close(l.done); clients.Wait() })
	defer stop()
	for id := range stalled + slow {
		clients.Go(func() { l.badClient(id, id < slow) })
	}
	for id := range large {
		clients.Go(func() { l.largeClient(id) })
	}
	for id := range small {
		clients.Go(func() { l.smallClient(id) })
	}
	var peaks [4]int
	for quarter := range peaks {
		for range 8 {
			time.Sleep(*length / 32)
			peaks[quarter] = max(peaks[quarter], residentMiB(t, pid))
		}
	}
	server.Await(t, "a 503", func() bool { return l.turnedAway.Load() > 0 })
	stop()
	if most := maxResidentMiB(engine); slices.Max(peaks[:]) > most {
		t.Errorf("resident memory passed %d MiB", most)
	}
	keys := l.verify(server)

	if err := syscall.Kill(pid, syscall.SIGQUIT); err != nil {
		t.Fatal(err)
	}
	_ = server.Wait() // SIGQUIT is a crash, with a dump
	goroutines := len(regexp.MustCompile(`(?m)^goroutine \d+ `).FindAllString(server.Log(), -1))
	if goroutines == 0 || goroutines > maxGoroutines {
		t.Errorf("the dump has %d goroutines, want 1 to %d", goroutines, maxGoroutines)
	}
	if engine == "disk" {
		server, _ = start()
		l.verify(server)
	}
	t.Logf("peak MiB by quarter %v; %d goroutines at the end; %d small and %d large requests done, %d refused; %d keys read back",
		peaks, goroutines, l.smallDone.Load(), l.largeDone.Load(), l.turnedAway.Load(), keys)
}
