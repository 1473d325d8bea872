package main

import (
	"context"
	"encoding/json"

	"github.com/ringkv/ringkv/core/op"
)

// batch reads the members one by one, since the client takes more than the limits of a request.
func (d *driver) batch(ctx context.Context, request []byte) (any, error) {
	var fields struct {
		Ops            []op.Form
		IdempotencyKey string `json:"idempotency_key"`
	}
	if err := json.Unmarshal(request, &fields); err != nil {
		return nil, err
	}
	o := op.Batch{IdempotencyKey: fields.IdempotencyKey}
	for _, form := range fields.Ops {
		member, err := form.Op()
		if err != nil {
			return nil, err
		}
		o.Ops = append(o.Ops, member.(op.Member))
	}
	outcomes, err := d.kv.Batch(ctx, o)
	return op.Outcomes{Results: outcomes}, err
}
