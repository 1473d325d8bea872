// Package changes is the Lambda that publishes the table's stream as "Key Changed" events.
//
// An event names a key and holds no value. A batch of records becomes one event for each user's
// key in it, and these go to the bus ten at a time. At the first that cannot be published the
// function stops and reports it, so an event may come twice but is never lost.
package changes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/ringkv/ringkv/internal/base/itemkey"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/internal/base/wire"
)

const (
	// maxEntries is what PutEvents takes.
	maxEntries = 10
	maxSends   = 4
	firstPause = 50 * time.Millisecond
)

// A Publisher is a lambda.Handler.
type Publisher struct {
	Client *eventbridge.Client
	Bus    string
	Log    *slog.Logger
}

type record struct {
	Source    string `json:"eventSource"`
	SourceARN string `json:"eventSourceARN"`
	Change    struct {
		Keys           map[string]struct{ S string }
		SequenceNumber string
	} `json:"dynamodb"`
}

// A notice is an event to publish, and the first record that it stands for.
type notice struct {
	entry    types.PutEventsRequestEntry
	sequence string
}

// Invoke publishes a batch of stream records. It reports the first whose event
// it could not publish, and the stream comes again from there.
func (p *Publisher) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	notices, err := p.notices(payload)
	if err != nil {
		return nil, err
	}
	if deadline, ok := ctx.Deadline(); ok { // leave time to report how far it got
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Second))
		defer cancel()
	}
	failures := []map[string]string{}
	for chunk := range slices.Chunk(notices, maxEntries) {
		if left, err := p.publish(ctx, chunk); err != nil {
			p.Log.ErrorContext(ctx, "cannot publish changes; the stream will bring them again", slog.String("cause", err.Error()))
			failures = append(failures, map[string]string{"itemIdentifier": left[0].sequence})
			break
		}
	}
	return wire.Marshal(map[string]any{"batchItemFailures": failures})
}

// notices has one event for each user's key in the batch: all its changes came before that event.
func (p *Publisher) notices(payload []byte) ([]notice, error) {
	var event struct{ Records []record }
	err := json.Unmarshal(payload, &event)
	foreign := slices.ContainsFunc(event.Records, func(r record) bool { return r.Source != "aws:dynamodb" })
	if err != nil || len(event.Records) == 0 || foreign {
		return nil, errors.New("unknown event; expected records from the table's DynamoDB stream")
	}
	var notices []notice
	seen := map[string]bool{}
	for _, r := range event.Records {
		at := itemkey.Parse(r.Change.Keys[itemkey.PartitionName].S, r.Change.Keys[itemkey.SortName].S)
		if at.Space != keyspace.Records || seen[at.Key] {
			continue
		}
		seen[at.Key] = true
		entry, err := p.entry(at.Key, r.SourceARN)
		if err != nil {
			return nil, err
		}
		notices = append(notices, notice{entry: entry, sequence: r.Change.SequenceNumber})
	}
	return notices, nil
}

// entry returns the event that tells of a change to a key.
func (p *Publisher) entry(key, streamARN string) (types.PutEventsRequestEntry, error) {
	var named struct {
		Text    *string `json:"key,omitempty"`
		Encoded *string `json:"key64,omitempty"`
	}
	named.Text, named.Encoded = wire.Split(key, math.MaxInt)
	detail, err := wire.Marshal(named)
	table, _, _ := strings.Cut(streamARN, "/stream/")
	return types.PutEventsRequestEntry{
		EventBusName: &p.Bus,
		Source:       aws.String("ringkv"),
		DetailType:   aws.String("Key Changed"),
		Resources:    []string{table},
		Detail:       aws.String(string(detail)),
	}, err
}

// publish sends again the entries that PutEvents refuses inside a success. With
// an error, it returns those that are left.
func (p *Publisher) publish(ctx context.Context, pending []notice) ([]notice, error) {
	for n := 1; ; n++ {
		input := &eventbridge.PutEventsInput{}
		for _, notice := range pending {
			input.Entries = append(input.Entries, notice.entry)
		}
		out, err := p.Client.PutEvents(ctx, input)
		if err != nil {
			return pending, err
		}
		pending, err = refusedOf(pending, out.Entries)
		if err == nil || n == maxSends {
			return pending, err
		}
		if sleep.For(ctx, firstPause<<(n-1)) != nil {
			return pending, err
		}
	}
}

// refusedOf returns the notices that PutEvents did not take, and the last one's reason.
func refusedOf(sent []notice, results []types.PutEventsResultEntry) (refused []notice, reason error) {
	for i, notice := range sent {
		switch {
		case i >= len(results):
			reason = errors.New("PutEvents did not answer for every entry")
		case aws.ToString(results[i].ErrorCode) != "":
			reason = fmt.Errorf("PutEvents refused an entry: %s", *results[i].ErrorCode)
		default:
			continue
		}
		refused = append(refused, notice)
	}
	return refused, reason
}
