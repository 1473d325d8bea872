package httpapi

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/buildinfo"
	"github.com/ringkv/ringkv/store"
)

// healthTimeout is how long a health check waits for the store's catalog.
const healthTimeout = time.Second

// health serves GET /_/health. It fails only if this program can never serve the store.
// An outage of the store is no reason to restart a server, or to take it out of service.
func (x *exchange) health() error {
	if err := x.plainRead(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(x.r.Context(), healthTimeout)
	defer cancel()
	if err := x.manager.Prepare(ctx); errors.Is(err, store.ErrNewerFormat) {
		return err
	}
	return x.data(op.Health{Status: "ok", Store: x.manager.Engine(), Version: buildinfo.Name(), Warning: x.options.Warning})
}
