package admission

import "sync"

// Usage is what some requests hold.
type Usage struct {
	Requests, Watchers, Transfers int
	// Bytes counts their large bodies and replies.
	Bytes int64
}

func (u Usage) plus(other Usage) Usage {
	u.Requests += other.Requests
	u.Watchers += other.Watchers
	u.Transfers += other.Transfers
	u.Bytes += other.Bytes
	return u
}

func (u Usage) negated() Usage {
	return Usage{Requests: -u.Requests, Watchers: -u.Watchers, Transfers: -u.Transfers, Bytes: -u.Bytes}
}

// unidentified is the account of the requests whose caller is not known yet. It has no share.
const unidentified = ""

// A ledger keeps an account of what each identity holds.
type ledger struct {
	limits Limits

	mu         sync.Mutex
	byIdentity map[string]Usage
	total      Usage
	// cappedBytes counts no more than IdentityBytes of each identity, so that one's
	// overdraft leaves the others their part.
	cappedBytes int64
}

// tryAdd books more to an account, if its share and the server's limits allow it.
func (l *ledger) tryAdd(identity string, more Usage) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.fits(identity, more) {
		return false
	}
	l.book(identity, more)
	return true
}

func (l *ledger) fits(identity string, more Usage) bool {
	own, all := l.byIdentity[identity].plus(more), l.total.plus(more)
	switch {
	case more.Requests > 0:
		return all.Requests <= l.limits.Requests
	case more.Watchers > 0:
		return own.Watchers <= l.limits.IdentityWatchers && all.Watchers <= l.limits.Watchers
	case more.Transfers > 0:
		return own.Transfers <= l.limits.IdentityTransfers && all.Transfers <= l.limits.Transfers
	}
	return own.Bytes <= IdentityBytes && l.cappedBytes+more.Bytes <= ServerBytes
}

// tryIdentify moves a request to its caller's account, if that has a share left.
func (l *ledger) tryIdentify(identity string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byIdentity[identity].Requests >= l.limits.IdentityRequests {
		return false
	}
	l.book(unidentified, Usage{Requests: -1})
	l.book(identity, Usage{Requests: 1})
	return true
}

// add changes an account, whatever the limits.
func (l *ledger) add(identity string, change Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.book(identity, change)
}

// overdrawn reports whether the identity may start no write whose reply could be large.
func (l *ledger) overdrawn(identity string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total.Bytes <= OverdrawnBytes {
		return false
	}
	return l.byIdentity[identity].Bytes >= IdentityBytes || l.cappedBytes > ServerBytes
}

func (l *ledger) sum() Usage {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total
}

func (l *ledger) book(identity string, change Usage) {
	before := l.byIdentity[identity]
	after := before.plus(change)
	l.total = l.total.plus(change)
	l.cappedBytes += min(after.Bytes, IdentityBytes) - min(before.Bytes, IdentityBytes)
	if after == (Usage{}) {
		delete(l.byIdentity, identity)
	} else {
		l.byIdentity[identity] = after
	}
}
