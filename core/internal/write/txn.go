package write

import (
	"context"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A transaction is members that apply in order, all or none. A single write is a transaction of one.
type transaction struct {
	unit
	// isTxn is set for a txn, whose errors name a member and whose gets may miss.
	isTxn bool
	// inBatch is set for a batch's member, which later members go on without.
	inBatch bool
	// receipt is nil without an idempotency key.
	receipt *receiptKey
	// earlier is the receipt of an earlier send, once an attempt has met one.
	earlier *receipt
}

func (r Runner) newTxn(sender Sender, members []Member, receipt *receiptKey) *transaction {
	return &transaction{unit: r.newUnit(sender, members, budgetFor(members)), isTxn: true, receipt: receipt}
}

func first(results []*op.Result, err error) (*op.Result, error) {
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// run makes attempts until one commits or is refused. If the request has been answered before, that answer stands.
func (t *transaction) run(ctx context.Context) (results []*op.Result, err error) {
	err = t.store.Write(ctx, func(d *routed.Draft) (err error) {
		results, err = t.attempt(ctx, d)
		if err != nil || t.earlier != nil {
			t.refund()
		}
		return err
	})
	if err != nil && t.receipt != nil {
		t.earlier, err = t.receiptAfter(ctx, err)
		if err == nil && t.earlier.Refusal == nil {
			t.awaitEarlierSend(ctx, t.receipt)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case t.earlier != nil:
		return t.earlier.replay(t.budget)
	}
	return results, nil
}

// receiptAfter returns the receipt by which to answer a request that failed before it
// could meet one, or else the error to answer with.
func (t *transaction) receiptAfter(ctx context.Context, failure error) (*receipt, error) {
	if refusal := refusalToKeep(failure, t.inBatch); refusal != nil {
		standing, _, err := t.receipt.commitAlone(ctx, t.store, receipt{Refusal: refusal}, t.onlyFrees())
		return standing, err
	}
	// These failures come from today's data, which an earlier send may not have met.
	causes := []error{op.ErrTooLarge, op.ErrLargeValue, op.ErrInvalid, store.ErrFull, store.ErrGone}
	if slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(failure, cause) }) {
		found, err := readReceipts(ctx, t.store, t.receipt)
		if err != nil || found[0] != nil {
			return found[0], err
		}
	}
	return nil, failure
}

func (t *transaction) attempt(ctx context.Context, d *routed.Draft) ([]*op.Result, error) {
	if err := t.checkWeight(d.Layout); err != nil {
		return nil, err
	}
	if result, err := t.tryInPlace(ctx, d); result != nil || err != nil {
		return []*op.Result{result}, err
	}
	if err := t.readIfNeeded(ctx, d); err != nil {
		return nil, err
	}
	results, err := t.applyAll(ctx, d)
	if err != nil {
		return nil, err
	}
	if err := t.follow(ctx, d); err != nil {
		if refusal, ok := errors.AsType[KeyRefusal](err); ok {
			return nil, t.blame(t.lastWriter(refusal.RefusedKey()), refusal.Unwrap())
		}
		return nil, err
	}
	if t.receipt != nil {
		d.Frees = t.onlyFrees()
		if err := t.receipt.addTo(d, receipt{Results: results}); err != nil {
			return nil, err
		}
	}
	return results, t.commit(ctx, d)
}

func (t *transaction) checkWeight(l *catalog.Layout) error {
	if !t.isTxn { // the catalog takes no definitions under which one key would be too heavy
		return nil
	}
	weight := t.weight(l)
	if t.receipt != nil {
		weight++
	}
	if weight > op.MaxTxn {
		return op.Errorf(op.ErrTooLarge, "the txn counts %d, and the limit is %d: %s", weight, op.MaxTxn, catalog.WeightRule)
	}
	return nil
}

// tryInPlace does a transaction of one in one call with no read, where it can. Otherwise it returns no result.
func (t *transaction) tryInPlace(ctx context.Context, d *routed.Draft) (*op.Result, error) {
	if t.isTxn || t.receipt != nil {
		return nil, nil
	}
	m := t.members[0]
	if m.InPlace == nil || !m.conditionFitsAnEngine() || !t.followers.allowShortcut(d.Layout, m) {
		return nil, nil
	}
	update := m.InPlace(d.Now)
	update.If = m.condition()
	isCount := update.Add != nil
	if isCount && t.sender.checkSize(m.Key, longestCount) != nil {
		return nil, nil
	}
	// The write is made before its result's size is known. A count is small, but any other value may not fit.
	resultFits := t.budget == nil || isCount && t.budget.FitsCounts()
	if !resultFits {
		return nil, nil
	}
	e, err := d.TryInPlace(ctx, m.record(), update)
	if e == nil {
		return nil, err
	}
	shown, _ := d.Store.Show(ctx, m.Key, e, m.Detail) // it fails only for a large value, which is never updated in place
	result := &op.Result{Entry: shown}
	if isCount {
		count, _ := store.ParseCount(e.Value)
		result.Count = &count
	}
	_ = t.budget.Take(t.budget.ResultSize(&result.Entry)) // it fits, as checked above
	return result, nil
}

func (t *transaction) readIfNeeded(ctx context.Context, d *routed.Draft) error {
	if len(d.Cells()) > 0 { // a refused update in place has shown the entry
		return nil
	}
	items, needed := t.itemsToRead(d.Layout)
	if !needed {
		return nil
	}
	how := store.Read{Snapshot: len(items) > 1, MaxBytes: op.MaxReply}
	if t.inBatch {
		how.MaxBytes = routed.ReadBytes
	}
	return t.read(ctx, d, how, items)
}

func (t *transaction) applyAll(ctx context.Context, d *routed.Draft) ([]*op.Result, error) {
	results := make([]*op.Result, len(t.members))
	for place, m := range t.members {
		result, err := t.apply(ctx, d, m)
		missed := t.isTxn && m.MayMiss && errors.Is(err, op.ErrNotFound)
		if err != nil && !missed {
			return nil, t.blame(place, err)
		}
		results[place] = result
		if err := d.Spill(ctx); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// commit sends the draft. If a condition fails, that is either an earlier receipt or a member's "if".
func (t *transaction) commit(ctx context.Context, d *routed.Draft) error {
	err := d.Commit(ctx)
	unmet, ok := errors.AsType[*routed.UnmetError](err)
	if !ok {
		return err
	}
	t.earlier, err = t.receipt.foundBy(ctx, d, unmet)
	if t.earlier != nil || err != nil {
		return err
	}
	place := slices.IndexFunc(t.members, func(m Member) bool {
		_, failed := unmet.Found[d.Cell(m.record())]
		return failed && m.isConditional()
	})
	m := t.members[place]
	c := d.Cell(m.record())
	found := unmet.Found[c]
	if !m.If.Absent && !found.Live(d.Store.Now()) {
		found = nil
	}
	return t.blame(place, withCurrent(ctx, d, c, found, m.conditionFailed()))
}

// blame has a txn's refusal name the member that caused it.
func (t *transaction) blame(place int, err error) error {
	if _, ok := errors.AsType[*op.Error](err); ok && t.isTxn {
		return op.At(place, err)
	}
	return err
}

// lastWriter returns the place of the last member that writes a key.
func (t *transaction) lastWriter(key string) int {
	for place, m := range slices.Backward(t.members) {
		if m.Key == key && m.Writes {
			return place
		}
	}
	return 0
}
