package dynamo

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/store"
)

// maxBatch is what BatchWriteItem takes.
const maxBatch = 25

// writeLoosely commits without atomicity, at half a transaction's price.
func (s *Store) writeLoosely(ctx context.Context, c store.Commit) error {
	failed := map[store.Address]error{}
	for writes := range slices.Chunk(c.Writes, maxBatch) {
		pending, err := s.writeBatch(ctx, c.Call, writes)
		if errors.Is(err, store.ErrOutcomeUnknown) {
			pending = s.withoutApplied(ctx, c.Call, pending)
		}
		for _, w := range pending {
			failed[w.Address] = err
		}
	}
	if len(failed) == 0 {
		return nil
	}
	partial := &store.PartialError{}
	for _, w := range c.Writes {
		partial.Errs = append(partial.Errs, failed[w.Address])
	}
	return partial
}

// writeBatch returns the writes that are not known to have applied, and why.
func (s *Store) writeBatch(ctx context.Context, call store.Call, writes []store.Write) ([]store.Write, error) {
	pending := slices.Clone(writes)
	err := send(ctx, call, never, func(ctx context.Context) error {
		requests := make([]types.WriteRequest, len(pending))
		for i, w := range pending {
			if w.Action == store.Put {
				requests[i].PutRequest = &types.PutRequest{Item: encode(w.Address, w.Entry)}
			} else {
				requests[i].DeleteRequest = &types.DeleteRequest{Key: keyOf(w.Address)}
			}
		}
		input := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{*s.table: requests}}
		out, err := s.db.BatchWriteItem(ctx, input)
		if err != nil {
			return err
		}
		unprocessed := map[store.Address]bool{}
		for _, request := range out.UnprocessedItems[*s.table] {
			if request.PutRequest != nil {
				unprocessed[addressOf(request.PutRequest.Item)] = true
			} else if request.DeleteRequest != nil {
				unprocessed[addressOf(request.DeleteRequest.Key)] = true
			}
		}
		pending = slices.DeleteFunc(pending, func(w store.Write) bool { return !unprocessed[w.Address] })
		if len(pending) > 0 {
			return errUnprocessed
		}
		return nil
	})
	return pending, err
}
