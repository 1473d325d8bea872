package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/internal/base/sleep"
)

// renewalInterval is how often the certificate's files are read again.
const renewalInterval = 5 * time.Second

// A certificate is the last usable pair that was read from two files.
type certificate struct {
	certFile, keyFile string
	pair              atomic.Pointer[tls.Certificate]
}

// readCertificate returns nil if neither file is named.
func readCertificate(certFile, keyFile string) (*certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("HTTPS needs both KV_TLS_CERT and KV_TLS_KEY, and only one is set")
	}
	c := &certificate{certFile: certFile, keyFile: keyFile}
	_, err := c.read()
	return c, err
}

func (c *certificate) read() (changed bool, err error) {
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		// A value that is no path may be the key itself, so it is not echoed.
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			variable := "KV_TLS_KEY"
			if failure.Path == c.certFile {
				variable = "KV_TLS_CERT"
			}
			return false, fmt.Errorf("cannot read the file that %s names: %w", variable, failure.Err)
		}
		return false, fmt.Errorf("KV_TLS_CERT and KV_TLS_KEY must name a certificate and its unencrypted key, in PEM: %w", err)
	}
	old := c.pair.Swap(&pair)
	return old == nil || !slices.EqualFunc(old.Certificate, pair.Certificate, bytes.Equal), nil
}

// renew runs until ctx ends. Files that cannot be used, as between the writes of a
// new certificate and of its key, leave the old pair in service.
func (c *certificate) renew(ctx context.Context, log *slog.Logger) {
	logged := ""
	for sleep.For(ctx, renewalInterval) == nil {
		changed, err := c.read()
		switch {
		case err == nil:
			logged = ""
			if changed {
				log.Info("serving a renewed certificate")
			}
		case err.Error() != logged:
			logged = err.Error()
			log.Error("still serving the old certificate", "error", err)
		}
	}
}

func (c *certificate) config() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.pair.Load(), nil },
	}
}
