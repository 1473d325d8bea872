package routed

// Drafts that all replace one item, such as a journal's head, must commit one after another. So that
// this does not cost a commit each, the draft whose turn it is takes along those that wait behind it.
// It takes only drafts with no other item in common. If the joint commit is refused for no item in
// particular, each draft tries again alone.

import (
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/store"
)

// An Ending is the part of a draft that depends on a shared item. It is left until the draft's turn.
type Ending struct {
	Shared catalog.Item
	// Items is how many other items Add writes.
	Items int
	// Add writes into the draft that will be sent. Other endings may have written Shared there already.
	Add func(context.Context, *Draft) error
}

// EndWith gives the draft an ending. Its commit may then be shared with other drafts.
func (d *Draft) EndWith(e Ending) { d.endings = append(d.endings, e) }

// TakeTurn waits until no other draft of this process holds any of some shared items, and holds them until
// the attempt ends. It comes after Lock. Commit calls it, so it is only for a draft that reads them earlier.
func (d *Draft) TakeTurn(ctx context.Context, shared []catalog.Item) (err error) {
	if len(d.turn) == 0 {
		d.turn, err = d.Store.locks.lock(ctx, shared)
	}
	return err
}

func (d *Draft) sharedItems() (items []catalog.Item) {
	for _, e := range d.endings {
		items = append(items, e.Shared)
	}
	return items
}

// commitInTurn commits a draft that has endings, or waits for another draft that does so for it.
func (d *Draft) commitInTurn(ctx context.Context) error {
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	self := &waiter{draft: d, taken: stopWaiting, done: make(chan struct{}), err: store.ErrOutcomeUnknown}
	self.deadline, _ = ctx.Deadline()

	d.Store.line.enter(self)
	err := d.TakeTurn(waiting, d.sharedItems())
	if wasWaiting := d.Store.line.leave(self); !wasWaiting {
		<-self.done
		return self.err
	}
	if err != nil {
		return err
	}
	commitTogether(ctx, d.Store.line.takeAlong(self))
	return self.err
}

// commitTogether sends the waiters' drafts as one commit, and gives each its own error.
func commitTogether(ctx context.Context, waiters []*waiter) {
	for _, w := range waiters {
		defer close(w.done)
	}
	isJoint := len(waiters) > 1
	if isJoint {
		var cancel context.CancelFunc
		ctx, cancel = forAsLongAsAny(ctx, waiters)
		defer cancel()
	}
	joint, err := join(ctx, waiters)
	if err == nil {
		err = joint.send(ctx)
	}
	if err == nil {
		joint.Store.line.note(joint, waiters[0].draft.sharedItems())
		joint.committed()
	}
	for _, w := range waiters {
		if isJoint && mayBeOneDraftsFault(err) {
			w.draft.retry.alone = true
			w.err = ErrRetry
		} else {
			w.err = w.draft.conclude(joint, err)
		}
	}
}

// forAsLongAsAny lets a joint commit go on when the caller who happens to send it leaves, or runs out of time.
func forAsLongAsAny(ctx context.Context, waiters []*waiter) (context.Context, context.CancelFunc) {
	ctx = context.WithoutCancel(ctx)
	var latest time.Time
	for _, w := range waiters {
		if w.deadline.IsZero() {
			return context.WithCancel(ctx)
		}
		if w.deadline.After(latest) {
			latest = w.deadline
		}
	}
	return context.WithDeadline(ctx, latest)
}

// mayBeOneDraftsFault is true of a refusal that names no item, such as a full disk or a throttled key.
func mayBeOneDraftsFault(err error) bool {
	_, namesItems := errors.AsType[*store.ConditionError](err)
	return err != nil && !namesItems && !errors.Is(err, ErrRetry) && !errors.Is(err, store.ErrOutcomeUnknown)
}

// join returns one draft with the cells of all the waiters' drafts, and then their endings in order.
func join(ctx context.Context, waiters []*waiter) (*Draft, error) {
	first := waiters[0].draft
	joint := &Draft{View: first.View, retry: first.retry, ahead: first.Store.line.latest(first), Frees: true}
	for _, w := range waiters {
		for _, c := range w.draft.cells {
			joint.add(c)
		}
		joint.newVersions = append(joint.newVersions, w.draft.newVersions...)
		joint.Frees = joint.Frees && w.draft.frees()
	}
	for _, w := range waiters {
		for _, e := range w.draft.endings {
			if err := e.Add(ctx, joint); err != nil {
				return joint, err
			}
		}
	}
	return joint, nil
}
