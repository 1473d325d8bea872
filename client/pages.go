package client

import (
	"context"
	"encoding/base64"
	"iter"
	"net/url"
	"strconv"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// List returns one page of a listing. Under o.Values it fetches all the page's large values,
// unless o.URLs asks for their URLs.
func (c *Client) List(ctx context.Context, o op.List) (*op.Page, error) {
	page, err := c.listWithURLs(ctx, o)
	if err != nil || o.URLs {
		return page, err
	}
	for i := range page.Entries {
		if err := c.Fetch(ctx, &page.Entries[i]); err != nil {
			return nil, err
		}
	}
	return page, nil
}

func (c *Client) listSmall(ctx context.Context, o op.List) (*op.Page, error) {
	if o.MaxAge < time.Second || o.Validate() != nil {
		return call[op.Page](ctx, c, &o)
	}
	page, reply, err := exchange[op.Page](ctx, c, agedRead("/?"+listQuery(o).Encode(), o.MaxAge))
	if err != nil {
		return nil, err
	}
	page.Age = ageIn(reply.header)
	return page, nil
}

func listQuery(o op.List) url.Values {
	query := url.Values{"reverse": {strconv.FormatBool(o.Reverse)}, "values": {strconv.FormatBool(o.Values)}}
	for name, text := range map[string]string{"prefix64": o.Prefix, "start64": o.Start, "end64": o.End, "delimiter64": o.Delimiter} {
		if text != "" {
			query.Set(name, base64.RawURLEncoding.EncodeToString([]byte(text)))
		}
	}
	if o.Limit != 0 {
		query.Set("limit", strconv.Itoa(o.Limit))
	}
	if o.Cursor != "" {
		query.Set("cursor", o.Cursor)
	}
	return query
}

// Query returns one page of a query.
func (c *Client) Query(ctx context.Context, o op.Query) (*op.Page, error) {
	if o.Count {
		return nil, op.Errorf(op.ErrInvalid, "a query that counts has no entries; call CountMatches")
	}
	return call[op.Page](ctx, c, &o)
}

// Entries yields a whole listing, in pages of o.Limit. An error comes last.
// With a Delimiter it yields the keys in no folder, and only List has the folders.
// It fetches a large value only when its turn has come.
func (c *Client) Entries(ctx context.Context, o op.List) iter.Seq2[op.Entry, error] {
	entries := paged(o.Cursor, func(cursor string) ([]op.Entry, string, error) {
		next := o
		next.Cursor = cursor
		return entriesOf(c.listWithURLs(ctx, next))
	})
	if o.URLs {
		return entries
	}
	return c.fetchEach(ctx, entries)
}

// Matches yields all that a query finds, in pages of o.Limit. An error comes last.
func (c *Client) Matches(ctx context.Context, o op.Query) iter.Seq2[op.Entry, error] {
	return paged(o.Cursor, func(cursor string) ([]op.Entry, string, error) {
		next := o
		next.Cursor = cursor
		return entriesOf(c.Query(ctx, next))
	})
}

func entriesOf(page *op.Page, err error) ([]op.Entry, string, error) {
	if err != nil {
		return nil, "", err
	}
	return page.Entries, page.Cursor, nil
}

// paged yields the items of each page that fetch returns, until one has no next cursor.
func paged[T any](first string, fetch func(cursor string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor, more := first, true; more; more = cursor != "" {
			items, next, err := fetch(cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			cursor = next
		}
	}
}

// Purge deletes keys, or receipts, for as long as one request allows. While the
// reply has a Cursor, call it again with that.
func (c *Client) Purge(ctx context.Context, o op.Purge) (*op.Purged, error) {
	return call[op.Purged](ctx, c, &o)
}
