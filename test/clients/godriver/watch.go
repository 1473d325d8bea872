package main

import (
	"context"
	"encoding/json"

	"github.com/ringkv/ringkv/core/op"
)

func (d *driver) watch(ctx context.Context, request []byte) (any, error) {
	var fields struct {
		Prefix, Cursor string
		After          op.Point
		Count          int
	}
	if err := json.Unmarshal(request, &fields); err != nil {
		return nil, err
	}
	var changes []op.KeyChange
	for page, err := range d.kv.WatchPages(ctx, op.Changes{Prefix: &fields.Prefix, Cursor: fields.Cursor, After: fields.After, Values: true}) {
		if err != nil {
			return nil, err
		}
		changes = append(changes, page.Changes...)
		if len(changes) >= fields.Count {
			return object{"changes": changes[:fields.Count], "cursor": page.Cursor}, nil
		}
	}
	return nil, ctx.Err()
}
