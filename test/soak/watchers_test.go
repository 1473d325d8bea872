//go:build soak

package soak

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// If watchers held up the read or the write, some would run out of time before the change.
func TestAThousandWatchersOfServeHearOfAWrite(t *testing.T) {
	server := rig.Serve(t, "KV_STORE=disk", "KV_DIR="+t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c, err := client.New(server.URL, client.Options{})
	must(err)
	var journal *op.Journal
	server.Await(t, "the journal", func() bool {
		journal, err = c.CreateJournal(t.Context(), op.JournalCreate{Name: "flags", Prefix: "flags:"})
		must(err)
		return journal.State == op.JournalReady
	})
	body := fmt.Sprintf(`{"key":"flags:a","after":%d,"wait":"25s"}`, journal.Revision)
	watchers := make([]net.Conn, 1000)
	for i := range watchers {
		watchers[i], err = net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
		must(err)
		defer watchers[i].Close()
		_, err = fmt.Fprintf(watchers[i], "POST /_/changes HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
		must(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), op.MaxWait)
	defer cancel()
	_, err = c.History(ctx, op.History{Key: "flags:a"})
	must(err)
	_, err = c.Put(ctx, op.Put{Key: "flags:a", Value: "on"})
	must(err)
	for i, conn := range watchers {
		reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(err)
		if heard, err := io.ReadAll(reply.Body); err != nil || !strings.Contains(string(heard), `"kind":"put"`) {
			t.Fatalf("watcher %d got %s (%v)", i, heard, err)
		}
	}
}
