package routed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// System entries are small JSON documents outside the ring: the catalog, and
// maintenance's checkpoints. They change by compare-and-swap.

const catalogName = "catalog"

func systemAddress(name string) store.Address {
	return store.Address{Shard: store.Shard{Space: keyspace.System}, Key: name}
}

func (s *Store) systemEntry(ctx context.Context, name string) (*store.Entry, error) {
	entries, err := s.engine.Get(ctx, store.Read{Addresses: []store.Address{systemAddress(name)}})
	if err != nil {
		return nil, err
	}
	return entries[0], nil
}

// ReadSystem decodes a system entry into v, and returns the entry, or nil if there is none.
func (s *Store) ReadSystem(ctx context.Context, name string, v any) (*store.Entry, error) {
	e, err := s.systemEntry(ctx, name)
	if e == nil {
		return nil, err
	}
	return e, s.decodeSystem(ctx, name, e, v)
}

func (s *Store) decodeSystem(ctx context.Context, name string, e *store.Entry, v any) error {
	if err := s.loadObject(ctx, e); err != nil {
		return err
	}
	// A later format may not decode at all, so its number is read first.
	var stamp struct{ Format int }
	if json.Unmarshal([]byte(e.Value), &stamp) == nil && stamp.Format > catalog.NewestFormat {
		return fmt.Errorf("the %s has format %d: %w", name, stamp.Format, store.ErrNewerFormat)
	}
	if err := json.Unmarshal([]byte(e.Value), v); err != nil {
		return &op.Error{Code: op.ErrInternal, Message: "the store's " + name + " entry is damaged", Cause: err}
	}
	return nil
}

// SwapSystem replaces the entry old, or none, with v. It returns ErrRetry if someone else was first.
func (s *Store) SwapSystem(ctx context.Context, name string, old *store.Entry, v any) error {
	_, err := s.swapSystem(ctx, store.Call{}, name, old, v)
	return err
}

func (s *Store) swapSystem(ctx context.Context, call store.Call, name string, old *store.Entry, v any) (*store.Entry, error) {
	text, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	e := newEntry(string(text), s.Now())
	err = s.engine.Commit(ctx, store.Commit{
		// Dropping an index, and every sweep, must get past a full store.
		Call: call, Now: s.Now, Frees: true,
		Writes: []store.Write{{Address: systemAddress(name), Action: store.Put, Entry: e, If: store.StillIs(old)}},
	})
	if _, lost := errors.AsType[*store.ConditionError](err); lost {
		return nil, ErrRetry
	}
	return e, err
}

// catalogEntry reads the catalog, and creates it in an empty store.
func (s *Store) catalogEntry(ctx context.Context) (*store.Entry, error) {
	if e, err := s.systemEntry(ctx, catalogName); e != nil || err != nil {
		return e, err
	}
	created, createErr := s.createCatalog(ctx)
	if createErr == nil {
		return created, nil
	}
	// Another process may have just created it.
	if e, err := s.systemEntry(ctx, catalogName); e != nil || err != nil {
		return e, err
	}
	return nil, createErr
}

func (s *Store) createCatalog(ctx context.Context) (*store.Entry, error) {
	empty, err := s.engine.Empty(ctx)
	if err != nil {
		return nil, err
	}
	if !empty {
		return nil, op.Errorf(op.ErrInternal,
			"the store holds data but no catalog, so it is damaged or not ringkv's; check KV_TABLE or KV_DIR, or restore a backup")
	}
	e, err := s.swapSystem(ctx, store.Call{}, catalogName, nil, catalog.New(s.Wanted))
	return e, NotTheCallers(err)
}

// EditCatalog changes the catalog. edit gets a copy, and may be called again.
// It must not be called from within an attempt.
func (s *Store) EditCatalog(ctx context.Context, edit func(*catalog.Catalog) error) error {
	if !s.Traits.Shared { // there, a step waits only for the requests in flight
		s.inFlight.Lock()
		defer s.inFlight.Unlock()
	}
	return retry(ctx, nil, func() error {
		l, err := s.renew(ctx, s.Traits.Shared)
		if err != nil {
			return err
		}
		next, err := l.layout.Edited(edit)
		if err != nil || sameJSON(next, l.layout.Catalog) {
			return err
		}
		// A step that landed long after its date would let the next one follow at once.
		timely := func(context.Context) error {
			if !s.isValid(&l) {
				return ErrRetry
			}
			return nil
		}
		_, err = s.swapSystem(ctx, store.Call{Gate: timely}, catalogName, l.entry, next)
		s.endLease()
		return err
	})
}

func sameJSON(a, b *catalog.Catalog) bool {
	left, _ := json.Marshal(a) // a catalog always marshals
	right, _ := json.Marshal(b)
	return string(left) == string(right)
}
