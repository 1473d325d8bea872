package write

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// A batch runs independent members. Those on one key run in order, each as a
// transaction of one. A member that is alone on its key joins a group where that
// saves calls. Members are known by their places: their positions in the request.
type batch struct {
	unit
	// receipt is nil without an idempotency key.
	receipt  *receiptKey
	outcomes []op.Outcome
}

// A lane is a part of a batch that may run beside the others.
type lane func(context.Context)

func (r Runner) newBatch(sender Sender, members []Member, receipt *receiptKey) *batch {
	return &batch{
		unit:     r.newUnit(sender, members, budgetFor(members)),
		receipt:  receipt,
		outcomes: make([]op.Outcome, len(members)),
	}
}

// run gives every member its outcome, or returns an error before any has begun.
func (b *batch) run(ctx context.Context) ([]op.Outcome, error) {
	if b.receipt != nil {
		// The batch's own receipt holds no answer. It makes a different batch under the same
		// idempotency key fail before any of its members runs.
		_, isRepeat, err := b.receipt.commitAlone(ctx, b.store, receipt{}, b.onlyFrees())
		if err != nil {
			return nil, err
		}
		if isRepeat {
			b.replay(ctx)
		}
	}
	l, err := b.store.Layout(ctx)
	if err != nil {
		return nil, err
	}
	runLanes(ctx, b.plan(l))
	return b.outcomes, nil
}

func runLanes(ctx context.Context, lanes []lane) {
	if len(lanes) == 1 { // waking another thread would take longer than most reads from memory
		lanes[0](ctx)
		return
	}
	var running errgroup.Group
	running.SetLimit(routed.Lanes)
	for _, lane := range lanes {
		running.Go(func() error {
			lane(ctx)
			return nil
		})
	}
	_ = running.Wait() // a lane puts its errors into the outcomes
}

// replay answers the members that an earlier send has run, a hundred to a call,
// so that a repeat has nearly all its time for the rest.
func (b *batch) replay(ctx context.Context) {
	var reads sync.WaitGroup
	for places := range slices.Chunk(b.unanswered(), routed.MaxRead) {
		reads.Go(func() {
			// Where the receipts cannot be read, the members meet them as they run.
			receipts, _ := readReceipts(ctx, b.store, b.receiptsOf(places)...)
			var answered []int
			for i, r := range receipts {
				if r != nil {
					result, err := first(r.replay(b.budget))
					b.finish(places[i], result, err)
					answered = append(answered, places[i])
				}
			}
			b.part(answered...).awaitEarlierSend(ctx, b.receipt)
		})
	}
	reads.Wait()
}

// plan divides the unanswered members into lanes. The keys whose writes share an item have
// one lane, since their commits would only get in each other's way.
func (b *batch) plan(l *catalog.Layout) (lanes []lane) {
	var reads, writes []int
	var inOrder []lane
	sharing := map[catalog.Item][][]int{}
	for _, places := range b.unansweredByKey() {
		m := b.members[places[0]]
		alone := len(places) == 1
		shared := b.followers.sharedItems(l, m.Key)
		switch {
		case len(shared) > 0 && b.part(places...).writes():
			sharing[shared[0]] = append(sharing[shared[0]], places)
		case alone && b.receipt == nil && !m.Writes:
			reads = append(reads, places[0])
		case alone && b.gainsByAGroup(l, m):
			writes = append(writes, places[0])
		default:
			inOrder = append(inOrder, func(ctx context.Context) { b.runInOrder(ctx, places) })
		}
	}
	for _, places := range slices.Concat(b.groups(l, reads), b.groups(l, writes)) {
		lanes = append(lanes, func(ctx context.Context) { b.runGroup(ctx, places) })
	}
	for _, byKey := range sharing {
		lanes = append(lanes, func(ctx context.Context) { b.runInRounds(ctx, l, byKey) })
	}
	return append(lanes, inOrder...)
}

// gainsByAGroup reports whether a write costs no more in a group than alone. With a receipt it
// needs an atomic commit anyway. Without one it must be able to join a commit that is not atomic.
func (b *batch) gainsByAGroup(l *catalog.Layout, m Member) bool {
	if b.receipt != nil {
		return true
	}
	return !m.needsRead() && !m.isConditional() && b.followers.allowShortcut(l, m)
}

// runInOrder runs the members of one key, each as a transaction.
func (b *batch) runInOrder(ctx context.Context, places []int) {
	for len(places) > 0 && !b.failIfLate(ctx, places) {
		place := places[0]
		t := &transaction{unit: *b.part(place), inBatch: true, receipt: b.receipt.forMember(place)}
		result, err := first(t.run(ctx))
		b.finish(place, result, err)
		places = b.afterFirst(places)
	}
}

// runInRounds runs the first member of each key, then the second, and so on, one group at a time.
func (b *batch) runInRounds(ctx context.Context, l *catalog.Layout, byKey [][]int) {
	for len(byKey) > 0 {
		round := make([]int, len(byKey))
		for i, places := range byKey {
			round[i] = places[0]
		}
		for _, places := range b.groups(l, round) {
			b.runGroup(ctx, places)
		}
		for i := range byKey {
			byKey[i] = b.afterFirst(byKey[i])
		}
		byKey = slices.DeleteFunc(byKey, func(places []int) bool { return len(places) == 0 })
	}
}

// afterFirst returns the members of a key that are to run after the first. That is none
// if the store has failed it, since it will be sent again and must not overtake them.
func (b *batch) afterFirst(places []int) []int {
	if IsServersFault(b.outcomes[places[0]]) {
		b.fail(places[1:], op.Errorf(op.ErrUnavailable, "not run, because an earlier member on its key failed; send both again"))
		return nil
	}
	return places[1:]
}

// part returns some members as a unit of their own.
func (b *batch) part(places ...int) *unit {
	u := b.unit
	u.members = make([]Member, len(places))
	for i, place := range places {
		u.members[i] = b.members[place]
	}
	return &u
}

// receiptsOf returns the key of each member's receipt, or nil if the batch has no idempotency key.
func (b *batch) receiptsOf(places []int) []*receiptKey {
	if b.receipt == nil {
		return nil
	}
	keys := make([]*receiptKey, len(places))
	for i, place := range places {
		keys[i] = b.receipt.forMember(place)
	}
	return keys
}

// unanswered returns the places of the members that have no outcome yet.
func (b *batch) unanswered() []int {
	places := make([]int, 0, len(b.outcomes))
	for place, outcome := range b.outcomes {
		if outcome == (op.Outcome{}) {
			places = append(places, place)
		}
	}
	return places
}

// unansweredByKey returns those places in a list for each key.
func (b *batch) unansweredByKey() (byKey [][]int) {
	listOf := make(map[string]int, len(b.members))
	for _, place := range b.unanswered() {
		key := b.members[place].Key
		if _, listed := listOf[key]; !listed {
			listOf[key] = len(byKey)
			byKey = append(byKey, nil)
		}
		i := listOf[key]
		byKey[i] = append(byKey[i], place)
	}
	return byKey
}

// finish gives a member its outcome. A refusal shows the current entry only if that fits the reply.
func (b *batch) finish(place int, result *op.Result, err error) {
	if err == nil {
		b.outcomes[place] = op.Outcome{Result: result}
		return
	}
	refusal := *reply.Error(err)
	if refusal.Current != nil && b.budget.Take(reply.ListedSize(refusal.Current)) != nil {
		refusal.Current = nil
	}
	b.outcomes[place] = op.Outcome{Err: &refusal}
}

func (b *batch) fail(places []int, err error) {
	for _, place := range places {
		b.finish(place, nil, err)
	}
}

// failIfLate fails the members if they could not finish before the deadline, and reports whether it did.
func (b *batch) failIfLate(ctx context.Context, places []int) bool {
	late := deadline.Near(ctx)
	if late {
		b.fail(places, op.Errorf(op.ErrUnavailable, "time ran out before this member began; send it again"))
	}
	return late
}
