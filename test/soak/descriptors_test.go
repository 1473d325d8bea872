//go:build soak

package soak

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// The writes fill more than a memtable, so the engine has to open new files.
func TestIdleConnectionsLeaveTheStoreItsDescriptors(t *testing.T) {
	cmd := exec.Command("sh", "-c", `ulimit -n 1024 && exec "$0" serve --addr 127.0.0.1:0 --dir "$1"`, rig.Build(t, "cmd/ringkv"), t.TempDir())
	cmd.Env = rig.Env()
	server := rig.Start(t, cmd)
	l := &load{t: t, http: &http.Client{Timeout: time.Minute}, address: server.AwaitLog(t, `listening on http://(\S+) `)[1]}
	for range 1100 {
		conn, err := net.Dial("tcp", l.address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprint(conn, "GET /_/health HTTP/1.1\r\nHost: localhost\r\n\r\n")
	}
	for i := range 12 {
		if status, body := l.put(fmt.Sprint("/key-", i), "value", op.MaxValue); status != http.StatusOK {
			t.Fatal(status, body)
		}
	}
	if log := server.Log(); strings.Contains(log, "too many open files") {
		t.Errorf("the server ran out of descriptors: %.500s", log)
	}
}
