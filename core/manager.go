// Package core is ringkv's shard manager: it checks who may do what, and runs
// each operation. It knows nothing of HTTP, events or any one engine.
//
// The smallest use keeps its data in memory:
//
//	m, err := core.NewManager([]string{"node-a", "node-b"})
//	err = m.Put(ctx, "greeting", "hello")
//	value, err := m.Get(ctx, "greeting")
//
// Every operation passes one pipeline, in request.go: authenticate, authorize, admit
// and run. To run it is to call the function in its row of the table in operations.go,
// which stands in a file named for it. An operation on one key is a member: its row says what it does to a cell of
// a draft, and so it can run alone, in a txn or in a batch. The packages under
// internal run the members, route to the engine, keep the indexes and journals,
// and do the background work. docs/internals/architecture.md has the whole picture.
package core

import (
	"context"
	"log/slog"
	"time"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/maintain"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/base/nodelist"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/memory"
)

// ErrNotFound matches the error for a key that does not exist.
const ErrNotFound = op.ErrNotFound

// A Manager runs operations on a store. It is safe for concurrent use, and
// starts no goroutine that outlives a call.
type Manager struct {
	options    routed.Options
	store      *routed.Store
	maintainer maintain.Maintainer
	operations table
	runner     write.Runner
	watchers   journal.Watchers
	beginWait  func(context.Context) (context.Context, func())

	authority access.Authority
	// gate is nil where nothing bounds the requests.
	gate    *admission.Gate
	scratch bool
}

// An Option configures a Manager.
type Option func(*Manager)

// WithStore sets the engine, which stays the caller's to close. The default is memory, with no cap.
func WithStore(s store.Store) Option { return func(m *Manager) { m.options.Engine = s } }

// WithClock replaces time.Now.
func WithClock(now func() time.Time) Option { return func(m *Manager) { m.options.Clock = now } }

// WithLogger sets where the manager logs. The default is nowhere.
func WithLogger(log *slog.Logger) Option { return func(m *Manager) { m.options.Log = log } }

// WithAdminToken makes Authenticate accept the token that has this SHA-256. Given
// several times, it makes it accept each.
func WithAdminToken(sha256 [32]byte) Option {
	return func(m *Manager) { m.authority.AdminHashes = append(m.authority.AdminHashes, sha256) }
}

// WithWarmStores keeps up to maxBytes of small values in memory, for reads that
// set MaxAge. It has no effect on an engine that is not shared.
func WithWarmStores(maxBytes int64) Option {
	return func(m *Manager) { m.options.Warm, m.options.WarmBytes = true, maxBytes }
}

// AsScratch says that other processes serve the same callers from stores of
// their own. Tokens, indexes and journals, which only this one would know, are then refused.
func AsScratch() Option { return func(m *Manager) { m.scratch = true } }

func (m *Manager) refuseScratch(what string) error {
	if m.scratch {
		return op.Errorf(op.ErrInvalid, "the store is memory, so %s would live in one container only; deploy with Store=auto", what)
	}
	return nil
}

// NewManager returns a manager that wants the given nodes. Their order, blanks
// and repeats make no difference. None means the nodes that the store has, or
// one node, "default", in a new store. The store is first used by the first call.
func NewManager(nodes []string, options ...Option) (*Manager, error) {
	m := &Manager{options: routed.Options{Clock: time.Now, Log: slog.New(slog.DiscardHandler)}, operations: operations()}
	for _, option := range options {
		option(m)
	}
	if m.options.Engine == nil {
		m.options.Engine = memory.New(memory.Options{})
	}
	var err error
	if m.options.Wanted, err = nodelist.Clean(nodes); err != nil {
		return nil, err
	}
	m.store = routed.New(m.options)
	m.maintainer.Store = m.store
	m.authority.Store = m.store
	m.maintainer.RenewKeys = m.authority.RenewKeys
	m.runner = write.Runner{Store: m.store, Followers: m.followers(), MemberOf: m.operations.memberOf}
	return m, nil
}

// Prepare reads the store's catalog, which the first operation would otherwise
// have to wait for. An error is always an *op.Error, and harms no later call.
func (m *Manager) Prepare(ctx context.Context) error {
	if _, err := m.store.Layout(ctx); err != nil {
		return reply.Error(err)
	}
	return nil
}

// Engine returns the name of the manager's engine.
func (m *Manager) Engine() string { return m.store.Traits.Name }

// Put stores a value that never expires.
func (m *Manager) Put(ctx context.Context, key, value string) error {
	_, err := m.Do(ctx, Owner(), &op.Put{Key: key, Value: value})
	return err
}

// Get returns a key's value, or an error that matches ErrNotFound.
func (m *Manager) Get(ctx context.Context, key string) (string, error) {
	reply, err := m.Do(ctx, Owner(), &op.Get{Key: key})
	if err != nil {
		return "", err
	}
	return reply.(*op.Result).Value, nil
}

// Delete removes a key, whether or not it exists.
func (m *Manager) Delete(ctx context.Context, key string) error {
	_, err := m.Do(ctx, Owner(), &op.Delete{Key: key})
	return err
}
