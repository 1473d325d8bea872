// Package history answers the requests that use journals: history, changes, get with a revision,
// revert, and the admin's journal operations. It checks no access. Its callers give it a scope
// that is already clamped to what the sender may reach.
//
// Package journal knows how changes are stored. This one finds the journal for a request
// (request.go), keeps a reader's place between requests (cursor.go), fills pages (page.go),
// and undoes changes (revert.go).
package history

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/internal/base/requestlog"
)

// A Service answers requests on the journals of one store. It is safe for concurrent use.
type Service struct {
	Store *routed.Store
	// Runner makes a revert's writes.
	Runner write.Runner
	// Watchers hears of each commit to a journal.
	Watchers *journal.Watchers
}

// logFailure logs a failure behind a reply that is a success, which no front would log.
func (s Service) logFailure(ctx context.Context, kind string, sender write.Sender, err error) {
	requestlog.Failure(ctx, s.Store.Log, requestlog.Request{Via: kind, Kind: kind, Caller: sender.Name}, reply.Error(err))
}
