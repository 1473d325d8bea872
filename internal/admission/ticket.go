package admission

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/ringkv/ringkv/core/op"
)

// A Ticket is what one request holds. Only that request's goroutine uses it.
// A nil Ticket allows everything.
type Ticket struct {
	gate *Gate
	// identity is the account to which held is booked.
	identity string
	held     Usage
	// slot is where the request holds its turn to run, or nil.
	slot *semaphore.Weighted
	// encoding is set while it holds a turn to encode.
	encoding bool

	// ran is set once an operation has started, and wrote if one may have changed the store.
	ran, wrote bool
	// largeReply is set if the latest operation's reply could be large.
	largeReply bool
}

// Arrive counts the request among those in flight.
func (t *Ticket) Arrive() error {
	if t == nil {
		return nil
	}
	return t.hold(Usage{Requests: 1})
}

// Identify counts the request against its caller's share.
func (t *Ticket) Identify(identity string) error {
	if t == nil {
		return nil
	}
	if !t.gate.ledger.tryIdentify(identity) {
		return ErrOverloaded
	}
	t.identity = identity
	return nil
}

// HoldBody counts a body that is about to be read.
func (t *Ticket) HoldBody(size int64) error {
	if t == nil || size <= SmallBytes {
		return nil
	}
	return t.hold(Usage{Bytes: size})
}

// Start waits for an operation's turn to run. A write whose reply is small needs none.
func (t *Ticket) Start(ctx context.Context, profile op.Profile) error {
	if t == nil {
		return nil
	}
	t.releaseTurns() // a route may run several operations
	t.ran = true
	t.wrote = t.wrote || profile.Writes
	t.largeReply = profile.LargeReply
	if !profile.Writes {
		return t.awaitTurn(ctx, t.gate.reads)
	}
	if !profile.LargeReply {
		return nil
	}
	if err := t.awaitTurn(ctx, t.gate.writes); err != nil {
		return err
	}
	if t.gate.ledger.overdrawn(t.identity) {
		return ErrOverloaded
	}
	return nil
}

// awaitTurn gives up with the caller: work for those who have gone would make the queue grow without end.
func (t *Ticket) awaitTurn(ctx context.Context, turns *semaphore.Weighted) error {
	if !turns.TryAcquire(1) && turns.Acquire(ctx, 1) != nil {
		return ErrOverloaded
	}
	t.slot = turns
	return nil
}

// Wait makes the request a watcher, which is not in flight and holds no turn. The
// context that it returns ends when the server is told to stop, and at once if there
// are too many watchers: the client then polls. The caller calls resume after the wait.
func (t *Ticket) Wait(ctx context.Context) (waiting context.Context, resume func()) {
	if t == nil {
		return ctx, func() {}
	}
	waiting, cancel := context.WithCancel(ctx)
	if t.held.Watchers == 0 && t.hold(Usage{Watchers: 1, Requests: -1}) != nil {
		cancel()
		return waiting, func() {}
	}
	unlink := context.AfterFunc(t.gate.stopping, cancel)
	t.releaseTurns()
	return waiting, func() {
		unlink()
		cancel()
		_ = t.awaitTurn(ctx, t.gate.woken) // if the caller has gone, so has the reason to read
	}
}

// Transfer makes the request a transfer of a large value, which may take any time. So it
// is not in flight and holds no turn, and slow ones hold up nobody else.
func (t *Ticket) Transfer() error {
	if t == nil {
		return nil
	}
	t.releaseTurns()
	if t.held.Transfers > 0 {
		return nil
	}
	return t.hold(Usage{Transfers: 1, Requests: -1})
}

// AwaitEncoding waits for a turn to encode a reply that could be large. It also waits
// for a caller that has given up, which is short: encoding needs only the processor.
func (t *Ticket) AwaitEncoding(reply any) {
	if t == nil {
		return
	}
	result, isResult := reply.(*op.Result)
	largeValue := isResult && !result.Stored && len(result.Value) > SmallBytes
	if t.largeReply || largeValue {
		t.encoding = t.gate.encoders.Acquire(context.Background(), 1) == nil
	}
}

// HoldReply counts an operation's reply that is about to be sent, and gives the request's
// turns back, since its client may be slow. It never refuses the reply to a write.
func (t *Ticket) HoldReply(size int64) error {
	if t == nil {
		return nil
	}
	defer t.releaseTurns()
	switch {
	case !t.ran || size <= SmallBytes:
		return nil
	case t.wrote:
		t.held.Bytes += size
		t.gate.ledger.add(t.identity, Usage{Bytes: size})
		return nil
	}
	return t.hold(Usage{Bytes: size})
}

// Release gives back all that the request holds.
func (t *Ticket) Release() {
	if t == nil {
		return
	}
	t.releaseTurns()
	t.gate.ledger.add(t.identity, t.held.negated())
	t.held = Usage{}
}

func (t *Ticket) hold(more Usage) error {
	if !t.gate.ledger.tryAdd(t.identity, more) {
		return ErrOverloaded
	}
	t.held = t.held.plus(more)
	return nil
}

func (t *Ticket) releaseTurns() {
	if t.slot != nil {
		t.slot.Release(1)
		t.slot = nil
	}
	if t.encoding {
		t.gate.encoders.Release(1)
		t.encoding = false
	}
}
