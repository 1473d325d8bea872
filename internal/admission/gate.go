// Package admission bounds what a server's requests hold, and answers 503 to the rest.
//
// A server makes one Gate and gives it to core. Each request gets a Ticket, which is
// judged as the request arrives, once its caller is known, as each operation starts, and
// wherever a large body or reply is held. Each identity has only a share of the requests,
// the watchers and the bytes, so that none can crowd the others out.
package admission

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/ringkv/ringkv/core/op"
)

// ErrOverloaded is the refusal of every request that is not admitted.
var ErrOverloaded = op.Errorf(op.ErrUnavailable, "the server is overloaded, and nothing was written; try again")

// A Gate admits one server's requests. It is safe for concurrent use.
type Gate struct {
	// stopping ends when the server is told to stop.
	stopping context.Context
	ledger   ledger

	// These bound the replies of unknown size that are being made. A request never
	// holds a slot in one while it waits for its client.
	reads, writes *semaphore.Weighted
	// woken stands in for reads once a watcher has waited. One write wakes them
	// all, and other reads would have to queue behind them.
	woken *semaphore.Weighted
	// encoders bounds the large replies that are being encoded, each in several copies.
	encoders *semaphore.Weighted
}

// New returns the gate of a server that keeps up to so many connections open.
// All waits for changes end with stopping.
func New(stopping context.Context, connections int) *Gate {
	return &Gate{
		stopping: stopping,
		ledger:   ledger{limits: LimitsFor(connections), byIdentity: map[string]Usage{}},
		reads:    semaphore.NewWeighted(maxRunning),
		writes:   semaphore.NewWeighted(maxRunning),
		woken:    semaphore.NewWeighted(processors()),
		encoders: semaphore.NewWeighted(processors()),
	}
}

func processors() int64 { return int64(min(maxEncoding, runtime.GOMAXPROCS(0))) }

// NewTicket returns a ticket that holds nothing yet. A nil gate gives a nil ticket.
func (g *Gate) NewTicket() *Ticket {
	if g == nil {
		return nil
	}
	return &Ticket{gate: g}
}

// Usage returns what all requests together hold now.
func (g *Gate) Usage() Usage { return g.ledger.sum() }
