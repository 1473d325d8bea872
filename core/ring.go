package core

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/maintain"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/ring"
)

func (m *Manager) ring(ctx context.Context, caller Caller, o *op.Ring) (*op.RingState, error) {
	if err := caller.principal.Reach(o.Key, toRead); err != nil && o.Key != "" {
		return nil, err
	}
	l, err := m.store.LatestLayout(ctx)
	if err != nil {
		return nil, err
	}
	state, shares := &op.RingState{}, l.Ring.Shares()
	for _, node := range l.Ring.Nodes() {
		state.Nodes = append(state.Nodes, op.Node{Name: node, Share: shares[node]})
	}
	if o.Key != "" {
		state.Owner, state.Position = l.Ring.Owner(o.Key), new(ring.Position(o.Key))
	}
	if o.Arcs {
		for end, node := range l.Ring.Points() {
			state.Arcs = append(state.Arcs, op.Arc{End: end, Node: node})
		}
	}
	if l.Differs(m.store.Wanted) {
		state.Wanted = slices.Clone(m.store.Wanted)
	}
	if l.Step == catalog.NoStep {
		return state, nil
	}
	p, _, err := maintain.ReadCheckpoint(ctx, m.store, l)
	state.Change = &op.Change{From: l.From.Nodes(), To: l.To.Nodes(), Step: string(l.Step), Scanned: p.Scanned, Moved: p.Written}
	return state, err
}
