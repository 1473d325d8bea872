package access

import (
	"maps"
	"sync"
	"time"

	"github.com/ringkv/ringkv/core/internal/routed"
)

const (
	// recheckAfter is how long a token that was accepted is taken to be valid, and
	// thus how long a revoked one may still work in another process.
	recheckAfter = 10 * time.Second
	// maxAccepted bounds the memory of a process that sees many tokens.
	maxAccepted = 4096
)

// holdsAt reports whether a verdict may be used without asking again. v may be nil.
func (v *verdict) holdsAt(now time.Time) bool {
	if v == nil || routed.Age(v.asked, now) >= recheckAfter {
		return false
	}
	return v.expires == 0 || v.expires > now.UnixMilli()
}

// acceptedTokens remembers tokens that were valid, and never one that was not.
type acceptedTokens struct {
	mu     sync.RWMutex
	byHash map[Hash]*verdict
	// epoch counts revocations, so that a look-up that overlaps one is not kept.
	epoch int
}

func (a *acceptedTokens) find(hash Hash) (token *verdict, epoch int) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.byHash[hash], a.epoch
}

// keep remembers a token, unless there was a revocation since find returned epoch.
func (a *acceptedTokens) keep(hash Hash, token *verdict, epoch int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if epoch != a.epoch {
		return
	}
	if a.byHash == nil {
		a.byHash = map[Hash]*verdict{}
	}
	if _, known := a.byHash[hash]; !known && len(a.byHash) >= maxAccepted {
		a.evictOne()
	}
	a.byHash[hash] = token
}

// evictOne forgets a token at random: that is the order of a map.
func (a *acceptedTokens) evictOne() {
	for hash := range a.byHash {
		delete(a.byHash, hash)
		return
	}
}

func (a *acceptedTokens) drop(hash Hash) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.byHash, hash)
}

// forgetIdentity makes the end of an identity's tokens hold at once in this process.
func (a *acceptedTokens) forgetIdentity(identity string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.byHash, func(_ Hash, v *verdict) bool { return v.principal.Identity == identity })
	a.epoch++
}

// forgetAll makes a revocation in this process hold at once.
func (a *acceptedTokens) forgetAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byHash = nil
	a.epoch++
}
