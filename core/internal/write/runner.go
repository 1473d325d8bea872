// Package write runs members, the steps on one key: alone, in a txn or in a batch.
//
// A Member says what it does to its key's cell in a draft. All else is done here, once for all of them:
//
//   - A unit is the members that share one commit. It reads what they must see, applies each, and lets
//     each Follower add what follows from their writes, such as index entries and journal rows.
//   - A transaction is a unit that the first refusal ends. A single write is a transaction of one.
//   - A batch divides its members into groups. A group is a unit that goes on past a refusal.
//   - A receipt, written in the same commit, makes a request with an idempotency key apply once.
//
// The package checks no access, and knows no operation, index or journal by name.
package write

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

// A Runner runs members on a store. It is safe for concurrent use.
type Runner struct {
	Store     *routed.Store
	Followers Followers
	// MemberOf returns what an operation does. The runner fills in Key and Writes from the operation.
	MemberOf func(op.Member) Member
}

// A Sender is what a write must know of its caller, whose access has been checked.
type Sender struct {
	// Name keeps its receipts apart from others', and Author is what a journal records.
	Name, Author string
	DefaultTTL   op.TTL
	// InMessage is set if nobody reads the reply.
	InMessage bool
	// MaxSize, if set, returns the most bytes that it may give a key.
	MaxSize func(key string) int64
	// Meter is nil if it has no rate.
	Meter Meter
}

// Single runs an operation that is a request of its own.
func (r Runner) Single(ctx context.Context, sender Sender, o op.Member) (*op.Result, error) {
	return r.SingleKnownAs(ctx, sender, o, o)
}

// SingleKnownAs is Single for an operation whose repeats differ from it. Its receipt knows them all as another.
func (r Runner) SingleKnownAs(ctx context.Context, sender Sender, o, known op.Member) (*op.Result, error) {
	receipt, err := receiptKeyOf(sender, known)
	if err != nil {
		return nil, err
	}
	t := &transaction{unit: r.newUnit(sender, r.membersOf(o), nil), receipt: receipt}
	return first(t.runMetered(ctx))
}

// Txn runs a txn's operations in order, all or none.
func (r Runner) Txn(ctx context.Context, sender Sender, o *op.Txn) (*op.Results, error) {
	receipt, err := receiptKeyOf(sender, o)
	if err != nil {
		return nil, err
	}
	results, err := r.newTxn(sender, r.membersOf(o.Ops...), receipt).runMetered(ctx)
	return &op.Results{Results: results}, err
}

// Together is Txn for members that no operation stands for. A refusal names the place of its member.
func (r Runner) Together(ctx context.Context, sender Sender, members []Member) ([]*op.Result, error) {
	return r.newTxn(sender, members, nil).runMetered(ctx)
}

// Batch gives each of a batch's operations its outcome, or returns an error before any has begun.
// One that authorize refuses does not run.
func (r Runner) Batch(ctx context.Context, sender Sender, o *op.Batch, authorize func(op.Op) error) ([]op.Outcome, error) {
	receipt, err := receiptKeyOf(sender, o)
	if err != nil {
		return nil, err
	}
	b := r.newBatch(sender, r.membersOf(o.Ops...), receipt)
	for place, member := range o.Ops {
		if err := authorize(member); err != nil {
			b.finish(place, nil, err)
		}
	}
	return b.runMetered(ctx)
}

// Each is Batch for members that no operation stands for.
func (r Runner) Each(ctx context.Context, sender Sender, members []Member) ([]op.Outcome, error) {
	return r.newBatch(sender, members, nil).runMetered(ctx)
}

// Weight returns what members count toward op.MaxTxn if they share a commit.
func (r Runner) Weight(l *catalog.Layout, members []Member) int {
	u := r.newUnit(Sender{}, members, nil)
	return u.weight(l)
}

// IsServersFault reports whether a member failed through no fault of its own.
func IsServersFault(o op.Outcome) bool { return o.Err != nil && o.Err.Code.Status() >= 500 }

func (r Runner) membersOf(operations ...op.Member) []Member {
	members := make([]Member, len(operations))
	for i, o := range operations {
		members[i] = r.MemberOf(o)
		members[i].Key = o.Target()
		members[i].Writes = op.Describe(o).Writes
	}
	return members
}

// budgetFor returns the space in a reply that has a result for each member.
func budgetFor(members []Member) *reply.Budget {
	budget := reply.NewBudget()
	for _, m := range members {
		budget.ReserveKey(m.Key)
	}
	return budget
}
