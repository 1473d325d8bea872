package write

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

const (
	// groupAttempts is how often a group's commit may lose to another writer before the group is halved.
	groupAttempts = 3
	// sharingAttempts replaces it where the commit has a shared item. Most conflicts are on that, and halving would not avoid them.
	sharingAttempts = 30
)

var errSplit = errors.New("the group's members cannot share a commit")

// splitFor marks a failure that may be one member's alone, such as a value that cannot be loaded.
func splitFor(err error) error { return errors.Join(errSplit, err) }

// A group is members of a batch, on distinct keys, that share one read and one
// commit. One that is refused changes nothing, and the others go on. Where the
// commit itself is refused, the group is halved until the cause stands alone.
type group struct {
	*unit
	// receipts has a key for each member, or is nil.
	receipts []*receiptKey
	outcomes []op.Outcome
	attempts int
}

func (b *batch) group(places []int) *group {
	return &group{unit: b.part(places...), receipts: b.receiptsOf(places)}
}

// groups divides members into runs that each fit one call. A run has one member at least.
func (b *batch) groups(l *catalog.Layout, places []int) (groups [][]int) {
	for len(places) > 0 {
		size := min(len(places), routed.MaxRead)
		if !b.group(places[:size]).fits(l) { // most do, and a search would weigh them many times over
			firstLeftOut := sort.Search(size, func(last int) bool { return !b.group(places[:last+1]).fits(l) })
			size = max(1, firstLeftOut)
		}
		groups = append(groups, places[:size])
		places = places[size:]
	}
	return groups
}

// runGroup gives members on distinct keys their outcomes, with as few commits as it can.
func (b *batch) runGroup(ctx context.Context, places []int) {
	if len(places) == 1 {
		b.runInOrder(ctx, places)
		return
	}
	if b.failIfLate(ctx, places) {
		return
	}
	g := b.group(places)
	err := b.store.Write(ctx, func(d *routed.Draft) error {
		g.refund()
		return g.attempt(ctx, d)
	})
	if partial, ok := errors.AsType[*routed.PartialError](err); ok {
		b.finishGroup(ctx, g, places, partial.Errs)
		return
	}
	if err == nil {
		b.finishGroup(ctx, g, places, nil)
		return
	}
	g.refund()
	if !oneMemberMayCause(err) {
		b.fail(places, err)
		return
	}
	half := len(places) / 2
	b.runGroup(ctx, places[:half])
	b.runGroup(ctx, places[half:])
}

// finishGroup hands out the outcomes of a group that has committed, but for the writes in failed.
func (b *batch) finishGroup(ctx context.Context, g *group, places []int, failed map[catalog.Item]error) {
	for i, place := range places {
		outcome := g.outcomes[i]
		err := failed[g.members[i].record()]
		switch {
		case outcome.Err != nil:
			b.finish(place, nil, outcome.Err)
		case errors.Is(err, routed.ErrRetry):
			b.runInOrder(ctx, []int{place})
		default:
			b.finish(place, outcome.Result, err)
		}
	}
}

// oneMemberMayCause reports whether a group's error, after which nothing has changed, may spare a part of it.
func oneMemberMayCause(err error) bool {
	_, unmet := errors.AsType[*routed.UnmetError](err)
	_, refused := errors.AsType[*op.Error](err)
	causes := []error{errSplit, store.ErrFull, store.ErrGone, store.ErrThrottled, store.ErrNewerFormat, store.ErrDamaged}
	return unmet || refused || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// fits reports whether the group is within what one call takes.
func (g *group) fits(l *catalog.Layout) bool {
	needsAtomicity := func(m Member) bool { return !g.followers.allowShortcut(l, m) }
	switch {
	case g.receipts == nil && !g.writes():
		return g.weight(l) <= routed.MaxRead
	case g.receipts == nil && !slices.ContainsFunc(g.members, needsAtomicity):
		return len(g.members) <= cmp.Or(g.store.Traits.LooseBatch, routed.MaxRead)
	}
	return g.weight(l)+len(g.receipts) <= op.MaxTxn
}

func (g *group) maxAttempts(l *catalog.Layout) int {
	if len(g.followers.sharedItems(l, g.members[0].Key)) > 0 {
		return sharingAttempts
	}
	return groupAttempts
}

func (g *group) attempt(ctx context.Context, d *routed.Draft) error {
	g.attempts++
	if g.attempts > g.maxAttempts(d.Layout) || !g.fits(d.Layout) {
		return errSplit
	}
	d.Independent = true
	d.Frees = g.onlyFrees()
	items, _ := g.itemsToRead(d.Layout) // read even if not needed: a condition left to the commit would fail the others too
	if err := g.read(ctx, d, store.Read{MaxBytes: routed.ReadBytes}, items); err != nil {
		return err
	}
	if err := g.applyAll(ctx, d); err != nil {
		return err
	}
	if d.Bytes() > routed.MaxJointBytes {
		return errSplit
	}
	if err := g.follow(ctx, d); err != nil {
		return splitFor(err)
	}
	return d.Commit(ctx)
}

// applyAll fills in the outcomes, and adds a receipt for each if the batch has an idempotency key.
func (g *group) applyAll(ctx context.Context, d *routed.Draft) error {
	g.outcomes = make([]op.Outcome, len(g.members))
	madeBytes := 0 // of values made from stored ones, which the request's size does not bound
	for i, m := range g.members {
		outcome, err := g.applyOrUndo(ctx, d, m)
		if err != nil {
			return splitFor(err)
		}
		g.outcomes[i] = outcome
		if made := d.Cell(m.record()).After; made != nil && m.needsRead() {
			madeBytes += len(made.Value)
		}
		if madeBytes > routed.MaxJointBytes {
			return errSplit
		}
		if g.receipts != nil {
			if err := g.receipts[i].addTo(d, receiptOf(outcome)); err != nil {
				return err
			}
		}
	}
	return nil
}

// applyOrUndo applies a member. One that is refused leaves nothing written, and has the refusal as its outcome.
func (g *group) applyOrUndo(ctx context.Context, d *routed.Draft, m Member) (op.Outcome, error) {
	cells := []*routed.Cell{d.Cell(m.record())}
	for _, it := range m.Items { // an earlier member may have written one of these
		cells = append(cells, d.Cell(it))
	}
	before := make([]routed.Cell, len(cells))
	for i, c := range cells {
		before[i] = *c
	}
	result, err := g.apply(ctx, d, m)
	refusal := refusalToKeep(err, true)
	if refusal == nil {
		return op.Outcome{Result: result}, err
	}
	for i, c := range cells {
		*c = before[i]
	}
	return op.Outcome{Err: refusal}, nil
}
