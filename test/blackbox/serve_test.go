package blackbox

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
)

// wire is a bare connection, for requests that net/http's client will not make.
type wire struct {
	*net.TCPConn
	t       *testing.T
	replies *bufio.Reader
}

// beginPut sends a PUT up to the end of its headers.
func beginPut(t *testing.T, server *rig.Server, path, headers string) wire {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(conn, "PUT %s HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n", path, headers)
	return wire{conn.(*net.TCPConn), t, bufio.NewReader(conn)}
}

func (w wire) reply() reply {
	w.t.Helper()
	resp, err := http.ReadResponse(w.replies, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		w.t.Fatal(err)
	}
	return reply{t: w.t, what: "PUT", status: resp.StatusCode, header: resp.Header, body: string(body)}
}

func TestServeRefusesBrokenRequests(t *testing.T) {
	t.Parallel()
	server := rig.Serve(t, inMemory)

	// The last chunk never comes, so only the limit can end this request.
	endless := beginPut(t, server, "/broken", "Transfer-Encoding: chunked")
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for range 8 {
			fmt.Fprintf(endless, "%x\r\n%s\r\n", 1<<20, make([]byte, 1<<20))
		}
	}()
	endless.reply().fails(413, "too_large")
	endless.Close()
	<-sent

	beginPut(t, server, "/broken", "Content-Length: 1000000000000").reply().fails(413, "too_large")
	beginPut(t, server, "/broken%zz", "Content-Length: 0").reply().is(400)

	cut := beginPut(t, server, "/broken", "Content-Length: 10")
	fmt.Fprint(cut, "half")
	_ = cut.CloseWrite()
	cut.reply().fails(400, "invalid", "body")

	c := connect(t, server)
	c.lacks("broken")
	c.lacks("broken%zz")
}

func TestServeFinishesARequestOnSIGTERM(t *testing.T) {
	t.Parallel()
	server := rig.Serve(t)
	w := beginPut(t, server, "/late", "Content-Length: 1\r\nExpect: 100-continue")
	w.reply().is(100)

	stopped := make(chan error, 1)
	go func() { stopped <- server.Stop() }()
	server.Await(t, "the port to close", func() bool { return !rig.Listening(w.RemoteAddr().String()) })
	fmt.Fprint(w, "v")
	w.reply().equals(`{"data":{"key":"late","stored":true}}`)
	if err := <-stopped; err != nil {
		t.Errorf("serve ended with %v", err)
	}
}
