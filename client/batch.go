package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// membersBudget is the bytes of a request that its members may take. The rest is for the idempotency key.
const membersBudget = op.MaxRequest - 2048

// Batch runs any number of independent operations, in order for each key, and returns an outcome
// for each. Members are sent again by the same rule as whole requests.
//
// A batch that does not fit one request goes in parts, under the idempotency keys KEY, KEY#1 and
// so on. Once the store has failed a member, later parts are not sent and get op.ErrUnavailable.
//
// A get or touch that meets a large value is repeated alone. If a later member on its key could change
// or see its result, it keeps op.ErrLargeValue.
func (c *Client) Batch(ctx context.Context, o op.Batch) ([]op.Outcome, error) {
	parts, err := cut(o)
	if err != nil {
		return nil, err
	}
	outcomes := make([]op.Outcome, 0, len(o.Ops))
	for n, p := range parts {
		ofPart, err := p.run(ctx, c)
		if err != nil && n == 0 {
			return nil, err
		}
		if err != nil {
			for _, member := range p.Ops {
				outcomes = append(outcomes, op.Outcome{Err: truthOf(op.AsError(err), op.Describe(member), false)})
			}
			break
		}
		outcomes = append(outcomes, ofPart...)
		if slices.ContainsFunc(ofPart, isOpen) { // later members on its key must not overtake it
			break
		}
	}
	for len(outcomes) < len(o.Ops) {
		outcomes = append(outcomes, op.Outcome{Err: op.Errorf(op.ErrUnavailable, "not sent, because an earlier part of the batch failed")})
	}
	return outcomes, nil
}

// isOpen reports whether the store failed to give a member a result or a refusal.
func isOpen(outcome op.Outcome) bool {
	return outcome.Err != nil && (outcome.Err.Code.Status() >= 500 || didNotHappen(outcome.Err))
}

// A part is as much of a batch as one request carries.
type part struct {
	op.Batch
	size int
}

// cut checks all members, and fills each part to the limits of a request. A put that fits none is
// a part of its own.
func cut(o op.Batch) ([]*part, error) {
	if err := validateMembers(withoutLargeValues(o.Ops)); err != nil {
		return nil, err
	}
	last := &part{Batch: op.Batch{IdempotencyKey: o.IdempotencyKey}}
	parts := []*part{last}
	for place, member := range o.Ops {
		size, err := memberSize(member)
		if err != nil {
			return nil, op.At(place, err)
		}
		isFull := len(last.Ops) == op.MaxMembers || last.size+size > membersBudget
		if isFull && len(last.Ops) > 0 {
			last = &part{}
			if o.IdempotencyKey != "" {
				last.IdempotencyKey = fmt.Sprintf("%s#%d", o.IdempotencyKey, len(parts))
			}
			parts = append(parts, last)
		}
		last.Ops = append(last.Ops, member)
		last.size += size
	}
	// The last part has the longest idempotency key.
	checked := op.Batch{IdempotencyKey: last.IdempotencyKey, Ops: withoutLargeValues(last.Ops)}
	return parts, checked.Validate()
}

// validateMembers is op.Batch's check without its limit on their number.
func validateMembers(members []op.Member) error {
	for place := range members {
		alone := op.Batch{Ops: members[place : place+1]}
		if err := alone.Validate(); err != nil {
			fault := op.AsError(err)
			return op.At(place, op.Errorf(fault.Code, "%s", strings.TrimPrefix(fault.Message, "member 0: ")))
		}
	}
	return nil
}

// memberSize returns the bytes that a member takes of a request.
func memberSize(member op.Member) (int, error) {
	if isLargePut(member) {
		return op.MaxRequest, nil
	}
	body, err := op.Marshal(member)
	if err != nil {
		return 0, err
	}
	size := len(body) + len(",")
	if _, isPut := member.(*op.Put); size > membersBudget && !isPut {
		return 0, op.Errorf(op.ErrTooLarge, "it takes %d bytes, and the limit is %d", size, membersBudget)
	}
	return size, nil
}

// run returns an error only if the part's first request fails as a whole.
func (p *part) run(ctx context.Context, c *Client) ([]op.Outcome, error) {
	if p.size <= membersBudget {
		outcomes, err := c.sendMembers(ctx, p.Batch)
		c.repeatForLargeValues(ctx, p.Batch, outcomes)
		return outcomes, err
	}
	put := *p.Ops[0].(*op.Put)
	put.IdempotencyKey = p.IdempotencyKey
	return []op.Outcome{outcomeOf(c.Put(ctx, put))}, nil
}

func outcomeOf(result *op.Result, err error) op.Outcome {
	if err != nil {
		return op.Outcome{Err: op.AsError(err)}
	}
	return op.Outcome{Result: result}
}
