package site

import (
	"context"
	"strings"
	"sync"

	"github.com/ringkv/ringkv/store"
)

// A spy counts what managers ask of an engine. It hides that the engine can reclaim, so expired
// entries stay on every engine, as they may on DynamoDB.
type spy struct {
	store.Store
	mu   sync.Mutex
	uses map[string]Uses
}

// Uses counts the addresses read, the scans, and the addresses written.
type Uses struct{ Reads, Scans, Writes int }

// Watch wraps an engine, so that a site on it knows its Uses. The sites of Cases do.
func Watch(engine store.Store) store.Store {
	s := &spy{Store: engine, uses: map[string]Uses{}}
	if streamer, ok := engine.(store.Streamer); ok {
		return struct {
			*spy
			store.Streamer
		}{s, streamer}
	}
	return s
}

// Uses returns the sum so far for the key spaces whose names have a prefix.
func (s *Site) Uses(prefix string) Uses { return s.Engine.(interface{ sum(string) Uses }).sum(prefix) }

func (s *spy) sum(prefix string) (sum Uses) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for space, u := range s.uses {
		if strings.HasPrefix(space, prefix) {
			sum = sum.plus(u)
		}
	}
	return sum
}

func (u Uses) plus(v Uses) Uses {
	return Uses{u.Reads + v.Reads, u.Scans + v.Scans, u.Writes + v.Writes}
}

func (s *spy) count(space string, u Uses) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uses[space] = s.uses[space].plus(u)
}

func (s *spy) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	for _, address := range read.Addresses {
		s.count(address.Space, Uses{Reads: 1})
	}
	return s.Store.Get(ctx, read)
}

func (s *spy) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	s.count(r.Space, Uses{Scans: 1})
	return s.Store.Scan(ctx, r)
}

func (s *spy) Commit(ctx context.Context, c store.Commit) error {
	for _, w := range c.Writes {
		s.count(w.Space, Uses{Writes: 1})
	}
	return s.Store.Commit(ctx, c)
}
