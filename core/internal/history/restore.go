package history

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/tflock"
	"github.com/ringkv/ringkv/store"
)

// restoreBytes bounds the values that a revert holds at a time.
const restoreBytes = 8 << 20

// An attempt is what came of restoring a key.
type attempt struct {
	change journal.NetChange
	// refusal is nil if nothing more is to be done for the key.
	refusal *op.Error
}

// isFailure reports whether the store or the sender's rate is at fault, so that a later call should try the key again.
func isFailure(e *op.Error) bool {
	return write.IsServersFault(op.Outcome{Err: e}) || e.Code == op.ErrRateLimited
}

// restore takes keys back to their entries before, several to a commit, and notes what came of each.
func (r *reverter) restore(ctx context.Context, changes ...journal.NetChange) {
	for len(changes) > 0 {
		part := firstThatFit(changes)
		changes = changes[len(part):]
		members := make([]write.Member, len(part))
		for i, c := range part {
			key := &restoration{change: c, tail: r.tail, dryRun: r.dryRun, spareLocks: r.scope.IsPrefix}
			members[i] = write.Member{Key: c.Key(), Writes: !r.dryRun, NeedsEntry: true, ReadsShared: true, Apply: key.apply}
			if old := c.Before.Entry(); old.IsLarge() && old.Object.Name != "" {
				members[i].Items = []catalog.Item{large.MarkOf(old.Object)}
			}
		}
		outcomes, err := r.service.Runner.Each(ctx, r.sender, members)
		for i, c := range part {
			if err != nil {
				r.note(c, op.Outcome{Err: reply.Error(err)})
			} else {
				r.note(c, outcomes[i])
			}
		}
	}
}

// firstThatFit returns the first changes, up to the one whose old value passes restoreBytes.
func firstThatFit(changes []journal.NetChange) []journal.NetChange {
	size := 0
	for i, c := range changes {
		if old := c.Before.Entry(); old != nil {
			size += routed.WithValue.Loads(old)
		}
		if size >= restoreBytes {
			return changes[:i+1]
		}
	}
	return changes
}

// note tells the reply at once of a key that has, or may have, been written. Other refusals wait for settle.
func (r *reverter) note(c journal.NetChange, outcome op.Outcome) {
	r.tried[c.Key()] = attempt{change: c, refusal: outcome.Err}
	r.withinRate = r.withinRate || outcome.Err == nil || outcome.Err.Code != op.ErrRateLimited
	switch {
	case outcome.Err == nil:
		if outcome.Result.Stored {
			r.reply.Reverted = append(r.reply.Reverted, c.Key())
		}
	case outcome.Err.Code == op.ErrOutcomeUnknown:
		r.reply.Refused = append(r.reply.Refused, op.Refused{Key: c.Key(), Code: op.ErrOutcomeUnknown})
		r.failure = outcome.Err
	case isFailure(outcome.Err) && r.failure == nil:
		r.failure = outcome.Err
	}
}

// A restoration is the member that undoes one key's net change.
type restoration struct {
	change journal.NetChange
	tail   *journal.Tail
	dryRun bool
	// spareLocks leaves Terraform's locks as they are. An old lock would
	// shut out new runs, and removing one that is held would let in two.
	spareLocks bool
	// old is the entry to put back, with its value, once an attempt has loaded it.
	old *store.Entry
}

// apply returns a result that is Stored unless the key is left alone.
func (s *restoration) apply(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
	result := t.Result()
	skip, err := s.holdsOldEntry(ctx, t)
	if err == nil && !skip && s.spareLocks {
		skip, err = s.isOrWasLock(ctx, t)
	}
	if err != nil || skip {
		return result, nil, err
	}
	if err := s.checkUnchanged(ctx, t); err != nil {
		return nil, nil, err
	}
	if old := s.change.Before.Entry(); old.Live(t.Draft.Now) {
		if err := t.CheckSize(old.Size); err != nil {
			return nil, nil, err
		}
	}
	result.Stored = true
	if s.dryRun && !s.change.Before.Erased {
		return result, nil, nil
	}
	old, err := s.oldEntry(ctx, t)
	switch {
	case err != nil:
		return nil, nil, err
	case s.dryRun:
	case old == nil:
		t.Write(nil)
	default:
		return result, nil, writeAgain(ctx, t, old)
	}
	return result, nil, nil
}

// writeAgain gives a key an old entry under a new version. A large value shares the old object.
// Any other is written afresh, since the collector puts no mark on its object.
func writeAgain(ctx context.Context, t *write.Target, old *store.Entry) error {
	e := t.Draft.NewEntry(old.Value)
	if old.IsLarge() {
		if err := large.Share(ctx, t.Draft, old.Object); err != nil {
			return err
		}
		e = large.Refer(t.Draft, old.Object, old.Size)
	}
	e.Type = old.Type
	e.Meta = old.Meta
	e.Expires = old.Expires
	t.Write(e)
	return nil
}

// oldEntry returns the entry to put back, or nil if there was none or it has expired.
func (s *restoration) oldEntry(ctx context.Context, t *write.Target) (*store.Entry, error) {
	if s.old.Live(t.Draft.Now) {
		return s.old, nil
	}
	old, err := s.change.Before.LiveEntry(ctx, t.Draft.View)
	if errors.Is(err, store.ErrGone) {
		return nil, &op.Error{Code: op.ErrGone, Message: "the object of the value that the key had then is missing", Cause: err}
	}
	if err != nil {
		return nil, err
	}
	s.old = old
	return old, nil
}

// currentValue returns the value that the key has now. A key whose object is lost has
// none, and must be replaceable even so.
func currentValue(ctx context.Context, t *write.Target) (value string, ok bool, err error) {
	if t.Live == nil || t.Live.IsLarge() {
		return "", false, nil
	}
	whole, err := t.Draft.WithValue(ctx, t.Item, t.Live)
	if errors.Is(err, store.ErrGone) {
		return "", false, nil
	}
	if err != nil {
		return "", false, err
	}
	return whole.Value, true, nil
}

// holdsOldEntry reports whether the key already has its old value, type, meta and
// expiry. It loads the values only if nothing else tells.
func (s *restoration) holdsOldEntry(ctx context.Context, t *write.Target) (bool, error) {
	old := s.change.Before.Entry()
	current := t.Live
	switch {
	case !old.Live(t.Draft.Now):
		return current == nil, nil
	case current == nil || old.Expires != current.Expires:
		return false, nil
	case old.Version == current.Version:
		return true, nil
	case s.change.Before.Erased || old.Size != current.Size || old.Type != current.Type || old.Meta != current.Meta:
		return false, nil
	case old.IsLarge():
		return old.Object == current.Object, nil
	}
	value, ok, err := currentValue(ctx, t)
	if err != nil || !ok {
		return false, err
	}
	old, err = s.oldEntry(ctx, t)
	if err != nil {
		return false, err
	}
	return old.Value == value, nil
}

func (s *restoration) isOrWasLock(ctx context.Context, t *write.Target) (bool, error) {
	if !tflock.IsKey(t.Key) {
		return false, nil
	}
	value, _, err := currentValue(ctx, t)
	if err != nil {
		return false, err
	}
	if _, isLock := tflock.ID(value); isLock {
		return true, nil
	}
	old, err := s.oldEntry(ctx, t)
	if err != nil || old == nil {
		return false, err
	}
	_, wasLock := tflock.ID(old.Value)
	return wasLock, nil
}

// checkUnchanged refuses a key that has been written since the revert's first call.
func (s *restoration) checkUnchanged(ctx context.Context, t *write.Target) error {
	changed := op.Errorf(op.ErrConditionFailed, "the key has changed since the revert began")
	expected := s.change.After.Entry()
	if !expected.Live(t.Draft.Now) {
		expected = nil
	}
	if s.change.ChangedLater || !store.StillIs(expected).Holds(t.Live, t.Draft.Now) {
		return changed
	}
	if t.Live != nil || s.dryRun {
		return nil
	}
	// An absent key has no version to show that it was put and deleted during this call.
	inTail, err := s.tail.HasChanged(ctx, t.Draft, t.Key)
	if inTail {
		return changed
	}
	return err
}
