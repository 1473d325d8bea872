// Package events turns Lambda events that are not HTTP into operations.
//
// events.go tells the kinds of event apart, and answers a direct invocation.
// records.go turns a batch into messages, and runs them in the order that their
// source promises. message.go unwraps one message and makes it apply once.
package events

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// A Handler runs events on a manager.
type Handler struct {
	Manager *core.Manager
	Log     *slog.Logger
	// Observe, if set, is told of every invocation and every message that is run or refused.
	Observe requestlog.Observer
}

// Handle returns the invocation's result, or the *op.Error that fails it.
func (h *Handler) Handle(ctx context.Context, payload []byte) ([]byte, error) {
	var markers struct {
		Op         json.RawMessage `json:"op"`
		Records    []record        `json:"Records"`
		DetailType *string         `json:"detail-type"`
	}
	err := json.Unmarshal(payload, &markers)
	switch {
	case markers.Op != nil || !json.Valid(payload): // the operation's decoder names the fault
		return h.invocation(ctx, payload)
	case err == nil && markers.DetailType != nil:
		return h.deliverAll(ctx, []message{unwrap(message{source: eventBridge, body: payload})})
	case err == nil && len(markers.Records) > 0:
		return h.records(ctx, markers.Records)
	}
	return nil, h.unknown(ctx, "")
}

func (h *Handler) unknown(ctx context.Context, which string) error {
	e := op.Errorf(op.ErrInvalid, `unknown event%s; expected an operation with an "op", such as {"op":"get","key":"my-key"}, `+
		`or an event from API Gateway, a Function URL, SQS, SNS, Kinesis or EventBridge`, which)
	requestlog.Failure(ctx, h.Log, requestlog.Request{Via: "invocation"}, e)
	return e
}

func (h *Handler) invocation(ctx context.Context, payload []byte) (result []byte, _ error) {
	request := requestlog.Request{Via: "invocation"}
	var e *op.Error
	if h.Observe != nil {
		defer func(began time.Time) { h.observe(ctx, request, e, began, payload, result) }(time.Now())
	}
	c := parse(payload, core.Invoker())
	reply, err := h.do(ctx, c, &request)
	if err == nil {
		return wire.Marshal(map[string]any{"data": reply})
	}
	e = op.AsError(err)
	requestlog.Failure(ctx, h.Log, request, e)
	if e.Code.IsAnswer() {
		return wire.Marshal(e)
	}
	return nil, e
}

// observe tells the observer of an operation, whose fault is nil if it succeeded.
func (h *Handler) observe(ctx context.Context, r requestlog.Request, fault *op.Error, began time.Time, in, out []byte) {
	status := http.StatusOK
	if fault != nil {
		status = fault.Code.Status()
	}
	h.Observe(ctx, requestlog.Outcome{Request: r, Status: status, Took: time.Since(began), BytesIn: int64(len(in)), BytesOut: int64(len(out))})
}

// A command is what an event asks for, and on whose behalf.
type command struct {
	credential core.Credential
	// op is nil if the event holds none, and malformed then says why.
	op        op.Op
	malformed error
}

// parse never grants admin for an event's shape: EventBridge can deliver a publisher's bare payload.
func parse(payload []byte, withoutToken core.Caller) command {
	c := command{credential: core.Vouched(core.Caller{})}
	form, err := op.ParseForm(payload)
	if err != nil {
		c.malformed = err
		return c
	}
	token, hasToken, err := form.Take("token")
	switch {
	case err != nil:
		c.malformed = err
		return c
	case hasToken:
		c.credential = core.EventToken(token)
	default:
		c.credential = core.Vouched(withoutToken)
	}
	o, err := form.Op()
	if err != nil {
		c.malformed = err
		return c
	}
	c.op = o
	return c
}

// do runs a command, and tells logged of its kind and its caller.
func (h *Handler) do(ctx context.Context, c command, logged *requestlog.Request) (any, error) {
	request := h.Manager.Begin(c.credential)
	defer request.End()
	if c.malformed != nil {
		return nil, cmp.Or(request.Authenticate(ctx), c.malformed)
	}
	reply, err := request.Do(ctx, c.op)
	logged.Caller = request.Caller().Name()
	if logged.Caller != "" {
		logged.Kind = c.op.Kind()
	}
	return reply, err
}
