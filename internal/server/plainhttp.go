package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// Read answers a client that sends plain HTTP where TLS is expected. A handshake
// that fails for any reason ends the connection.
func (c *connection) Read(p []byte) (int, error) {
	secure, ok := c.Conn.(*tls.Conn)
	if !ok {
		return c.Conn.Read(p)
	}
	err := secure.Handshake()
	if err == nil {
		return secure.Read(p)
	}
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil && !c.toldOfTLS {
		c.toldOfTLS = true
		c.askForTLS(plain.Conn)
	}
	return 0, io.EOF
}

func (c *connection) askForTLS(client io.Writer) {
	const reply = "HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
	e := op.Errorf(op.ErrInvalid, "this server speaks HTTPS; use an https:// URL")
	requestlog.Failure(context.Background(), c.log, requestlog.Request{Via: "HTTP"}, e)
	body, _ := wire.Marshal(e)                         // an *op.Error always marshals
	_, _ = fmt.Fprintf(client, reply, len(body), body) // the connection closes either way
}
