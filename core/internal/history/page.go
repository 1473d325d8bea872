package history

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/journal"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
)

const (
	// searchTime is how long one attempt may look for a page's changes among those of other keys.
	searchTime = time.Second
	// changesWithValues is how many changes are read at a time with their values.
	changesWithValues = 50
)

// A page gathers whole revisions for a reply.
type page struct {
	limit  int
	values bool
	budget *reply.Budget

	changes []op.KeyChange
	// rest is the revisions that the page has not come to.
	rest journal.Span
}

func newPage(span journal.Span, limit int, values bool) *page {
	return &page{
		limit: cmp.Or(limit, reply.DefaultLimit), values: values, budget: reply.NewBudget(),
		changes: []op.KeyChange{}, rest: span,
	}
}

// fill reads a scope's changes until the page is full, its span has ended or searchTime is over.
func (p *page) fill(ctx context.Context, v *routed.View, r *journal.Reader, scope journal.Scope) error {
	r.Values = p.values
	start := time.Now()
	whole := p.rest
	effort := 0
	for !p.rest.IsEmpty() {
		wanted := p.wanted()
		effort = max(effort, wanted)
		changes, rest, err := r.Next(ctx, v, scope, p.rest, wanted, effort)
		if err == nil && p.values {
			err = journal.LoadValues(ctx, v, changes)
		}
		if errors.Is(err, routed.ErrRetry) && p.rest != whole {
			return nil // a short page is better than starting again
		}
		if err != nil {
			return err
		}
		if len(changes) < wanted {
			effort = moreEffort(effort)
		}
		for revision := range journal.ByRevision(changes) {
			if !p.add(revision) {
				return nil
			}
		}
		p.rest = rest
		if time.Since(start) > searchTime || deadline.Near(ctx) {
			break
		}
	}
	return nil
}

// moreEffort returns how many rows to look at next, after a look that found mostly other keys' changes.
func moreEffort(effort int) int { return min(4*effort, op.MaxPage) }

// wanted returns how many changes to read next. One more than fit shows whether there are others.
func (p *page) wanted() int {
	wanted := max(p.limit-len(p.changes), 0) + 1
	if p.values {
		return min(wanted, changesWithValues)
	}
	return wanted
}

// add puts the changes of one revision on the page, and reports whether the page may take another.
// An empty page takes any revision, so that every reader gets on.
func (p *page) add(changes []journal.Change) bool {
	revision := changes[0].After.Revision
	shown := make([]op.KeyChange, len(changes))
	size := 0
	for i, c := range changes {
		shown[i] = c.Reply(p.values)
		size += reply.ChangeSize(&shown[i])
	}
	fits := p.budget.Take(size) == nil
	if len(p.changes) > 0 && (!fits || len(p.changes) >= p.limit) {
		p.rest = p.rest.From(revision)
		return false
	}
	p.changes = append(p.changes, shown...)
	p.rest = p.rest.Past(revision)
	return fits
}
