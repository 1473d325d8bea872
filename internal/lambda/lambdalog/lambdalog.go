// Package lambdalog is the Lambdas' logger. It adds the invocation's id to each line, and makes
// a line that names a requestlog.Metric count in CloudWatch.
package lambdalog

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/ringkv/ringkv/internal/base/requestlog"
)

// New writes the JSON that CloudWatch expects. lambdacontext.NewLogger
// would fall back to text wherever the function's log format is not set.
func New(w io.Writer) *slog.Logger {
	return slog.New(lambdaLog{slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: lambdacontext.ReplaceAttr})})
}

type lambdaLog struct{ slog.Handler }

func (h lambdaLog) Handle(ctx context.Context, r slog.Record) error {
	// aws-lambda-go prints each error that the handler returns. All but a panic have their line already.
	if strings.HasPrefix(r.Message, `{"errorMessage"`) && !strings.Contains(r.Message, `"stackTrace"`) {
		return nil
	}
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		r.AddAttrs(slog.String("requestId", invocation.AwsRequestID))
	}
	var metric requestlog.Metric
	r.Attrs(func(a slog.Attr) bool {
		metric, _ = a.Value.Any().(requestlog.Metric)
		return metric == ""
	})
	if metric != "" {
		r.AddAttrs(embeddedMetric(metric, r.Time)...)
	}
	return h.Handler.Handle(ctx, r)
}

// embeddedMetric makes a log line count in CloudWatch, by its embedded metric format (EMF).
func embeddedMetric(metric requestlog.Metric, at time.Time) []slog.Attr {
	type object = map[string]any
	return []slog.Attr{
		slog.Int(string(metric), 1),
		slog.String("FunctionName", lambdacontext.FunctionName),
		slog.Any("_aws", object{"Timestamp": at.UnixMilli(), "CloudWatchMetrics": []object{{
			"Namespace": "ringkv", "Dimensions": [][]string{{"FunctionName"}}, "Metrics": []object{{"Name": metric, "Unit": "Count"}},
		}}}),
	}
}
