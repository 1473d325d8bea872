package history

// A revert walks the journal backward, from the head that its first call saw down to the point to
// go back to. It deals with each key at that key's last change, by undoing the net effect of all
// its changes. So each key is written once, and the walk's place is all that a cursor needs.
//
// restore.go writes the keys. unblock.go orders those that a unique index refuses.

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
)

// A revert's cursor holds the two ends of what it undoes, and the revision that the walk has come to.
// Its places are the walk's exact one, and then those of the chain. Its anchor is the head after the
// call's own writes, since a backup from before them would undo what the cursor counts as done.
var (
	revertCursor = cursorKind{name: "revert", revisions: 3}
	// A real revert that took a dry run's cursor would skip the keys before it.
	dryRunCursor = cursorKind{name: "revert in a dry run", revisions: 3}
)

// revertStep is about how many changes the walk takes at a time.
const revertStep = 48

// errPause ends a call that has done its share. The cursor leads to the rest.
var errPause = errors.New("the revert goes on in the next call")

// A reverter is one call of a revert.
type reverter struct {
	request
	service Service
	sender  write.Sender
	dryRun  bool
	start   time.Time

	// reader sees the journal as it was when this call began, and tail what has been written since.
	reader *journal.Reader
	tail   *journal.Tail
	// span is all that the revert undoes.
	span journal.Span
	// next is the highest place that the walk has yet to deal with.
	next journal.Place
	// effort is how many rows the walk looks at for one step.
	effort int
	// tried holds the latest attempt at each key since the current step began.
	tried map[string]attempt
	chain chain

	reply op.Reverted
	// failure is set once the store has failed a write. An unknown outcome goes before any other.
	failure *op.Error
	// withinRate is set once a key has got past the sender's rate.
	withinRate bool
}

// Revert brings a scope's keys back to a point, for as long as one request allows.
func (s Service) Revert(ctx context.Context, sender write.Sender, scope journal.Scope, o *op.Revert) (*op.Reverted, error) {
	r := &reverter{
		request: request{store: s.Store, scope: scope},
		service: s, sender: sender, dryRun: o.DryRun, start: time.Now(),
		effort: revertStep, tried: map[string]attempt{}, chain: newChain(),
	}
	if err := r.locate(ctx, r.cursorKind(), o.Cursor); err != nil {
		return nil, err
	}
	err := r.read(ctx, func(v *routed.View, reader *journal.Reader) error { return r.begin(ctx, v, reader, o.To) })
	if err != nil {
		return nil, err
	}
	if r.cursor != nil {
		if err := r.resume(); err != nil {
			return nil, err
		}
	}

	linksBefore := len(r.chain.links)
	err = r.walk(ctx)
	if err != nil && !errors.Is(err, errPause) {
		// An error must not deny what was done, nor throw away a chain that took the whole call to follow.
		keepChain := len(r.chain.links) > max(linksBefore, minMoves) && reply.Error(err).Code == op.ErrUnavailable
		spentRate := r.withinRate && errors.Is(err, op.ErrRateLimited)
		if len(r.reply.Reverted) == 0 && !keepChain && !spentRate {
			return nil, err
		}
		s.logFailure(ctx, o.Kind(), sender, err)
	}
	r.reply.Revision = r.span.After
	if !r.rest().IsEmpty() {
		r.reply.Cursor = r.nextCursor(ctx)
	}
	return &r.reply, nil
}

func (r *reverter) cursorKind() cursorKind {
	if r.dryRun {
		return dryRunCursor
	}
	return revertCursor
}

// begin fixes the revisions to undo.
func (r *reverter) begin(ctx context.Context, v *routed.View, reader *journal.Reader, to op.Point) (err error) {
	r.reader = reader
	r.tail = reader.Tail(r.scope)
	r.span = journal.Span{After: reader.Oldest(), UpTo: reader.Head.Revision, Reverse: true}
	r.next = journal.EndOf(r.span.UpTo)
	// A record that still showed its old entry would pass for restored.
	if err := reader.AwaitApplied(ctx, v); err != nil {
		return err
	}
	switch {
	case r.cursor != nil:
		r.span.After = r.cursor.revisions[0]
		r.span.UpTo = r.cursor.revisions[1]
		return reader.Check(r.span.After)
	case !to.IsZero():
		r.span.After, err = reader.Resolve(ctx, v, to)
		return err
	}
	last, _, err := reader.Next(ctx, v, r.scope, r.span, 1, 0)
	if err != nil {
		return err
	}
	if len(last) == 0 {
		return op.Errorf(op.ErrNotFound, "the journal keeps no change of that key, so there is none to undo")
	}
	r.span.After = last[0].After.Revision - 1
	return nil
}

// resume puts the walk and the chain where the cursor left them.
func (r *reverter) resume() error {
	r.next = journal.EndOf(min(r.cursor.revisions[2], r.span.UpTo))
	places := r.cursor.places
	if len(places) == 0 {
		return nil
	}
	r.next = min(r.next, places[0])
	for _, place := range places[1:] {
		if !r.span.Holds(place.Revision()) {
			return reply.BadCursor()
		}
		r.chain.push(&link{place: place})
	}
	return nil
}

func (r *reverter) nextCursor(ctx context.Context) string {
	anchor := r.reader
	// If this read fails, the cursor is still good. It only misses a restore to a backup made during this call.
	_ = r.store.View(ctx, func(v *routed.View) error {
		latest, err := r.open(ctx, v)
		if err == nil {
			anchor = latest
		}
		return err
	})
	c := cursorAtHead(anchor, r.span.After, r.span.UpTo, r.next.Revision())
	c.places = append([]journal.Place{r.next}, r.chain.places()...)
	return r.cursorKind().encode(c)
}

// rest returns the revisions that the walk has yet to finish.
func (r *reverter) rest() journal.Span { return r.span.From(r.next.Revision()) }

// walk returns nil at the revert's end, errPause, or a failure.
func (r *reverter) walk(ctx context.Context) error {
	if err := r.unblock(ctx); err != nil { // the last call may have left a chain
		return err
	}
	for !r.rest().IsEmpty() {
		if err := r.step(ctx); err != nil {
			return err
		}
		if r.isFull() || deadline.TimeIsUp(ctx, r.start) {
			return errPause
		}
	}
	return nil
}

// isFull reports whether the reply names a page of keys.
func (r *reverter) isFull() bool { return len(r.reply.Reverted)+len(r.reply.Refused) >= op.MaxPage }

// step restores the next few keys together, and then settles each in the walk's order. If it
// ends early, the walk stands at the first key that is not settled. The next call tries
// the later ones again, and skips those that are restored already.
func (r *reverter) step(ctx context.Context) error {
	var changes []journal.NetChange
	var rest journal.Span
	err := r.view(ctx, func(v *routed.View) (err error) {
		changes, rest, err = r.nextChanges(ctx, v)
		return err
	})
	if err != nil {
		return err
	}
	clear(r.tried)
	r.restore(ctx, changes...)
	for _, c := range changes {
		r.next = c.Place()
		if err := r.settle(ctx, c); err != nil {
			return err
		}
	}
	r.next = journal.EndOf(rest.UpTo)
	return nil
}

// settle finishes with a key that has been tried: it is restored by then, or the reply refuses it.
func (r *reverter) settle(ctx context.Context, c journal.NetChange) error {
	_, isBlocked := index.Holder(r.tried[c.Key()].refusal)
	if isBlocked && !r.chain.stuck[c.Place()] {
		if r.failure != nil {
			return r.failure
		}
		if r.isFull() {
			return errPause
		}
		r.chain.push(&link{place: c.Place(), change: &c})
		if err := r.unblock(ctx); err != nil {
			return err
		}
	}
	refusal := r.tried[c.Key()].refusal
	if refusal == nil {
		return nil
	}
	if isFailure(refusal) {
		return r.failure
	}
	if refusal.Code == op.ErrGone && refusal.Cause != nil { // a lost object, of which the operator must hear
		r.service.logFailure(ctx, revertCursor.name, r.sender, refusal.Cause)
	}
	r.reply.Refused = append(r.reply.Refused, op.Refused{Key: c.Key(), Code: refusal.Code})
	return nil
}

// view is routed.Store.View for reading changes. It makes sure that none of them was trimmed meanwhile.
func (r *reverter) view(ctx context.Context, read func(*routed.View) error) error {
	return r.store.View(ctx, func(v *routed.View) error {
		if _, err := r.journalIn(v.Layout); err != nil {
			return err
		}
		err := r.reader.ReadRecent(ctx, v, r.span.After)
		if err == nil {
			err = read(v)
		}
		// Trimming also makes reads fail, and is then the better explanation.
		if trimmed := r.reader.Confirm(ctx, v, r.span.After); trimmed != nil {
			return trimmed
		}
		return err
	})
}

// nextChanges returns the net change of each key whose last change lies in
// the walk's next step, and the revisions that remain after that.
func (r *reverter) nextChanges(ctx context.Context, v *routed.View) ([]journal.NetChange, journal.Span, error) {
	limit := revertStep
	if !r.scope.IsPrefix {
		limit = 1
	}
	changes, rest, err := r.reader.Next(ctx, v, r.scope, r.rest(), limit, r.effort)
	if err != nil {
		return nil, rest, err
	}
	if len(changes) < limit {
		r.effort = moreEffort(r.effort)
	} else {
		r.effort = max(r.effort/2, revertStep)
	}
	if !r.scope.IsPrefix {
		rest.UpTo = rest.After // one key has one last change
	}
	// Only a key's newest change among these can be its last.
	seen := map[string]bool{}
	var candidates []journal.Change
	for _, c := range changes {
		if !seen[c.Key()] && c.Place() <= r.next {
			candidates = append(candidates, c)
		}
		seen[c.Key()] = true
	}
	nets, err := r.netChanges(ctx, v, candidates)
	return nets, rest, err
}

// netChanges returns the net change for each of the changes that is its key's last, in their order.
func (r *reverter) netChanges(ctx context.Context, v *routed.View, changes []journal.Change) ([]journal.NetChange, error) {
	found := make([]*journal.NetChange, len(changes))
	var lanes errgroup.Group
	lanes.SetLimit(routed.Lanes)
	for i, c := range changes {
		lanes.Go(func() error {
			net, isLast, err := r.reader.Net(ctx, v, c, r.span)
			if isLast {
				found[i] = &net
			}
			return err
		})
	}
	if err := lanes.Wait(); err != nil {
		return nil, err
	}
	var nets []journal.NetChange
	for _, net := range found {
		if net != nil {
			nets = append(nets, *net)
		}
	}
	return nets, nil
}
