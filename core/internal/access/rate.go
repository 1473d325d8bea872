package access

import (
	"context"
	"strconv"
	"time"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Meter counts one identity's writes against its rate, in fixed minutes, across all processes.
type Meter struct {
	authority *Authority
	principal *Principal
}

// MeterOf returns p's meter. ok is false if p has no rate, and so pays nothing for one.
func (a *Authority) MeterOf(p *Principal) (m Meter, ok bool) { return Meter{a, p}, p.rate > 0 }

// TakeAll counts n writes that must go together, or none.
func (m Meter) TakeAll(ctx context.Context, n int) error {
	if n > m.principal.rate {
		return op.Errorf(op.ErrTooLarge, `that is %d writes at once, and this caller's "rate" is %d a minute`, n, m.principal.rate)
	}
	_, err := m.authority.takeRate(ctx, m.principal, n, true)
	return err
}

// TakeSome counts as many of n writes as are left in this minute. If that is not all, it also returns why.
func (m Meter) TakeSome(ctx context.Context, n int) (taken int, refusal error) {
	return m.authority.takeRate(ctx, m.principal, n, false)
}

// takeRate counts in a commit of its own, before the writes. One that then fails has still been counted.
// Inside the writes' own commits, the counter would make all of an identity's writes conflict.
func (a *Authority) takeRate(ctx context.Context, p *Principal, wanted int, allOrNone bool) (taken int, err error) {
	if p.rate == 0 {
		return wanted, nil
	}
	var untilNext time.Duration
	err = a.Store.Write(ctx, func(d *routed.Draft) (err error) {
		now := time.UnixMilli(d.Now)
		next := now.Truncate(time.Minute).Add(time.Minute)
		untilNext = next.Sub(now)
		c := counter{
			item:    rateItem(p.Identity, now.Unix()/60),
			limit:   p.rate,
			expires: next.Add(time.Minute).UnixMilli(), // another process's clock may be behind
		}
		taken, err = c.add(ctx, d, wanted, allOrNone)
		return err
	})
	if err != nil {
		return 0, routed.NotTheCallers(err)
	}
	if taken == wanted {
		return taken, nil
	}
	refusal := op.Errorf(op.ErrRateLimited, `this caller's "rate" of %d writes a minute is used up, and nothing was written`, p.rate)
	refusal.RetryAfter = int((untilNext + time.Second - 1) / time.Second)
	return taken, refusal
}

// A counter is one minute of one identity.
type counter struct {
	item    catalog.Item
	limit   int
	expires int64
}

func (c counter) add(ctx context.Context, d *routed.Draft, wanted int, allOrNone bool) (taken int, err error) {
	addition := &store.Addition{By: int64(wanted), Max: int64(c.limit), Version: routed.NewVersion()}
	if added, err := d.TryInPlace(ctx, c.item, store.Update{Add: addition}); added != nil || err != nil {
		return wanted, err
	}
	cell := d.Cell(c.item)
	if !cell.Known() {
		if err := d.Lock(ctx, []catalog.Item{c.item}); err != nil {
			return 0, err
		}
		if err := d.Fetch(ctx, store.Read{}, c.item); err != nil {
			return 0, err
		}
	}
	var used int64
	if cell.Before != nil {
		used, _ = store.ParseCount(cell.Before.Value) // only add writes it
	}
	taken = min(wanted, max(0, c.limit-int(used)))
	if taken == 0 || allOrNone && taken < wanted {
		return 0, nil
	}
	e := d.NewEntry(strconv.FormatInt(used+int64(taken), 10))
	e.Expires = c.expires
	cell.Write(e)
	d.Frees = true // the write that it counts may be the delete that a full store needs
	return taken, d.Commit(ctx)
}
