package client

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/op"
)

// fetchBudget bounds the bytes that a watch fetches for a page of several revisions.
const fetchBudget = 16 << 20

// changesWithValues is Changes, but under o.Values it fetches the values that the page left out
// for their size.
func (c *Client) changesWithValues(ctx context.Context, o op.Changes) (*op.ChangesPage, error) {
	page, err := c.Changes(ctx, o)
	if err != nil || !o.Values {
		return page, err
	}
	if o.Limit != 1 && omittedBytes(page) > fetchBudget {
		o.Limit = 1
		return c.changesWithValues(ctx, o)
	}
	for _, change := range page.Changes {
		if change.Erased {
			continue
		}
		if err := c.fetchValue(ctx, change.Entry, change.Revision); err != nil {
			return nil, err
		}
		if err := c.fetchValue(ctx, change.Previous, change.Revision-1); err != nil {
			return nil, err
		}
	}
	return page, nil
}

func omittedBytes(page *op.ChangesPage) int {
	sum := 0
	for _, change := range page.Changes {
		for _, entry := range []*op.Entry{change.Entry, change.Previous} {
			if entry != nil && entry.ValueOmitted {
				sum += entry.Size
			}
		}
	}
	return sum
}

// fetchValue leaves out a value that has expired, or has been erased or trimmed since.
func (c *Client) fetchValue(ctx context.Context, entry *op.Entry, revision int64) error {
	if entry == nil || !entry.ValueOmitted {
		return nil
	}
	result, err := c.Get(ctx, op.Get{Key: entry.Key, Revision: &revision})
	if errors.Is(err, op.ErrNotFound) || errors.Is(err, op.ErrGone) {
		return nil
	}
	if err == nil {
		*entry = result.Entry
	}
	return err
}
