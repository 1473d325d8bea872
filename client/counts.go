package client

import (
	"context"

	"github.com/ringkv/ringkv/core/op"
)

// Count adds up the keys of a range and their values' bytes, over as many requests as that takes.
// The store reads every key.
func (c *Client) Count(ctx context.Context, o op.Count) (*op.Totals, error) {
	sum := &op.Totals{}
	if o.Delimiter != "" {
		sum.Groups = []op.Group{}
	}
	positionOf := map[string]int{}
	for more := true; more; more = o.Cursor != "" {
		part, err := call[op.Totals](ctx, c, &o)
		if err != nil {
			return nil, err
		}
		sum.Keys, sum.Bytes, o.Cursor = sum.Keys+part.Keys, sum.Bytes+part.Bytes, part.Cursor
		for _, group := range part.Groups {
			if i, seen := positionOf[group.Prefix]; seen {
				sum.Groups[i].Keys += group.Keys
				sum.Groups[i].Bytes += group.Bytes
			} else {
				positionOf[group.Prefix], sum.Groups = len(sum.Groups), append(sum.Groups, group)
			}
		}
	}
	return sum, nil
}

// CountMatches counts what a query finds, over as many requests as that takes. It sets o.Count itself.
func (c *Client) CountMatches(ctx context.Context, o op.Query) (int64, error) {
	var sum int64
	o.Count = true
	for more := true; more; more = o.Cursor != "" {
		part, err := call[op.Tally](ctx, c, &o)
		if err != nil {
			return 0, err
		}
		sum, o.Cursor = sum+part.Count, part.Cursor
	}
	return sum, nil
}
