package maintain

import (
	"context"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/store"
)

var (
	errOvertaken = errors.New("another process is doing this work")
	errOutOfTime = errors.New("time runs out before one entry is done")
)

// A task is a walk over one shard, which a step needs finished before the next.
type task struct {
	store.Range
	// selects, if set, picks the keys that need work.
	selects func(key string) bool
	// do works on a chunk of entries, expired or not. It is safe to repeat.
	do func(context.Context, *routed.View, []*store.Entry) error
	// leastCost is the least that an entry counts toward a chunk, if that is more than 1.
	leastCost int
	// loads is set if do fetches the values that are kept apart.
	loads bool
	// checksOnly keeps the entries out of the count of those written.
	checksOnly bool
}

// doTasks does a page of a step's tasks and saves the checkpoint, or reports that they are all done.
func (m *Maintainer) doTasks(ctx context.Context, l *catalog.Layout, tasks []task) (done, advanced bool, err error) {
	if len(tasks) == 0 {
		return true, false, nil
	}
	p, saved, err := ReadCheckpoint(ctx, m.Store, l)
	switch {
	case err != nil:
		return false, false, err
	case p.Epoch != l.Epoch:
		return false, false, errOvertaken
	case p.Task >= len(tasks):
		return true, false, nil
	}
	before := p
	working, stop := deadline.Sooner(ctx) // so that there is time to save the checkpoint
	defer stop()
	workErr := m.Store.ViewOnce(working, func(v *routed.View) error {
		if v.Layout != l {
			return routed.ErrRetry
		}
		return m.doPage(working, v, tasks[p.Task], &p)
	})
	if workErr != nil && working.Err() != nil {
		workErr = errOutOfTime
	}
	if p.Task == before.Task && p.Scanned == before.Scanned {
		return false, false, workErr
	}
	p.Stalls = 0
	err = m.Store.SwapSystem(ctx, checkpointName, saved, p)
	if errors.Is(err, routed.ErrRetry) {
		err = errOvertaken
	}
	return false, err == nil, errors.Join(workErr, err)
}

// doPage does a page of a task, and moves p past what is done even if it then fails.
func (m *Maintainer) doPage(ctx context.Context, v *routed.View, t task, p *Checkpoint) (err error) {
	v.InBackground()
	defer func() { m.pace.adjust(ctx, err) }()
	r := t.Range
	r.Limit = pagePerChunk * m.pace.chunk()
	if len(p.After) > 0 {
		r = r.After(string(p.After))
	}
	page, err := v.Scan(ctx, r)
	if err != nil {
		return err
	}
	for entries := page.Entries; len(entries) > 0; {
		chunk, scanned := t.nextChunk(m.Store, entries, m.pace.chunk())
		if len(chunk) > 0 {
			if err := t.do(ctx, v, chunk); err != nil {
				return err
			}
			m.pace.adjust(ctx, nil)
		}
		if !t.checksOnly {
			p.Written += int64(len(chunk))
		}
		p.After = []byte(entries[scanned-1].Key)
		p.Scanned += int64(scanned)
		entries = entries[scanned:]
		if len(entries) > 0 && ctx.Err() != nil { // not every engine looks at ctx
			return nil
		}
	}
	if !page.More {
		p.Task++
		p.After = nil
	}
	return nil
}

// nextChunk returns the first entries that need work, at least one if any does,
// up to a cost. It also tells how many entries that has dealt with.
func (t task) nextChunk(s *routed.Store, entries []*store.Entry, budget int) (chunk []*store.Entry, scanned int) {
	for i, e := range entries {
		if t.selects != nil && !t.selects(e.Key) {
			continue
		}
		budget -= max(1, t.cost(s, e))
		if budget < 0 && len(chunk) > 0 {
			return chunk, i
		}
		chunk = append(chunk, e)
	}
	return chunk, len(entries)
}

// copyFrom calls try, which commits something on condition that the sources are
// unchanged, until it succeeds. A source that has changed is left out: whoever
// changed it has written the copy too.
func copyFrom(ctx context.Context, v *routed.View, space string, sources []*store.Entry, try func([]*store.Entry) error) error {
	const maxTries = 200
	sources = slices.DeleteFunc(sources, func(e *store.Entry) bool { return !e.Live(v.Now) })
	for range maxTries {
		if len(sources) == 0 {
			return nil
		}
		if err := try(sources); !errors.Is(err, routed.ErrRetry) {
			return err
		}
		current, err := v.Read(ctx, store.Read{NoValues: true}, itemsOf(space, sources)...)
		if err != nil {
			return err
		}
		var unchanged []*store.Entry
		for i, e := range sources {
			if store.StillIs(e).Holds(current[i], v.Now) {
				unchanged = append(unchanged, e)
			}
		}
		sources = unchanged
	}
	return errors.New("a copy keeps failing though its sources are unchanged")
}

func itemsOf(space string, entries []*store.Entry) []catalog.Item {
	items := make([]catalog.Item, len(entries))
	for i, e := range entries {
		items[i] = catalog.Item{Space: space, Key: e.Key}
	}
	return items
}
