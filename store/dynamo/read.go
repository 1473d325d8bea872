package dynamo

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/store"
)

func projection(noValues bool) *string {
	if noValues {
		return aws.String(allButValue)
	}
	return nil
}

// Get implements store.Store. Every read is strongly consistent.
func (s *Store) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	items := make([]item, len(read.Addresses))
	var err error
	switch {
	case len(items) == 1:
		err = s.getOne(ctx, read, items)
	case len(items) > 1 && read.Snapshot:
		err = s.getSnapshot(ctx, read, items)
	case len(items) > 1:
		err = s.getBatch(ctx, read, items)
	}
	if err != nil {
		return nil, err
	}
	return decodeAll(items, read.MaxBytes)
}

// decodeAll leaves out each value that would take the sum past maxBytes, if that
// is above zero. DynamoDB has sent them all, but the caller then does not hold them.
func decodeAll(items []item, maxBytes int) ([]*store.Entry, error) {
	entries := make([]*store.Entry, len(items))
	kept := 0
	for i, it := range items {
		e, err := decode(it)
		if err != nil {
			return nil, err
		}
		if e == nil {
			continue
		}
		entries[i] = e
		if maxBytes > 0 && kept+len(e.Value) > maxBytes {
			e.Value = ""
		}
		kept += len(e.Value)
	}
	return entries, nil
}

func (s *Store) getOne(ctx context.Context, read store.Read, into []item) error {
	input := &dynamodb.GetItemInput{
		TableName: s.table, Key: keyOf(read.Addresses[0]), ConsistentRead: aws.Bool(true), ProjectionExpression: projection(read.NoValues),
	}
	return send(ctx, read.Call, harmless, func(ctx context.Context) error {
		out, err := s.db.GetItem(ctx, input)
		if err == nil {
			into[0] = out.Item
		}
		return err
	})
}

func (s *Store) getSnapshot(ctx context.Context, read store.Read, into []item) error {
	input := &dynamodb.TransactGetItemsInput{}
	for _, a := range read.Addresses {
		get := &types.Get{TableName: s.table, Key: keyOf(a), ProjectionExpression: projection(read.NoValues)}
		input.TransactItems = append(input.TransactItems, types.TransactGetItem{Get: get})
	}
	return send(ctx, read.Call, harmless, func(ctx context.Context) error {
		out, err := s.db.TransactGetItems(ctx, input)
		if err != nil {
			return err
		}
		for i := range min(len(into), len(out.Responses)) {
			into[i] = out.Responses[i].Item
		}
		return nil
	})
}

func (s *Store) getBatch(ctx context.Context, read store.Read, into []item) error {
	pending := types.KeysAndAttributes{ConsistentRead: aws.Bool(true), ProjectionExpression: projection(read.NoValues)}
	for _, a := range read.Addresses {
		pending.Keys = append(pending.Keys, keyOf(a))
	}
	for calls := 0; len(pending.Keys) > 0; calls++ {
		// The keys that are left over may be throttled ones, though others came.
		if calls > 0 && !backOff(ctx, calls-1) {
			return ctx.Err()
		}
		err := send(ctx, read.Call, harmless, func(ctx context.Context) error {
			out, err := s.db.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{*s.table: pending}})
			if err != nil {
				return err
			}
			for _, it := range out.Responses[*s.table] {
				if i := slices.Index(read.Addresses, addressOf(it)); i >= 0 {
					into[i] = it
				}
			}
			// Keys are also left over when a reply is full, so only no progress is a throttle.
			left := out.UnprocessedKeys[*s.table].Keys
			if len(left) == len(pending.Keys) {
				return errUnprocessed
			}
			pending.Keys = left
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
