package core

// These rows clamp a request to its caller's keys. Package history does the work.

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/history"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/op"
)

func journalRows() []anyRow {
	return []anyRow{
		request((*Manager).createJournal).logged(adminWrite, func(o *op.JournalCreate) string { return o.Name }),
		request((*Manager).listJournals),
		request((*Manager).dropJournal).logged(adminWrite, func(o *op.JournalDrop) string { return o.Name }),
		request((*Manager).erase).logged(adminWrite, func(*op.JournalErase) string { return "" }),
	}
}

func (m *Manager) journals() history.Service {
	return history.Service{Store: m.store, Runner: m.runner, Watchers: &m.watchers}
}

// journalScope returns a request's key, or the part of its prefix that the caller's grants allow it.
func (c Caller) journalScope(o op.Op, key string, prefix *string) (journal.Scope, error) {
	if prefix == nil {
		return journal.Scope{Key: key}, c.principal.Reach(key, access.NeedOf(o))
	}
	clamped, err := c.principal.Clamp(*prefix, access.NeedOf(o))
	return journal.Scope{Key: clamped, IsPrefix: true}, err
}

func (m *Manager) history(ctx context.Context, caller Caller, o *op.History) (*op.HistoryPage, error) {
	scope, err := caller.journalScope(o, o.Key, o.Prefix)
	if err != nil {
		return nil, err
	}
	return m.journals().History(ctx, scope, o)
}

func (m *Manager) revert(ctx context.Context, caller Caller, o *op.Revert) (*op.Reverted, error) {
	scope, err := caller.journalScope(o, o.Key, o.Prefix)
	if err != nil {
		return nil, err
	}
	return m.journals().Revert(ctx, m.senderWith(caller, access.NeedOf(o)), scope, o)
}

func (m *Manager) createJournal(ctx context.Context, _ Caller, o *op.JournalCreate) (*op.Journal, error) {
	if err := m.refuseScratch("a journal"); err != nil {
		return nil, err
	}
	return m.journals().Create(ctx, o)
}

func (m *Manager) listJournals(ctx context.Context, _ Caller, _ *op.JournalList) (*op.Journals, error) {
	return m.journals().List(ctx)
}

func (m *Manager) dropJournal(ctx context.Context, _ Caller, o *op.JournalDrop) (*op.Journal, error) {
	return m.journals().Drop(ctx, o.Name)
}

func (m *Manager) erase(ctx context.Context, caller Caller, o *op.JournalErase) (*op.Erased, error) {
	if _, err := caller.journalScope(o, o.Key, nil); err != nil {
		return nil, err
	}
	return m.journals().Erase(ctx, m.senderOf(caller), o)
}
