package core

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/write"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// restoreBytes bounds the values that a revert holds at a time.
const restoreBytes = 8 << 20

// restore takes each change's key from its entry after back to its entry before,
// as batches do. A result is Stored unless the key was already so.
func (m *Manager) restore(ctx context.Context, caller Caller, changes []journal.Change, dryRun bool) (outcomes []op.Outcome) {
	for len(changes) > 0 {
		var members []write.Member
		for size := 0; len(changes) > 0 && size < restoreBytes; changes = changes[1:] {
			members = append(members, restoreMember(changes[0], dryRun))
			if old := changes[0].Before.Entry(); old != nil {
				size += old.Size
			}
		}
		part, err := m.runner.Each(ctx, caller.sender(), members)
		if err != nil {
			part = slices.Repeat([]op.Outcome{{Err: reply.Error(err)}}, len(members))
		}
		outcomes = append(outcomes, part...)
	}
	return outcomes
}

func restoreMember(c journal.Change, dryRun bool) write.Member {
	return write.Member{Key: c.After.Key(), Writes: !dryRun, NeedsEntry: true, Apply: func(ctx context.Context, t *write.Target) (*op.Result, *store.Entry, error) {
		result, left := t.Result(), c.After.Entry()
		if !left.Live(t.Draft.Now) {
			left = nil
		}
		if same, err := holdsRow(ctx, t, c.Before); same || err != nil {
			return result, nil, err
		}
		if !store.StillIs(left).Holds(t.Live, t.Draft.Now) {
			return nil, nil, op.Errorf(op.ErrConditionFailed, "the key has changed since the revert began")
		}
		if result.Stored = true; dryRun && !c.Before.Erased {
			return result, nil, nil
		}
		old, err := c.Before.LiveEntry(ctx, t.Draft.View)
		switch {
		case err != nil:
			return nil, nil, err
		case dryRun:
		case old == nil:
			t.Write(nil)
		default:
			// A large value is uploaded afresh: sharing the old object would race its collection.
			e := t.Draft.NewEntry(old.Value)
			e.Type, e.Meta, e.Expires = old.Type, old.Meta, old.Expires
			t.Write(e)
		}
		return result, nil, nil
	}}
}

// holdsRow reports whether the key already has the value, type, meta and expiry that a row holds.
func holdsRow(ctx context.Context, t *write.Target, row *journal.Row) (bool, error) {
	old, now := row.Entry(), t.Live
	switch {
	case !old.Live(t.Draft.Now) || now == nil:
		return !old.Live(t.Draft.Now) && now == nil, nil
	case old.Expires != now.Expires || old.Version == now.Version:
		return old.Expires == now.Expires, nil
	case row.Erased || old.Size != now.Size || old.Type != now.Type || old.Meta != now.Meta:
		return false, nil
	}
	now, err := t.Draft.WithValue(ctx, t.Item, now)
	if err == nil {
		old, err = row.LiveEntry(ctx, t.Draft.View)
	}
	return err == nil && old.Value == now.Value, err
}
