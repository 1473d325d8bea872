// Package server is ringkv serve: the Lambda's handler behind a listening socket.
//
// Run opens the engine, starts maintenance, and wires the rest. A client's bytes
// pass the cap on connections and TLS (listen.go, certificate.go), then a
// connection (connections.go, plainhttp.go), and reach httpapi. Package admission
// bounds the requests, and limits.go has the other caps and the time-outs.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/base/loopback"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/internal/server/metrics"
	"github.com/ringkv/ringkv/internal/settings"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/disk"
)

const (
	defaultAddress = "127.0.0.1:8085"
	defaultMemory  = 1024 << 20
)

// Run serves until ctx ends, and then lets the requests in flight finish.
// It takes its settings from get, and writes its log to stderr. fatal must end
// the process: it is for a disk that has refused a write.
func Run(ctx context.Context, get func(variable string) string, stderr io.Writer, fatal func(error)) error {
	return run(ctx, get, stderr, fatal, func(url, about string) {
		fmt.Fprintf(stderr, "ringkv is listening on %s (%s)\n", url, about)
	})
}

// run is Run, which calls listening once it accepts connections.
func run(ctx context.Context, get func(variable string) string, stderr io.Writer, fatal func(error), listening func(url, about string)) (err error) {
	s, err := settings.Read(get)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(stderr, nil))
	f, err := newFront(get, log)
	if err != nil {
		return err
	}

	capacity := cmp.Or(s.MemoryBytes, defaultMemory)
	engine, err := openEngine(ctx, s, capacity, disk.Options{Dir: s.Dir, Log: log, Fatal: fatal, MaxOpenFiles: f.limits.storeFiles})
	if err != nil {
		return err
	}
	if closer, ok := engine.(io.Closer); ok {
		defer func() { err = errors.Join(err, closer.Close()) }()
	}
	if get("GOMEMLIMIT") == "" {
		ballast := tuneCollector(engine)
		defer runtime.KeepAlive(ballast)
	}

	shared := engine.Traits().Shared
	gate := admission.New(ctx, f.limits.connections)
	manager, err := s.Manager(engine, log, s.Maintains(!shared), core.WithWarmStores(capacity), core.WithAdmission(gate))
	if err != nil {
		return err
	}
	if _, err := manager.Do(ctx, core.Owner(), &op.Ring{}); err != nil {
		return fmt.Errorf("cannot open the store: %w", cmp.Or(op.AsError(err).Cause, err))
	}

	listener, err := net.Listen("tcp", cmp.Or(get("KV_ADDR"), defaultAddress))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr or KV_ADDR", err)
	}
	address := listener.Addr().String()
	options := routeOptions(s, manager, engine, log)
	options.Open = !shared && !manager.HasAdminToken() && loopback.IsLocal(address)
	listening(scheme(get)+"://"+address, fmt.Sprintf("store: %s; %s", manager.Engine(), whoGetsIn(options, manager)))

	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if !shared || s.Maintains(false) {
		background.Go(func() { maintain(ctx, manager, shared, log) })
	}
	return f.serve(ctx, listener, httpapi.New(manager, options))
}

// routeOptions turns on the routes that only a server has.
func routeOptions(s *settings.Settings, manager *core.Manager, engine store.Store, log *slog.Logger) httpapi.Options {
	counts := metrics.New(manager, engine)
	options := httpapi.Options{
		Origins: s.Origins,
		Log:     log,
		Observe: requestlog.Observer(counts.Observe).And(s.AccessLog(log)),
		Metrics: counts.Text,
		Streams: true,
	}
	if folder, ok := engine.(*disk.Store); ok {
		options.Snapshot = folder.Snapshot
	}
	return options
}

func whoGetsIn(options httpapi.Options, manager *core.Manager) string {
	switch {
	case options.Open:
		return "no token is needed"
	case !manager.HasAdminToken():
		return "closed until KV_ADMIN_TOKEN_SHA256 is set"
	}
	return "a token is needed"
}

// maintain does the store's pending work until ctx ends.
func maintain(ctx context.Context, manager *core.Manager, shared bool, log *slog.Logger) {
	for ctx.Err() == nil {
		rest := 200 * time.Millisecond
		if shared { // each look costs a read
			rest = 5 * time.Second
		}
		if _, err := manager.Maintain(ctx, 10*time.Second); err != nil && ctx.Err() == nil {
			requestlog.Maintenance(ctx, log, err)
			rest = 10 * time.Second
		}
		_ = sleep.For(ctx, rest)
	}
}
