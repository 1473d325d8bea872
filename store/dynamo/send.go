package dynamo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/store"
)

const (
	// sendTimeout bounds one send, and also the time in which a call may start another.
	sendTimeout = 5 * time.Second
	// maxUnanswered is how many sends may end without a proper reply.
	maxUnanswered = 4
)

// A resend says what may follow a send whose outcome is unknown.
type resend int

const (
	// harmless calls change nothing, or nothing that anyone yet refers to.
	harmless resend = iota
	// identical writes may be sent again, since they cannot apply twice.
	// They have a transaction token, or replace the one version that their condition names.
	identical
	// never is for writes that could apply twice.
	never
)

// An outcome is what became of a send that failed.
type outcome int

const (
	rejected   outcome = iota // not applied, and the same would happen again
	throttled                 // not applied
	conflicted                // not applied: it met a transaction, or another write of the object
	stale                     // not sent: the other end had closed the idle connection
	unsent                    // not sent: there was no connection
	unknown                   // it may have been applied, or may yet be
)

// errUnprocessed is a batch call's way of throttling.
var errUnprocessed = errors.New("DynamoDB left items unprocessed")

// send runs request until it succeeds or may not be tried again. Once a write's
// outcome has been unknown, any failure is store.ErrOutcomeUnknown alone: whatever
// a later send met, the earlier one may have applied, or may yet.
func send(ctx context.Context, call store.Call, again resend, request func(context.Context) error) error {
	start := time.Now()
	var retries, unanswered int
	inDoubt := false
	for {
		what, err := sendOnce(ctx, call, request)
		if err == nil {
			return nil
		}
		final := false
		switch what {
		case stale:
			continue // each such try uses up one idle connection, so they come to an end
		case rejected:
			final = true
		case throttled:
			err = fmt.Errorf("%w: %w", store.ErrThrottled, err)
			final = call.Background
		case unsent:
			unanswered++
		case unknown:
			unanswered++
			inDoubt = again != harmless
			final = again == never
		}
		mayRetry := !final && unanswered < maxUnanswered && time.Since(start) < sendTimeout
		if mayRetry && backOff(ctx, retries) {
			retries++
			continue
		}
		if inDoubt {
			return fmt.Errorf("%w: %s", store.ErrOutcomeUnknown, err.Error())
		}
		return err
	}
}

// fetch is send for a harmless call that has a reply.
func fetch[Reply any](ctx context.Context, call store.Call, request func(context.Context) (Reply, error)) (Reply, error) {
	var reply Reply
	err := send(ctx, call, harmless, func(ctx context.Context) (err error) {
		reply, err = request(ctx)
		return err
	})
	return reply, err
}

func backOff(ctx context.Context, n int) (waited bool) {
	return sleep.For(ctx, rand.N(10*time.Millisecond<<min(n, 5))) == nil
}

// sendOnce returns the outcome of a send that failed. It watches the connection
// that the request gets, because one that never had any is known not to have applied.
func sendOnce(ctx context.Context, call store.Call, request func(context.Context) error) (outcome, error) {
	if call.Gate != nil {
		if err := call.Gate(ctx); err != nil {
			return rejected, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	var connected, discarded atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if got.Reused && discardIfClosed(got.Conn) {
			discarded.Store(true)
		} else {
			connected.Store(true)
		}
	}}
	err := request(httptrace.WithClientTrace(ctx, trace))
	switch {
	case err != nil && connected.Load():
		return outcomeOf(err), err
	case discarded.Load():
		return stale, err
	}
	return unsent, err
}

// errorCode returns the name that AWS gave to an error, or "" if it did not come from AWS.
func errorCode(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// outcomeOf judges the error of a request that may have reached AWS.
func outcomeOf(err error) outcome {
	code := errorCode(err)
	if errors.Is(err, errUnprocessed) || code == "SlowDown" { // S3's throttle is a 503
		return throttled
	}
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || code == "" || response.HTTPStatusCode() >= 500 {
		return unknown
	}
	switch code {
	case "ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded":
		return throttled
	case "TransactionConflictException", "ConditionalRequestConflict":
		return conflicted
	case "TransactionInProgressException", "RequestTimeout", "RequestTimeoutException":
		return unknown
	}
	switch {
	case cancelledFor(err, "ConditionalCheckFailed") && !cancelledFor(err, "TransactionConflict"):
		// Beside a conflict, a failed condition may have seen only part of the other transaction.
		return rejected
	case cancelledFor(err, "ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded"):
		return throttled
	case cancelledFor(err, "TransactionConflict"):
		return conflicted
	}
	return rejected
}

// cancelledFor reports whether err is a transaction's cancellation for one of the reasons.
func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(r types.CancellationReason) bool {
		return r.Code != nil && slices.Contains(codes, *r.Code)
	})
}
