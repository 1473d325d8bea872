package events

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// parallelKeys bounds the keys on which a standard queue's messages work at once. Each may
// take several copies of a large value, whatever the size of its message.
const parallelKeys = 16

// A record is the fields that ringkv needs of any source's. Only the marker
// tells which it is, since one source's record decodes as another's.
type record struct {
	// Source also matches SNS's spelling, EventSource.
	Source    string `json:"eventSource"`
	SourceARN string `json:"eventSourceARN"`
	EventID   string `json:"eventID"`
	MessageID string `json:"messageId"`
	Body      string `json:"body"`
	SNS       struct {
		MessageID, TopicArn, Message string
	} `json:"Sns"`
	Kinesis struct {
		SequenceNumber string `json:"sequenceNumber"`
		Data           string `json:"data"`
	} `json:"kinesis"`
}

func (r *record) message() message {
	m := message{source: r.Source, origin: r.SourceARN}
	switch r.Source {
	case sqs:
		m.id = r.MessageID
		m.handle = r.MessageID
		m.body = []byte(r.Body)
	case sns:
		m.origin = r.SNS.TopicArn
		m.id = r.SNS.MessageID
		m.body = []byte(r.SNS.Message)
	case kinesis:
		// A sequence number is unique only within its shard, which the event's id names.
		m.id = r.EventID + "/" + r.Kinesis.SequenceNumber
		m.handle = r.Kinesis.SequenceNumber
		data, err := wire.FromBase64(r.Kinesis.Data)
		m.body = []byte(data)
		if err != nil {
			m.err = op.Errorf(op.ErrInvalid, "the record's data is not base64")
		}
	}
	return unwrap(m)
}

// records runs a batch, and replies in the way that its source takes failures.
func (h *Handler) records(ctx context.Context, records []record) ([]byte, error) {
	source := records[0].Source
	known := source == sqs || source == sns || source == kinesis
	messages := make([]message, len(records))
	for i, r := range records {
		if !known || r.Source != source {
			return nil, h.unknown(ctx, fmt.Sprintf(" source %.40q", r.Source))
		}
		messages[i] = r.message()
	}
	switch {
	case source == sns:
		return h.deliverAll(ctx, messages)
	case source == kinesis:
		// A malformed record is reported, so that it ends at the failure destination,
		// but holds nothing up: receipts make the replay of its followers harmless.
		h.deliverInOrder(ctx, pointers(messages), isTemporary)
	case strings.HasSuffix(records[0].SourceARN, ".fifo"):
		h.deliverInOrder(ctx, pointers(messages), func(*op.Error) bool { return true })
	default:
		h.deliverInParallel(ctx, pointers(messages))
	}
	type failure struct {
		Handle string `json:"itemIdentifier"`
	}
	failures := []failure{}
	for _, m := range messages {
		if m.err != nil {
			failures = append(failures, failure{m.handle})
		}
	}
	return wire.Marshal(map[string]any{"batchItemFailures": failures})
}

func pointers(messages []message) []*message {
	list := make([]*message, len(messages))
	for i := range messages {
		list[i] = &messages[i]
	}
	return list
}

// isTemporary reports whether a later delivery could succeed where this one failed.
func isTemporary(e *op.Error) bool { return e.Code.Status() >= 500 }

// deliverInOrder fails, without running them, all messages after a failure that stops.
func (h *Handler) deliverInOrder(ctx context.Context, messages []*message, stops func(*op.Error) bool) {
	var stopped *op.Error
	for _, m := range messages {
		if stopped != nil {
			m.err = stopped
			continue
		}
		h.deliver(ctx, m)
		if m.err != nil && stops(m.err) {
			stopped = m.err
		}
	}
}

// deliverInParallel keeps the messages for one key in a row, since they would only conflict.
func (h *Handler) deliverInParallel(ctx context.Context, messages []*message) {
	var lanes [][]*message
	laneOf := map[string]int{}
	for _, m := range messages {
		m.prepare()
		if member, ok := m.op.(op.Member); ok {
			if i, found := laneOf[member.Target()]; found {
				lanes[i] = append(lanes[i], m)
				continue
			}
			laneOf[member.Target()] = len(lanes)
		}
		lanes = append(lanes, []*message{m})
	}
	var running sync.WaitGroup
	slots := semaphore.NewWeighted(parallelKeys)
	for _, lane := range lanes {
		keys := int64(min(membersOf(lane[0].op), parallelKeys))
		_ = slots.Acquire(context.WithoutCancel(ctx), keys) // it cannot fail, and a late lane fails its own messages
		running.Go(func() {
			defer slots.Release(keys)
			h.deliverInOrder(ctx, lane, isTemporary)
		})
	}
	running.Wait()
}

func membersOf(o op.Op) int {
	switch o := o.(type) {
	case *op.Batch:
		return len(o.Ops)
	case *op.Txn:
		return len(o.Ops)
	}
	return 1
}
