package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"golang.org/x/net/netutil"
)

// A front is how the server meets its clients.
type front struct {
	limits limits
	// certificate is nil for plain HTTP.
	certificate *certificate
	log         *slog.Logger
}

// newFront reads the process's limits and the certificate, if one is set.
func newFront(get func(variable string) string, log *slog.Logger) (f front, err error) {
	f.log = log
	if f.limits, err = processLimits(); err != nil {
		return f, err
	}
	f.certificate, err = readCertificate(get("KV_TLS_CERT"), get("KV_TLS_KEY"))
	return f, err
}

// serve answers on listener until ctx ends, and then lets the requests in flight finish.
func (f front) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	listener = netutil.LimitListener(listener, f.limits.connections)
	if f.certificate != nil {
		listener = tls.NewListener(listener, f.certificate.config())
		background.Go(func() { f.certificate.renew(ctx, f.log) })
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      replyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(f.log.Handler(), slog.LevelError),
	}
	conns := &connections{Listener: listener, log: f.log, open: map[*connection]bool{}}
	conns.track(server)
	background.Go(func() { conns.shedIdle(ctx, f.limits.connections) })

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(conns) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	err := server.Shutdown(stopping)
	if errors.Is(err, context.DeadlineExceeded) {
		err = server.Close() // only stalled clients are left
	}
	if served := <-failed; !errors.Is(served, http.ErrServerClosed) {
		return served
	}
	return err
}
