package client

import (
	"context"
	"net/http"

	"github.com/ringkv/ringkv/core/op"
)

// CreateIndex declares an index. Indexes tells when it is ready.
func (c *Client) CreateIndex(ctx context.Context, o op.IndexCreate) (*op.Index, error) {
	return call[op.Index](ctx, c, &o)
}

// Indexes lists the indexes.
func (c *Client) Indexes(ctx context.Context) ([]op.Index, error) {
	reply, err := call[op.Indexes](ctx, c, &op.IndexList{})
	if err != nil {
		return nil, err
	}
	return reply.Indexes, nil
}

// DropIndex removes an index, and returns it as it was.
func (c *Client) DropIndex(ctx context.Context, name string) (*op.Index, error) {
	return call[op.Index](ctx, c, &op.IndexDrop{Name: name})
}

// Ring describes the nodes.
func (c *Client) Ring(ctx context.Context, o op.Ring) (*op.RingState, error) {
	return call[op.RingState](ctx, c, &o)
}

// Maintain has the store do one slice of pending work.
func (c *Client) Maintain(ctx context.Context) (*op.Progress, error) {
	return call[op.Progress](ctx, c, &op.Maintain{})
}

// Health names the store's engine and version. It needs no token.
func (c *Client) Health(ctx context.Context) (*op.Health, error) {
	health, _, err := exchange[op.Health](ctx, c, request{method: http.MethodGet, path: "/_/health"})
	return health, err
}
