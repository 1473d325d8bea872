package events

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// The sources, as their events name them.
const (
	sqs         = "aws:sqs"
	sns         = "aws:sns"
	kinesis     = "aws:kinesis"
	eventBridge = "aws:events"
)

// senderName is how a journal names the sender of a message that has no token.
var senderName = map[string]string{sqs: "sqs", sns: "sns", kinesis: "kinesis", eventBridge: "eventbridge"}

// minMessageTime is what a message needs, at least, to be worth starting.
const minMessageTime = 500 * time.Millisecond

// A message is an operation that may be delivered again, and whose reply nobody reads.
type message struct {
	// source, origin (the queue, topic or stream) and id are the same in every delivery.
	source, origin, id string
	// carrier is the source that invoked the function. An envelope, which a sender can write, does not change it.
	carrier string
	// handle names the message in a partial batch reply.
	handle string
	body   []byte
	// scheduled is set for a tick of the schedule, which runs maintenance.
	scheduled bool

	command
	// err is why the message has failed, at any stage.
	err *op.Error
}

// identify names the message by an envelope's id. One without an id leaves the name that it had.
func (m *message) identify(source, origin, id string) {
	if id != "" {
		m.source = source
		m.origin = origin
		m.id = id
	}
}

// unwrap takes off SNS and EventBridge envelopes. The innermost id identifies
// the message, since each hop may deliver it twice.
func unwrap(m message) message {
	const deepest = 3
	m.carrier = m.source
	for range deepest {
		var envelope struct {
			Op                                 json.RawMessage
			Type, Message, MessageID, TopicArn string
			DetailType                         *string `json:"detail-type"`
			ID, Source                         string
			Detail                             json.RawMessage
		}
		err := json.Unmarshal(m.body, &envelope)
		switch {
		case err != nil || envelope.Op != nil:
			return m
		case envelope.Type == "Notification":
			m.identify(sns, envelope.TopicArn, envelope.MessageID)
			m.body = []byte(envelope.Message)
		case envelope.DetailType != nil:
			m.identify(eventBridge, envelope.Source, envelope.ID)
			m.body = envelope.Detail
			if form, _ := op.ParseForm(m.body); *envelope.DetailType == "Scheduled Event" && form["op"] == nil {
				m.body = []byte(`{"op":"maintain"}`)
				m.scheduled = true
			}
		}
	}
	return m
}

// prepare decodes the message's operation, and makes it apply once.
func (m *message) prepare() {
	if m.err != nil || m.op != nil {
		return
	}
	m.command = parse(m.body, core.Invoker().Via(senderName[m.carrier]))
	m.credential = m.credential.InMessage()
	if key := op.IdempotencyKey(m.op); key != nil && *key == "" && m.id != "" {
		hash := sha256.Sum256([]byte(m.origin + "\x00" + m.id)) // an ARN and an id can pass the limit on a key
		*key = m.source + ":" + hex.EncodeToString(hash[:])
	}
}

// deliver runs a message, and leaves m.err set if it should come again.
func (h *Handler) deliver(ctx context.Context, m *message) {
	if deadline, ok := ctx.Deadline(); m.err == nil && ok && time.Until(deadline) < minMessageTime {
		m.err = op.Errorf(op.ErrUnavailable, "time ran out before this message began")
	}
	m.prepare()
	faults := []*op.Error{m.err}
	request := requestlog.Request{Via: m.source, MessageID: m.id}
	// One line tells of the message: its worst fault.
	var worst *op.Error
	if h.Observe != nil {
		defer func(began time.Time) { h.observe(ctx, request, worst, began, m.body, nil) }(time.Now())
	}
	if m.err == nil {
		faults = h.run(ctx, m, &request)
	}
	for _, e := range faults {
		if worst == nil || severity(e) > severity(worst) {
			worst = e
		}
	}
	if worst == nil {
		return
	}
	requestlog.Failure(ctx, h.Log, request, worst)
	if !worst.Code.IsAnswer() {
		m.err = worst
	}
}

// severity ranks an answer, such as 404, below a caller's fault, and that below the server's.
func severity(e *op.Error) int {
	if e.Code.IsAnswer() {
		return 0
	}
	return e.Code.Status() / 100
}

// run returns the operation's error, or those of a batch's members.
func (h *Handler) run(ctx context.Context, m *message, logged *requestlog.Request) (faults []*op.Error) {
	reply, err := h.do(ctx, m.command, logged)
	if err != nil {
		return []*op.Error{op.AsError(err)}
	}
	if m.scheduled {
		h.Log.InfoContext(ctx, "maintained", slog.Any("result", reply))
	}
	if outcomes, isBatch := reply.(*op.Outcomes); isBatch {
		for i, outcome := range outcomes.Results {
			if outcome.Err != nil {
				faults = append(faults, op.At(i, outcome.Err))
			}
		}
	}
	return faults
}

// deliverAll serves the sources that can only fail a whole invocation.
func (h *Handler) deliverAll(ctx context.Context, messages []message) ([]byte, error) {
	for i := range messages {
		h.deliver(ctx, &messages[i])
	}
	for _, m := range messages {
		if m.err != nil {
			return nil, m.err
		}
	}
	return wire.Marshal(map[string]any{"data": map[string]int{"handled": len(messages)}})
}
