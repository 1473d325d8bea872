package client

import (
	"context"

	"github.com/ringkv/ringkv/core/op"
)

// Txn runs operations in order, all or none. A get of a missing key has a nil result.
//
// Large values are uploaded before it, and fetched after it. If a fetch fails, or is past MaxFetch,
// the transaction has still been applied, so that is no error: the result has ValueOmitted and a URL.
// If it puts, gets or touches a large value, a second call under the same IdempotencyKey gets
// op.ErrIdempotencyMismatch, and writes nothing.
func (c *Client) Txn(ctx context.Context, o op.Txn) ([]*op.Result, error) {
	sent, err := c.withUploads(ctx, o)
	if err != nil {
		return nil, err
	}
	reply, err := call[op.Results](ctx, c, &sent)
	for adaptToLargeValue(sent.Ops, err) {
		reply, err = call[op.Results](ctx, c, &sent)
	}
	if err != nil {
		return nil, err
	}
	for place, result := range reply.Results {
		if result != nil && place < len(o.Ops) && !wantsURL(o.Ops[place]) {
			_ = c.Fetch(ctx, &result.Entry) // the entry shows a failure
		}
	}
	return reply.Results, nil
}

// sendMembers runs a batch that fits one request, and sends again the members that may go again.
func (c *Client) sendMembers(ctx context.Context, o op.Batch) ([]op.Outcome, error) {
	b := &batch{Batch: o, latest: make([]op.Outcome, len(o.Ops)), inDoubt: make([]bool, len(o.Ops))}
	if err := b.send(ctx, c, b.allPlaces()); err != nil {
		return nil, err
	}
	for n := 1; n < c.attempts; n++ {
		wanted := b.toResend()
		if len(wanted) == 0 || !rest(ctx, n, "") {
			break
		}
		sent := wanted
		if o.IdempotencyKey != "" {
			sent = b.allPlaces() // the key covers members by their place, and any without an answer will run
		}
		if err := b.send(ctx, c, sent); err != nil {
			b.failResend(wanted, sent, op.AsError(err))
			break
		}
	}
	return b.outcomes(), nil
}

// A batch follows each member of an op.Batch, by its place, over several requests.
type batch struct {
	op.Batch
	// latest is the last word on a member, until one settles it.
	latest []op.Outcome
	// inDoubt is set once any request may have applied a member without saying so.
	inDoubt []bool
}

func (b *batch) allPlaces() []int {
	places := make([]int, len(b.Ops))
	for place := range places {
		places[place] = place
	}
	return places
}

// send asks for the members at the given places, and records their outcomes.
func (b *batch) send(ctx context.Context, c *Client, places []int) error {
	part := op.Batch{IdempotencyKey: b.IdempotencyKey, Ops: make([]op.Member, len(places))}
	for i, place := range places {
		part.Ops[i] = b.Ops[place]
	}
	reply, response, err := post[op.Outcomes](ctx, c, &part)
	if err != nil {
		return err
	}
	if len(reply.Results) != len(places) {
		return truthOf(op.Errorf(op.ErrOutcomeUnknown, "the reply has %d results for %d operations", len(reply.Results), len(places)), op.Describe(&part), false)
	}
	for i, place := range places {
		b.inDoubt[place] = b.inDoubt[place] || response.afterDoubt
		b.record(place, reply.Results[i])
	}
	return nil
}

// failResend charges a request's failure to the members that it was sent for, and to all that it
// carried if it may have run them.
func (b *batch) failResend(wanted, sent []int, e *op.Error) {
	if e.Code == op.ErrOutcomeUnknown {
		wanted = sent
	}
	if isAnswer(e) { // of the request, so it settles no member
		e = &op.Error{Code: op.ErrInternal, Cause: e, Message: "the batch was refused when it was sent again: " + e.Message}
	}
	for _, place := range wanted {
		b.record(place, op.Outcome{Err: e})
	}
}

func (b *batch) record(place int, outcome op.Outcome) {
	if known := b.latest[place]; known.Result != nil || known.Err != nil && isAnswer(known.Err) {
		return
	}
	b.latest[place] = outcome
	b.inDoubt[place] = b.inDoubt[place] || outcome.Err != nil && outcome.Err.Code == op.ErrOutcomeUnknown
}

// toResend returns the places of the members that may go again. One that
// follows a failed member on its key goes only along with it.
func (b *batch) toResend() (places []int) {
	stuck := map[string]bool{}
	for place, outcome := range b.latest {
		switch e, member := outcome.Err, b.Ops[place]; {
		case e == nil || e.Code.Status() < 500 || stuck[member.Target()]:
		case didNotHappen(e) || e.Code == op.ErrOutcomeUnknown && (b.IdempotencyKey != "" || op.Describe(member).Repeatable):
			places = append(places, place)
		default:
			stuck[member.Target()] = true
		}
	}
	return places
}

func (b *batch) outcomes() []op.Outcome {
	for place, outcome := range b.latest {
		if outcome.Err != nil {
			b.latest[place].Err = truthOf(outcome.Err, op.Describe(b.Ops[place]), b.inDoubt[place])
		}
	}
	return b.latest
}
