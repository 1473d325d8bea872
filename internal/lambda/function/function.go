// Package function is the kv Lambda: it wires the parts, and hands each
// invocation to the one that understands it.
//
// New runs once, in Lambda's init phase: it reads the settings, opens the engine (engine.go)
// and builds the manager. Invoke offers each payload to the gateway, which takes HTTP events,
// and gives any other to the events handler.
package function

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/lambda/messages"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/httpapi"
	"github.com/ringkv/ringkv/internal/lambda/awsenv"
	"github.com/ringkv/ringkv/internal/lambda/events"
	"github.com/ringkv/ringkv/internal/lambda/gateway"
	"github.com/ringkv/ringkv/internal/settings"
)

const scratchWarning = "the store is memory: each Lambda container has its own data, and loses it when it stops"

// prepareTimeout is the most that a slow table adds to a start. Lambda allows a start 10 s.
const prepareTimeout = time.Second

// A Function is a lambda.Handler. It is safe for concurrent use.
type Function struct {
	gateway gateway.Gateway
	events  events.Handler
	// unscheduled is set on memory, where no schedule reaches every container.
	unscheduled bool
	// fault, if set, is the answer to everything.
	fault error
}

// New builds the function from the variables that get returns, sets Go's memory
// limit, and connects to the table. With a bad setting, the function answers every
// request with that error: if it exited, callers would see only the gateway's 502.
func New(get func(variable string) string, log *slog.Logger) *Function {
	f, err := build(get, log)
	if err == nil {
		return f
	}
	fault := op.Errorf(op.ErrInternal, "the function's settings are wrong: %v", err)
	log.Error(fault.Message)
	return &Function{fault: fault, gateway: gateway.Gateway{Handler: httpapi.New(nil, httpapi.Options{Log: log}), Fault: fault}}
}

func build(get func(string) string, log *slog.Logger) (*Function, error) {
	s, err := settings.Read(get)
	if err != nil {
		return nil, err
	}
	samLocal := awsenv.SAMLocal(get)
	capacity := limitMemory(get)
	engine, err := openEngine(s, get, samLocal, cmp.Or(s.MemoryBytes, capacity/3))
	if err != nil {
		return nil, err
	}
	inMemory := !engine.Traits().Shared
	options := httpapi.Options{Origins: s.Origins, Log: log, Observe: s.AccessLog(log)}
	extras := []core.Option{core.WithWarmStores(cmp.Or(s.MemoryBytes, capacity/8)), core.WithWaiting(neverWait)}
	if inMemory && !samLocal {
		options.Warning = scratchWarning
		extras = append(extras, core.AsScratch())
		log.Warn(scratchWarning)
	}
	manager, err := s.Manager(engine, log, s.Maintains(true), extras...)
	if err != nil {
		return nil, err
	}
	if !inMemory {
		prepare(manager, log)
	}
	options.Open = samLocal && inMemory && !manager.HasAdminToken()
	return &Function{
		gateway:     gateway.Gateway{Handler: httpapi.New(manager, options), SAMLocal: samLocal},
		events:      events.Handler{Manager: manager, Log: log, Observe: options.Observe},
		unscheduled: inMemory,
	}, nil
}

// neverWait ends a wait for changes as it begins: a waiting container is billed, and serves nobody else.
func neverWait(ctx context.Context) (context.Context, func()) {
	ended, cancel := context.WithCancel(ctx)
	cancel()
	return ended, func() {}
}

// prepare connects to the table and reads the catalog in Lambda's init phase, so
// that the first request need not. If it fails, that request tries again.
func prepare(manager *core.Manager, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(context.Background(), prepareTimeout)
	defer cancel()
	if err := manager.Prepare(ctx); err != nil {
		log.Warn("starting without the catalog", slog.String("cause", cmp.Or(op.AsError(err).Cause, err).Error()))
	}
}

// limitMemory tells Go what the function has, less room for the binary and
// Lambda's own process, and returns the whole in bytes.
func limitMemory(get func(string) string) int64 {
	const smallest = 128
	mebibytes, _ := strconv.ParseInt(get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), 10, 32)
	capacity := max(mebibytes, smallest) << 20
	if get("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(capacity - capacity/10 - 24<<20)
	}
	return capacity
}

// Invoke implements lambda.Handler.
func (f *Function) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	if deadline, ok := ctx.Deadline(); ok {
		// Work stops in time to answer: past the deadline, Lambda kills the container.
		var cancel context.CancelFunc
		margin := min(time.Second, time.Until(deadline)/5)
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-margin))
		defer cancel()
	}
	if f.unscheduled {
		// Memory never keeps a call waiting, so the slice needs no deadline, nor the timers for one.
		if _, err := f.events.Manager.Maintain(context.WithoutCancel(ctx), 20*time.Millisecond); err != nil {
			requestlog.Maintenance(ctx, f.events.Log, err)
		}
	}
	reply, err := f.dispatch(ctx, payload)
	if err != nil {
		// This is the one type of error whose name Lambda does not take from Go.
		e := op.AsError(err)
		return nil, messages.InvokeResponse_Error{Type: string(e.Code), Message: e.Message}
	}
	return reply, nil
}

func (f *Function) dispatch(ctx context.Context, payload []byte) ([]byte, error) {
	reply, isHTTP, err := f.gateway.Serve(ctx, payload)
	if isHTTP {
		return reply, err
	}
	if f.fault != nil {
		return nil, f.fault
	}
	return f.events.Handle(ctx, payload)
}
