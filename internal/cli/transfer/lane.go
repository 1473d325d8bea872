package transfer

import (
	"context"
	"io"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
)

const (
	// lanes is how many requests an import has in flight.
	lanes = 4
	// batchBytes keeps a batch within op.MaxRequest however JSON spells it. A larger record
	// goes alone.
	batchBytes = 1 << 20
)

// A lane writes its share of the keys, one request at a time, which keeps each key's records in
// order. One goroutine calls add and finish, and another calls run.
type lane struct {
	im      *Import
	client  *client.Client
	batches chan []importfile.Record

	filling []importfile.Record
	bytes   int
}

func newLane(im *Import, c *client.Client) *lane {
	return &lane{im: im, client: c, batches: make(chan []importfile.Record)}
}

func (l *lane) add(ctx context.Context, r importfile.Record) {
	size := len(r.Put.Key) + len(r.Put.Value) + len(r.Put.Type) + len(r.Put.Meta)
	if r.Large != nil {
		size = batchBytes
	}
	if l.bytes+size > batchBytes {
		l.flush(ctx)
	}
	if l.im.IfAbsent {
		r.Put.If = op.IfAbsent()
	}
	l.filling, l.bytes = append(l.filling, r), l.bytes+size
	if len(l.filling) == op.MaxMembers || l.bytes >= batchBytes {
		l.flush(ctx)
	}
	if r.Large != nil {
		l.hand(ctx, nil) // the lane takes this when it is done with the value, which the reader then removes
	}
}

func (l *lane) hand(ctx context.Context, batch []importfile.Record) {
	select {
	case l.batches <- batch:
	case <-ctx.Done():
	}
}

func (l *lane) flush(ctx context.Context) {
	if len(l.filling) == 0 {
		return
	}
	l.hand(ctx, l.filling)
	l.filling, l.bytes = make([]importfile.Record, 0, len(l.filling)), 0
}

func (l *lane) finish(ctx context.Context) {
	l.flush(ctx)
	close(l.batches)
}

// run returns the first failure that is not one record's fault, and that waiting did not cure.
func (l *lane) run(ctx context.Context) error {
	for batch := range l.batches {
		var p patience
		for len(batch) > 0 && ctx.Err() == nil {
			again, err := l.attempt(ctx, batch)
			if len(again) < len(batch) {
				p = patience{}
			}
			if err != nil && (!busy(err) || !p.wait(ctx)) {
				return err
			}
			batch = again
		}
	}
	return nil
}

// send returns an outcome for each record, or an error for them all. The end of ctx stops only a large
// value, which could take long. Other requests end by themselves, so that the counts are true.
func (l *lane) send(ctx context.Context, batch []importfile.Record) ([]op.Outcome, error) {
	first := batch[0]
	if first.Large != nil {
		fromStart := io.NewSectionReader(first.Large, 0, first.Large.Size())
		result, err := l.client.PutFrom(ctx, first.Put, fromStart, client.UploadOptions{Progress: l.im.Passing})
		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return loneOutcome(result, err), nil
	}
	ctx = context.WithoutCancel(ctx)
	if len(batch) == 1 && len(first.Put.Value) > batchBytes/2 {
		return loneOutcome(l.client.Put(ctx, first.Put)), nil
	}
	members := make([]op.Member, len(batch))
	for i := range batch {
		members[i] = &batch[i].Put
	}
	return l.client.Batch(ctx, op.Batch{Ops: members})
}

func loneOutcome(result *op.Result, err error) []op.Outcome {
	if err != nil {
		return []op.Outcome{{Err: op.AsError(err)}}
	}
	return []op.Outcome{{Result: result}}
}

// attempt sends a batch and counts the outcomes. It returns the records that must go again, in
// their order: those that failed with the store, and, freed of their condition, those that met a
// key of this import's own making.
func (l *lane) attempt(ctx context.Context, batch []importfile.Record) (again []importfile.Record, failure error) {
	outcomes, err := l.send(ctx, batch)
	if err != nil {
		l.im.noteDoubt(err)
		return batch, err
	}
	for i, r := range batch {
		switch e := outcomes[i].Err; {
		case e == nil:
			if r.Put.If.Absent {
				l.im.keys.mark(r.Put.Key)
			}
			l.im.count(&l.im.counts.Stored, r.Line, nil)
		case e.Code == op.ErrConditionFailed && r.Put.If.Absent && l.im.keys.marked(r.Put.Key):
			r.Put.If = op.Condition{}
			again = append(again, r)
		case e.Code == op.ErrConditionFailed:
			l.im.count(&l.im.counts.Skipped, r.Line, nil)
		case e.Code.Status() >= 500 || e.Code == op.ErrThrottled || e.Code == op.ErrUnauthorized:
			if again = append(again, r); failure == nil || busy(failure) && !busy(e) {
				failure = e
			}
			l.im.noteDoubt(e)
		default:
			l.im.count(&l.im.counts.Refused, r.Line, e)
		}
	}
	return again, failure
}
