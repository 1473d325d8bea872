package write

import (
	"context"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// This file holds a sender to its two limits: the size of a new value, and its rate.

// longestCount is the most bytes that an incr can give a value.
const longestCount = len("-9223372036854775808")

// A Meter counts a sender's writes against its rate. It does so before their commit, and outside it.
type Meter interface {
	// TakeAll counts n writes that must go together, or refuses them all.
	TakeAll(ctx context.Context, n int) error
	// TakeSome counts up to n writes. If that is not all of them, it also returns why.
	TakeSome(ctx context.Context, n int) (taken int, refusal error)
}

// checkSize refuses a new value that is larger than the sender may give a key.
func (s *Sender) checkSize(key string, size int) error {
	if s.MaxSize == nil {
		return nil
	}
	if most := s.MaxSize(key); int64(size) > most {
		return op.Errorf(op.ErrTooLarge, `the value is %d bytes, and this token's "max_size" there is %d`, size, most)
	}
	return nil
}

// CheckSize refuses a value that the sender may not give the key. The runner checks what a member
// writes. This is for one that wants to know before it loads the value.
func (t *Target) CheckSize(size int) error { return t.sender.checkSize(t.Key, size) }

// applyWithinSize calls a member's Apply, and takes its write back if that made too large a value.
func (t *Target) applyWithinSize(ctx context.Context, m Member) (*op.Result, *store.Entry, error) {
	before := *t.Cell
	result, entry, err := m.Apply(ctx, t)
	wrote := t.After != nil && t.After != before.After
	if err != nil || !wrote {
		return result, entry, err
	}
	if t.Live != nil && t.Live.Version == t.After.Version { // a touch keeps the value
		return result, entry, nil
	}
	if err := t.CheckSize(t.After.Size); err != nil {
		*t.Cell = before
		return nil, nil, err
	}
	return result, entry, nil
}

// runMetered is run for a whole request. A repeat gets its first answer even when the rate is used up.
func (t *transaction) runMetered(ctx context.Context) ([]*op.Result, error) {
	if t.sender.Meter == nil {
		return t.run(ctx)
	}
	writes := 0
	for _, m := range t.members {
		if m.Writes {
			writes++
		}
	}
	if t.receipt != nil { // a receipt is a write, even if no member is
		writes = max(writes, 1)
	}
	if writes == 0 {
		return t.run(ctx)
	}
	refusal := t.sender.Meter.TakeAll(ctx, writes)
	if refusal == nil {
		return t.run(ctx)
	}
	if t.receipt == nil || !errors.Is(refusal, op.ErrRateLimited) {
		return nil, refusal
	}
	found, err := readReceipts(ctx, t.store, t.receipt)
	switch {
	case err != nil:
		return nil, err
	case found[0] == nil:
		return nil, refusal
	}
	return found[0].replay(t.budget)
}

// runMetered is run, less the members that are past the sender's rate. Under an idempotency
// key each member counts, since each leaves a receipt, but not those that an earlier send has run.
func (b *batch) runMetered(ctx context.Context) ([]op.Outcome, error) {
	if b.sender.Meter == nil {
		return b.run(ctx)
	}
	keyed := b.receipt != nil
	if keyed {
		earlier, err := readReceipts(ctx, b.store, b.receipt)
		if err != nil {
			return nil, err
		}
		if earlier[0] != nil {
			b.replay(ctx)
		}
	}
	counted := slices.DeleteFunc(b.unanswered(), func(place int) bool { return !keyed && !b.members[place].Writes })
	if len(counted) > 0 {
		taken, refusal := b.sender.Meter.TakeSome(ctx, len(counted))
		if refusal != nil && !errors.Is(refusal, op.ErrRateLimited) {
			return nil, refusal
		}
		b.fail(counted[taken:], refusal)
	}
	if len(b.unanswered()) == 0 { // so not even the batch's own receipt is written
		return b.outcomes, nil
	}
	return b.run(ctx)
}
