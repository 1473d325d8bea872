package admission

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/ringkv/ringkv/core/op"
)

func arrived(t *testing.T, g *Gate, identity string) *Ticket {
	t.Helper()
	ticket := g.NewTicket()
	if err := ticket.Arrive(); err != nil {
		t.Fatal(err)
	}
	if err := ticket.Identify(identity); err != nil {
		t.Fatal(err)
	}
	return ticket
}

func TestReadsDoNotQueueBehindWokenWatchers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(t.Context(), 8192)
		ctx, hangUp := context.WithCancel(t.Context())
		defer hangUp()
		for range 2 * maxRunning { // they wake, and are slow to read
			watcher := arrived(t, g, "watcher")
			if err := watcher.Start(ctx, op.Profile{}); err != nil {
				t.Fatal(err)
			}
			_, resume := watcher.Wait(ctx)
			go resume()
		}
		synctest.Wait()
		if g.woken.TryAcquire(1) {
			t.Error("the woken watchers took no turns")
		}
		if !g.reads.TryAcquire(maxRunning) {
			t.Error("a watcher holds a read's turn")
		}
	})
}

func TestReleaseGivesBackWhateverATicketHolds(t *testing.T) {
	ctx, large := t.Context(), op.Profile{LargeReply: true}
	write := op.Profile{Writes: true, LargeReply: true}
	for name, use := range map[string]func(*Ticket){
		"a body":    func(k *Ticket) { _ = k.HoldBody(op.MaxValue) },
		"a read":    func(k *Ticket) { _ = k.Start(ctx, large); k.AwaitEncoding(nil) },
		"a write":   func(k *Ticket) { _ = k.Start(ctx, write); k.AwaitEncoding(nil); _ = k.HoldReply(op.MaxValue) },
		"two steps": func(k *Ticket) { _ = k.Start(ctx, large); k.AwaitEncoding(nil); _ = k.Start(ctx, write) },
		"two waits": func(k *Ticket) {
			_ = k.Start(ctx, large)
			for range 2 {
				_, resume := k.Wait(ctx)
				resume()
			}
		},
	} {
		g := New(ctx, 8192)
		ticket := arrived(t, g, "app")
		use(ticket)
		ticket.Release()
		turnsFree := g.reads.TryAcquire(maxRunning) && g.writes.TryAcquire(maxRunning) &&
			g.woken.TryAcquire(processors()) && g.encoders.TryAcquire(processors())
		if !turnsFree || g.Usage() != (Usage{}) || len(g.ledger.byIdentity) > 0 || g.ledger.cappedBytes != 0 {
			t.Errorf("after %s: turns free %t, usage %+v, accounts %v", name, turnsFree, g.Usage(), g.ledger.byIdentity)
		}
	}
}

func TestSlowTransfersHoldUpNoSmallRequest(t *testing.T) {
	g, limits := New(t.Context(), 8192), LimitsFor(8192)
	transfer := func(identity string) error {
		ticket := arrived(t, g, identity)
		if err := ticket.Start(t.Context(), op.Profile{}); err != nil {
			t.Fatal(err)
		}
		err := ticket.Transfer()
		if err != nil {
			ticket.Release()
		}
		return err
	}
	for range limits.IdentityTransfers {
		if err := transfer("slow"); err != nil {
			t.Fatal(err)
		}
	}
	if transfer("slow") == nil || transfer("other") != nil {
		t.Error("an identity's share of the transfers does not hold")
	}
	if g.Usage().Requests != 0 || !g.reads.TryAcquire(maxRunning) {
		t.Errorf("the transfers hold %+v, or a read's turn", g.Usage())
	}
}
