package access

import (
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

// An acceptedToken was valid when the store was asked.
type acceptedToken struct {
	verdict
	asked time.Time
}

// holdsAt reports whether the verdict may be used without asking again. t may be nil.
func (t *acceptedToken) holdsAt(now time.Time) bool {
	if t == nil || routed.Age(t.asked, now) >= recheckAfter {
		return false
	}
	return t.expires == 0 || t.expires > now.UnixMilli()
}

// acceptedTokens remembers tokens that were valid, and never one that was not.
type acceptedTokens struct {
	mu     sync.RWMutex
	byHash map[Hash]*acceptedToken
	// epoch counts revocations, so that a look-up that overlaps one is not kept.
	epoch int
}

func (a *acceptedTokens) find(hash Hash) (token *acceptedToken, epoch int) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.byHash[hash], a.epoch
}

// keep remembers a token, unless there was a revocation since find returned epoch.
func (a *acceptedTokens) keep(hash Hash, token *acceptedToken, epoch int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if epoch != a.epoch {
		return
	}
	if a.byHash == nil {
		a.byHash = map[Hash]*acceptedToken{}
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

// forgetAll makes a revocation in this process hold at once.
func (a *acceptedTokens) forgetAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byHash = nil
	a.epoch++
}
