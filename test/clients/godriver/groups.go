package main

import (
	"context"
	"encoding/json"

	"github.com/ringkv/ringkv/core/op"
)

// readGroup reads a batch's or a txn's members one by one, since the client takes more than the limits of a request.
func readGroup(request []byte) (o op.Batch, err error) {
	var fields struct {
		Ops            []op.Form
		IdempotencyKey string `json:"idempotency_key"`
	}
	if err := json.Unmarshal(request, &fields); err != nil {
		return o, err
	}
	o.IdempotencyKey = fields.IdempotencyKey
	for _, form := range fields.Ops {
		member, err := form.Op()
		if err != nil {
			return o, err
		}
		o.Ops = append(o.Ops, member.(op.Member))
	}
	return o, nil
}

func (d *driver) txn(ctx context.Context, request []byte) (any, error) {
	o, err := readGroup(request)
	if err != nil {
		return nil, err
	}
	results, err := d.kv.Txn(ctx, op.Txn(o))
	return op.Results{Results: results}, err
}

func (d *driver) batch(ctx context.Context, request []byte) (any, error) {
	o, err := readGroup(request)
	if err != nil {
		return nil, err
	}
	outcomes, err := d.kv.Batch(ctx, o)
	return op.Outcomes{Results: outcomes}, err
}
