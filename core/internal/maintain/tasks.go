package maintain

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/index"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// tasksOf returns what must be done at a change's step. Their order is part of
// the stored format, since a checkpoint holds a position in it.
func tasksOf(l *catalog.Layout, c catalog.Change) []task {
	switch {
	case c.Index == nil && c.Step == catalog.Backfill:
		return inRounds(l, moveTasks)
	case c.Index == nil && c.Step == catalog.Sweep:
		return inRounds(l, oldHomeTasks)
	case c.Step == catalog.Backfill && !c.Index.IsBeingRemoved():
		return backfillTasks(l, c.Index)
	case c.Step == catalog.Sweep:
		return dropTasks(l, c.Index)
	}
	return nil
}

// inRounds returns a step's tasks for all the key spaces that move.
func inRounds(l *catalog.Layout, tasksFor func(*catalog.Layout, []string) []task) (tasks []task) {
	for _, spaces := range l.SpacesToMove() {
		tasks = append(tasks, tasksFor(l, spaces)...)
	}
	return tasks
}

// losingShards returns the shards of the nodes in from that give keys away on the way
// to the nodes in to. Keys move only to an added node or from a removed one.
func losingShards(spaces, from, to []string) (shards []store.Shard) {
	adds := slices.ContainsFunc(to, func(node string) bool { return !slices.Contains(from, node) })
	for _, space := range spaces {
		for _, node := range from {
			if adds || !slices.Contains(to, node) {
				shards = append(shards, store.Shard{Space: space, Node: node})
			}
		}
	}
	return shards
}

// moveTasks make each new home equal to its old one.
func moveTasks(l *catalog.Layout, spaces []string) (tasks []task) {
	for _, shard := range losingShards(spaces, l.Nodes, l.NextNodes) {
		tasks = append(tasks, task{
			Range:   store.Range{Shard: shard},
			selects: func(key string) bool { return l.From.Owner(key) == shard.Node && l.To.Owner(key) != shard.Node },
			do: func(ctx context.Context, v *routed.View, entries []*store.Entry) error {
				return copyFrom(ctx, v, shard.Space, entries, func(sources []*store.Entry) error {
					return v.Mirror(ctx, itemsOf(shard.Space, sources), sources)
				})
			},
		})
	}
	for _, shard := range losingShards(spaces, l.NextNodes, l.Nodes) { // those that gain keys
		tasks = append(tasks, task{
			Range:   store.Range{Shard: shard, NoValues: true},
			selects: func(key string) bool { return l.To.Owner(key) == shard.Node && l.From.Owner(key) != shard.Node },
			do: func(ctx context.Context, v *routed.View, entries []*store.Entry) error {
				return removeOrphans(ctx, v, itemsOf(shard.Space, entries))
			},
			checksOnly: true,
		})
	}
	return tasks
}

// removeOrphans deletes from the new homes each of the items that has no source.
func removeOrphans(ctx context.Context, v *routed.View, items []catalog.Item) error {
	sources, err := v.Read(ctx, store.Read{NoValues: true}, items...)
	if err != nil {
		return err
	}
	var orphans []catalog.Item
	for i, e := range sources {
		if e == nil {
			orphans = append(orphans, items[i])
		}
	}
	if len(orphans) == 0 {
		return nil
	}
	return v.Mirror(ctx, orphans, make([]*store.Entry, len(orphans)))
}

// oldHomeTasks empty the old homes.
func oldHomeTasks(l *catalog.Layout, spaces []string) (tasks []task) {
	for _, shard := range losingShards(spaces, l.Nodes, l.NextNodes) {
		tasks = append(tasks, sweep(store.Range{Shard: shard}, func(key string) bool { return l.To.Owner(key) != shard.Node }))
	}
	return tasks
}

// backfillTasks enter the records that came before an index into it.
func backfillTasks(l *catalog.Layout, x *catalog.Index) (tasks []task) {
	for _, node := range l.Nodes {
		tasks = append(tasks, task{
			Range:   routed.Under(store.Range{Shard: store.Shard{Space: keyspace.Records, Node: node}}, string(x.Prefix)),
			selects: func(key string) bool { return l.Ring.Owner(key) == node && x.Covers(key) },
			do: func(ctx context.Context, v *routed.View, entries []*store.Entry) error {
				return copyFrom(ctx, v, keyspace.Records, entries, func(records []*store.Entry) error { return index.Backfill(ctx, v, x, records) })
			},
			loads:     true,
			leastCost: (x.MaxEntries() + 2) / 2, // a check and the writes, where a plain entry has two
		})
	}
	return tasks
}

// dropTasks empty the key space of an index that is being removed.
func dropTasks(l *catalog.Layout, x *catalog.Index) (tasks []task) {
	for _, node := range l.Nodes {
		tasks = append(tasks, sweep(store.Range{Shard: store.Shard{Space: x.Space(), Node: node}}, nil))
	}
	return tasks
}

// sweep returns the task that deletes the selected entries of a range.
func sweep(r store.Range, selects func(key string) bool) task {
	r.NoValues = true
	return task{
		Range:   r,
		selects: selects,
		do: func(ctx context.Context, v *routed.View, entries []*store.Entry) error {
			return v.Sweep(ctx, r.Shard, entries)
		},
	}
}
