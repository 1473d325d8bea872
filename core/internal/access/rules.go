package access

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/core/internal/access/issuer"
	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/pattern"
	"github.com/ringkv/ringkv/store"
)

// sharedReadWait is how long a request waits for another's read of the rules. That read may
// bring a record along, which a throttle can hold up for much longer.
const sharedReadWait = 500 * time.Millisecond

// A storedTrust is the one entry with all rules and their issuers' keys, so that one read serves
// every JWT, and a cold process calls no issuer. Its JSON is part of the stored format.
type storedTrust struct {
	Rules []storedRule `json:"rules"`
	// Issuers holds the keys of those that have a rule with no keys of its own.
	Issuers map[string]storedIssuer `json:"issuers,omitempty"`
}

type storedRule struct {
	// ID is random, and also stands under the rule's name.
	ID   []byte       `json:"id"`
	Rule op.TrustRule `json:"rule"`
	// Keys is what its "jwks" holds.
	Keys *issuer.KeySet `json:"keys,omitempty"`
}

// A storedIssuer's times are in Unix milliseconds.
type storedIssuer struct {
	Keys issuer.KeySet `json:"keys"`
	// Fetched is the last success, and Tried the last fetch that maintenance began.
	Fetched int64 `json:"fetched"`
	Tried   int64 `json:"tried,omitempty"`
	// Demanded is the last fetch that a JWT began. Pending is set until some fetch succeeds.
	Demanded int64 `json:"demanded,omitempty"`
	Pending  bool  `json:"pending,omitempty"`
}

func (r storedRule) fetchesKeys() bool { return !r.Rule.Public && r.Keys == nil }

// prefixOf returns the pattern of one of a rule's grants.
func prefixOf(g op.Grant) pattern.Pattern {
	prefix, _ := pattern.Parse(g.Prefix) // trust.create has checked it
	return prefix
}

// A ruleSet is the trust entry as it was at one read. Nothing changes it.
type ruleSet struct {
	storedTrust
	// version is the entry's, or "" if there is none.
	version string
	asked   time.Time
	// public stands for a request with no token. It is nil if no rule is public.
	public *Principal
}

// forIssuer returns an issuer's rules in the order in which they decide: most claims first, then by name.
func (s *ruleSet) forIssuer(name string) []storedRule {
	rules := slices.DeleteFunc(slices.Clone(s.Rules), func(r storedRule) bool { return r.Rule.Public || r.Rule.Issuer != name })
	slices.SortFunc(rules, func(a, b storedRule) int {
		return cmp.Or(len(b.Rule.Claims)-len(a.Rule.Claims), strings.Compare(a.Rule.Name, b.Rule.Name))
	})
	return rules
}

func publicPrincipal(rules []storedRule) *Principal {
	var grants []op.Grant
	for _, r := range rules {
		if !r.Rule.Public {
			continue
		}
		for _, g := range r.Rule.Grants.All() {
			grants = append(grants, op.Grant{Prefix: prefixOf(g).Literal(), Access: op.AccessRead})
		}
	}
	if grants == nil {
		return nil
	}
	return &Principal{Identity: publicIdentity, grants: grants}
}

// A trustCache is a process's copy of the rules.
type trustCache struct {
	latest atomic.Pointer[ruleSet]

	mu sync.Mutex
	// reading is closed when the read that is under way has ended. It is nil if there is none.
	reading chan struct{}
	// changes counts this process's writes, so that a read that overlaps one is not kept.
	changes int

	// renewing is held while a JWT waits for its issuer's keys.
	renewing sync.Mutex
}

// currentRules returns the rules as they were up to recheckAfter ago. Requests that
// find them too old at the same time share one read.
func (a *Authority) currentRules(ctx context.Context, l *lookup) (*ruleSet, error) {
	if rules := a.freshRules(); rules != nil {
		return rules, nil
	}
	reading, done := a.trust.joinRead()
	if done != nil {
		defer done()
	} else {
		select {
		case <-reading:
		case <-time.After(sharedReadWait):
		case <-ctx.Done():
		}
	}
	if rules := a.freshRules(); rules != nil {
		return rules, nil
	}
	return a.readRules(ctx, l)
}

func (a *Authority) freshRules() *ruleSet {
	rules := a.trust.latest.Load()
	if rules == nil || routed.Age(rules.asked, a.Store.Clock()) >= recheckAfter {
		return nil
	}
	return rules
}

// joinRead returns the read that is under way. If there was none, the caller makes it, and then calls done.
func (c *trustCache) joinRead() (reading <-chan struct{}, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reading != nil {
		return c.reading, nil
	}
	c.reading = make(chan struct{})
	return c.reading, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		close(c.reading)
		c.reading = nil
	}
}

// readRules asks the store, and decodes the entry only if it has changed.
func (a *Authority) readRules(ctx context.Context, l *lookup) (rules *ruleSet, err error) {
	changes := a.trust.changeCount()
	asked := a.Store.Clock()
	err = l.read(ctx, []catalog.Item{trustItem()}, func(v *routed.View, entries []*store.Entry) error {
		e, earlier := entries[0], a.trust.latest.Load()
		switch {
		case e == nil:
			rules = &ruleSet{}
		case earlier != nil && earlier.version == e.Version:
			rules = new(*earlier)
		default:
			rules = &ruleSet{version: e.Version}
			if err := decode(ctx, v, trustItem(), e, &rules.storedTrust); err != nil {
				return err
			}
			rules.public = publicPrincipal(rules.Rules)
		}
		rules.asked = asked
		return nil
	})
	if err != nil {
		return nil, err
	}
	a.trust.keep(rules, changes)
	return rules, nil
}

func (c *trustCache) changeCount() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changes
}

// keep remembers the rules, unless this process has changed them since changeCount returned changes.
func (c *trustCache) keep(rules *ruleSet, changes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if changes == c.changes {
		c.latest.Store(rules)
	}
}

// forget makes a change in this process hold at once.
func (c *trustCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes++
	c.latest.Store(nil)
}

// editTrust changes the trust entry. edit may be called again, and may add other writes to the draft.
// If it returns false, nothing is written.
func (a *Authority) editTrust(ctx context.Context, edit func(*routed.Draft, *storedTrust) (changed bool, err error)) error {
	defer a.trust.forget()
	return a.Store.Write(ctx, func(d *routed.Draft) error {
		if err := d.Fetch(ctx, store.Read{}, trustItem()); err != nil {
			return err
		}
		cell := d.Cell(trustItem())
		stored := storedTrust{Issuers: map[string]storedIssuer{}}
		if cell.Before != nil {
			if err := decode(ctx, d.View, trustItem(), cell.Before, &stored); err != nil {
				return err
			}
		}
		if changed, err := edit(d, &stored); !changed || err != nil {
			return err
		}
		cell.Write(encode(d, stored))
		return d.Commit(ctx)
	})
}
