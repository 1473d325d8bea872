// Package requestlog is what the fronts tell of a request: the one log line of a failure,
// and the outcome of each to an Observer, which is the access log, the metrics or both.
package requestlog

import (
	"context"
	"errors"
	"log/slog"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/newbucket"
)

// A Request is what the log may know of one. Keys stay out, since they are often secrets too.
type Request struct {
	// Via is the HTTP method, or the kind of event.
	Via string
	// Kind is the operation, and Caller the token's name, where they are known.
	Kind, Caller string
	// MessageID is set for a message, whose answers are counted since nobody reads them.
	MessageID string
}

// A Metric, as the value of a log attribute, names a count that the line adds one to.
type Metric string

// Failure logs e: answers as information, the caller's faults as warnings, and the server's as errors.
func Failure(ctx context.Context, log *slog.Logger, r Request, e *op.Error) {
	level, metric := slog.LevelWarn, Metric("ClientErrors")
	if e.Code.IsAnswer() {
		if level, metric = slog.LevelInfo, ""; r.MessageID != "" {
			metric = "MessageRefusals"
		}
	} else if errors.Is(e, newbucket.ErrNotVisible) {
		metric = "" // it is nobody's fault, and must not fire the alarm of a new stack
	} else if e.Code.Status() >= 500 {
		level, metric = slog.LevelError, "ServerErrors"
	}
	attrs := []slog.Attr{
		slog.Int("status", e.Code.Status()), slog.String("code", string(e.Code)), slog.String("error", e.Message), slog.String("via", r.Via),
	}
	if metric != "" {
		attrs = append(attrs, slog.Any("metric", metric))
	}
	if r.Kind != "" {
		attrs = append(attrs, slog.String("op", r.Kind))
	}
	if r.MessageID != "" {
		attrs = append(attrs, slog.String("messageId", r.MessageID))
	}
	if r.Caller != "" {
		attrs = append(attrs, slog.String("caller", r.Caller))
	}
	if e.Cause != nil {
		attrs = append(attrs, slog.String("cause", e.Cause.Error()))
	}
	log.LogAttrs(ctx, level, "request failed", attrs...)
}

// Maintenance logs the failure of maintenance that no request asked for.
func Maintenance(ctx context.Context, log *slog.Logger, err error) {
	Failure(ctx, log, Request{Via: "maintenance", Kind: "maintain"}, op.AsError(err))
}
