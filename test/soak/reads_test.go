//go:build soak

package soak

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// Each of these requests is small, has a reply of at most 6 MB, and but for the get looks at 200 MiB of values.
func TestSmallReadsOfLargeValuesStayWithinMemory(t *testing.T) {
	const clients, keys, mostMiB = 32, 64, 900
	var nodes, gets []string
	for i := range keys {
		nodes, gets = append(nodes, fmt.Sprint("node-", i)), append(gets, fmt.Sprintf(`{"op":"get","key":"k%d"}`, i))
	}
	cmd := exec.Command(rig.Build(t, "cmd/ringkv"), "serve", "--addr", "127.0.0.1:0", "--dir", t.TempDir(), "--nodes", strings.Join(nodes, ","))
	cmd.Env = rig.Env()
	l := &load{t: t, http: &http.Client{}, address: rig.Start(t, cmd).AwaitLog(t, `listening on http://(\S+) `)[1]}
	value := make([]byte, op.MaxValue)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	for i := range keys {
		if status, body := l.call("PUT", fmt.Sprint("/k", i), bytes.NewReader(value), len(value)); status != http.StatusOK {
			t.Fatal(status, body)
		}
	}
	for _, c := range []struct {
		kind, body string
		status     int
	}{
		{"txn", `{"ops":[` + strings.Join(gets[:op.MaxTxn], ",") + `]}`, http.StatusRequestEntityTooLarge},
		{"batch", `{"ops":[` + strings.Join(gets, ",") + `]}`, http.StatusOK},
		{"get", `{"key":"k1"}`, http.StatusOK},
		{"list", `{"limit":1,"values":true}`, http.StatusOK},
	} {
		var running sync.WaitGroup
		for range clients {
			running.Go(func() {
				status, body := l.call("POST", "/_/"+c.kind, strings.NewReader(c.body), len(c.body))
				if status != c.status && status != http.StatusServiceUnavailable {
					t.Errorf("%s: %d %s", c.kind, status, body)
				}
			})
		}
		l.done = make(chan struct{})
		go func() { running.Wait(); close(l.done) }()
		peak := 0
		for more := true; more; {
			more = l.rest(100 * time.Millisecond)
			peak = max(peak, residentMiB(t, cmd.Process.Pid))
		}
		refused := l.turnedAway.Swap(0)
		if t.Logf("%s: a peak of %d MiB; %d of %d refused", c.kind, peak, refused, clients); peak > mostMiB || refused == clients {
			t.Errorf("%s: want at most %d MiB, and some answers", c.kind, mostMiB)
		}
	}
}
