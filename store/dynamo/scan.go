package dynamo

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/internal/base/itemkey"
	"github.com/ringkv/ringkv/store"
)

const withinBounds = itemkey.PartitionName + " = :shard AND " + itemkey.SortName + " BETWEEN :first AND :last"

// Scan implements store.Store. It goes past the empty pages that DynamoDB may return.
func (s *Store) Scan(ctx context.Context, r store.Range) (store.Page, error) {
	first, last, ok := sortBounds(r)
	if !ok {
		return store.Page{}, nil
	}
	input := &dynamodb.QueryInput{
		TableName:                 s.table,
		ConsistentRead:            aws.Bool(true),
		ProjectionExpression:      projection(r.NoValues),
		KeyConditionExpression:    aws.String(withinBounds),
		ExpressionAttributeValues: item{":shard": text(itemkey.Partition(r.Shard)), ":first": text(first), ":last": text(last)},
		ScanIndexForward:          aws.Bool(!r.Reverse),
		Limit:                     aws.Int32(int32(r.Limit)),
	}
	for {
		out, err := fetch(ctx, r.Call, func(ctx context.Context) (*dynamodb.QueryOutput, error) { return s.db.Query(ctx, input) })
		if err != nil {
			return store.Page{}, err
		}
		more := len(out.LastEvaluatedKey) > 0
		if len(out.Items) > 0 || !more {
			entries, err := decodeAll(out.Items, r.MaxBytes)
			return store.Page{Entries: entries, More: more}, err
		}
		input.ExclusiveStartKey = out.LastEvaluatedKey
	}
}

// sortBounds turns a range into the inclusive bounds that DynamoDB takes, each
// within its limit on a sort key. ok is false if no key can lie in the range.
func sortBounds(r store.Range) (first, last string, ok bool) {
	start := max(r.Start, "\x00") // a sort key cannot be empty
	if len(start) > store.MaxKey {
		// No key is that long, so the range starts after all keys that begin like it.
		start = store.PrefixEnd(start[:store.MaxKey])
		if start == "" {
			return "", "", false
		}
	}
	first = itemkey.Sort(start)
	last = lastSortKeyBefore(r.End)
	return first, last, first <= last
}

// lastSortKeyBefore returns an inclusive bound that lets through the same keys as the exclusive bound end.
func lastSortKeyBefore(end string) string {
	// Each byte of a key is one code point of its sort key, so this sorts after any of them.
	const aboveAnyByte = "\u0100"
	if end == "" {
		return aboveAnyByte
	}
	if len(end) > store.MaxKey {
		return itemkey.Sort(end[:store.MaxKey])
	}
	stem := end[:len(end)-1]
	lastByte := end[len(end)-1]
	if lastByte == 0 { // nothing lies between "ab" and "ab\x00"
		return itemkey.Sort(stem)
	}
	// Before "ab" come "aa" and all keys that begin with it, if any can be longer.
	previous := itemkey.Sort(stem + string([]byte{lastByte - 1}))
	if len(end) == store.MaxKey {
		return previous
	}
	return previous + aboveAnyByte
}

// Empty implements store.Store.
func (s *Store) Empty(ctx context.Context) (bool, error) {
	input := &dynamodb.ScanInput{TableName: s.table, ConsistentRead: aws.Bool(true), Limit: aws.Int32(1), Select: types.SelectCount}
	for {
		out, err := fetch(ctx, store.Call{}, func(ctx context.Context) (*dynamodb.ScanOutput, error) { return s.db.Scan(ctx, input) })
		if err != nil {
			return false, err
		}
		if out.Count > 0 || len(out.LastEvaluatedKey) == 0 {
			return out.Count == 0, nil
		}
		input.ExclusiveStartKey = out.LastEvaluatedKey
	}
}
