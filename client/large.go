package client

// This file fits ordinary calls to large values. A request asks for URLs, or leaves values out, only
// after the store has answered op.ErrLargeValue: a store that has no large values refuses those fields.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/ringkv/ringkv/core/op"
)

// forLargeValue returns a member in the form that a large value allows, or nil if it has no other form.
func forLargeValue(member op.Member) op.Member {
	switch o := member.(type) {
	case *op.Get:
		adapted := *o
		adapted.URLs = true
		return &adapted
	case *op.Touch:
		adapted := *o
		adapted.Values = new(false)
		return &adapted
	}
	return nil
}

func wantsURL(member op.Member) bool {
	get, ok := member.(*op.Get)
	return ok && get.URLs
}

func (c *Client) getLarge(ctx context.Context, o op.Get) (*op.Result, error) {
	result, err := call[op.Result](ctx, c, forLargeValue(&o))
	if err == nil && !o.URLs {
		err = c.fetchAt(ctx, &result.Entry, o.Revision)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// listWithURLs returns a page in which each large value has a URL.
func (c *Client) listWithURLs(ctx context.Context, o op.List) (*op.Page, error) {
	o.URLs = false
	page, err := c.listSmall(ctx, o)
	if errors.Is(err, op.ErrLargeValue) {
		o.URLs = true
		return call[op.Page](ctx, c, &o)
	}
	return page, err
}

func (c *Client) fetchEach(ctx context.Context, entries iter.Seq2[op.Entry, error]) iter.Seq2[op.Entry, error] {
	return func(yield func(op.Entry, error) bool) {
		for e, err := range entries {
			if err == nil {
				err = c.Fetch(ctx, &e)
			}
			if err != nil {
				yield(op.Entry{}, err)
				return
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

// withoutLargeValues returns a copy of members that Validate can judge.
func withoutLargeValues(members []op.Member) []op.Member {
	members = slices.Clone(members)
	for place, member := range members {
		if isLargePut(member) {
			rest, _ := takeValue(*member.(*op.Put))
			members[place] = &rest
		}
	}
	return members
}

// withUploads returns a copy of a transaction in which each large value has become an upload.
func (c *Client) withUploads(ctx context.Context, o op.Txn) (op.Txn, error) {
	given := o.Ops
	o.Ops = withoutLargeValues(given)
	if !slices.ContainsFunc(given, isLargePut) {
		return o, nil
	}
	if err := o.Validate(); err != nil {
		return o, err
	}
	for place, member := range given {
		if !isLargePut(member) {
			continue
		}
		put, value := takeValue(*member.(*op.Put))
		id, err := c.Upload(ctx, put.Key, value, value.Size(), UploadOptions{})
		if err != nil {
			return o, op.At(place, err)
		}
		put.Upload = id
		o.Ops[place] = &put
	}
	return o, nil
}

// adaptToLargeValue changes the member that a transaction was refused for, and reports whether
// that is worth another attempt.
func adaptToLargeValue(members []op.Member, err error) bool {
	if !errors.Is(err, op.ErrLargeValue) {
		return false
	}
	place := op.AsError(err).Member
	if place == nil || *place < 0 || *place >= len(members) {
		return false
	}
	adapted := forLargeValue(members[*place])
	if adapted == nil || reflect.DeepEqual(adapted, members[*place]) {
		return false
	}
	members[*place] = adapted
	return true
}

// repeatForLargeValues replaces the outcomes of a batch's members that have met a large value.
func (c *Client) repeatForLargeValues(ctx context.Context, b op.Batch, outcomes []op.Outcome) {
	for place, outcome := range outcomes {
		if outcome.Err == nil || outcome.Err.Code != op.ErrLargeValue || mustComeFirst(b.Ops[place], b.Ops[place+1:]) {
			continue
		}
		switch o := b.Ops[place].(type) {
		case *op.Get:
			outcomes[place] = outcomeOf(c.getLarge(ctx, *o))
		case *op.Touch:
			touch := *o
			if b.IdempotencyKey != "" {
				touch.IdempotencyKey = fmt.Sprintf("%s@%d", b.IdempotencyKey, place)
			}
			outcomes[place] = outcomeOf(call[op.Result](ctx, c, forLargeValue(&touch)))
		}
	}
}

// mustComeFirst reports whether any of the later members could change or see a member's result.
func mustComeFirst(member op.Member, later []op.Member) bool {
	return slices.ContainsFunc(later, func(other op.Member) bool {
		return other.Target() == member.Target() && (op.Describe(member).Writes || op.Describe(other).Writes)
	})
}
