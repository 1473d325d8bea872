package dynamo

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

// A transport is the SDK's HTTP client. It follows no redirect.
type transport struct{ http.RoundTripper }

func newTransport(options Options) transport {
	return transport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSClientConfig:     &tls.Config{RootCAs: trustedRoots(options)},
		TLSHandshakeTimeout: sendTimeout,
		MaxIdleConnsPerHost: 64,
		// A write on a connection that is dropped just then has an unknown outcome,
		// and DynamoDB drops idle ones after about a minute.
		IdleConnTimeout:    30 * time.Second,
		DisableCompression: true,
	}}
}

// trustedRoots returns nil for the system's.
func trustedRoots(options Options) *x509.CertPool {
	// This is where the SDK's loader leaves AWS_CA_BUNDLE, or a profile's ca_bundle.
	if client, ok := options.Config.HTTPClient.(*awshttp.BuildableClient); ok {
		if settings := client.GetTransport().TLSClientConfig; settings != nil && settings.RootCAs != nil {
			return settings.RootCAs
		}
	}
	if options.RootsFile == "" {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	text, _ := os.ReadFile(options.RootsFile) // without it, the system's roots remain
	roots.AppendCertsFromPEM(text)
	return roots
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: sendTimeout}).DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		// Closing then resets, so the kernel cannot deliver a write long after its time-out.
		err = tcp.SetLinger(0)
	}
	return conn, err
}

// discardIfClosed closes a connection that the other end has closed, so that
// nothing can be written to it, and reports whether it did. net/http notices
// that by itself only in a process that runs, and Lambda freezes an idle one.
func discardIfClosed(conn net.Conn) bool {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	closed := false
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { closed = peerHasClosed(fd) })
	}
	if err == nil && !closed {
		return false
	}
	_ = conn.Close() // it fails only if it is closed already
	return true
}

// maxCopiedBody is above any call to the table, and any value that is in memory anyway.
const maxCopiedBody = 8 << 20

// Do keeps net/http away from the SDK's body once that is sent. The SDK closes it as soon as
// a reply begins, and if net/http looks at it after that, it drops the connection in mid-reply.
// A small body is copied, which also covers a reply that comes early.
func (t transport) Do(r *http.Request) (*http.Response, error) {
	switch {
	case r.ContentLength > maxCopiedBody:
		r.Body = io.NopCloser(io.LimitReader(r.Body, r.ContentLength))
	case r.ContentLength > 0:
		body := make([]byte, r.ContentLength)
		if _, err := io.ReadFull(r.Body, body); err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	return t.RoundTrip(r)
}
