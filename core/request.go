package core

import (
	"context"
	"log/slog"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/store"
)

// A Request is one caller's way through the pipeline that lies under every front:
// authenticate, authorize, admit, run. A front turns its bytes into a Credential and
// an operation, and the rest happens here.
//
// It may run several operations, one after the other. Its errors are always *op.Error.
type Request struct {
	manager    *Manager
	credential Credential
	// ticket is nil where nothing bounds the requests.
	ticket *admission.Ticket

	// authenticated is set once the credential has been judged. Then caller or refusal is.
	authenticated bool
	caller        Caller
	refusal       error
	// authorized is set once the caller has been allowed an operation.
	authorized bool
	// unmetered is set by WaiveRate.
	unmetered bool
	// prefetch answers the get that is running, if its key was read with the credential.
	prefetch *access.Prefetch
	// largeValue is the entry that the last get has found, if that is large.
	largeValue *store.Entry
	// upload is what Receive has begun, or nil.
	upload *large.Upload
}

// WithAdmission has the requests that Begin starts pass a gate, which may delay or refuse them.
// It is for a server that runs many at once.
func WithAdmission(gate *admission.Gate) Option { return func(m *Manager) { m.gate = gate } }

// Begin starts a request. The front calls End when it has sent the reply.
func (m *Manager) Begin(credential Credential) *Request {
	return &Request{manager: m, credential: credential, ticket: m.gate.NewTicket()}
}

// End gives back all that the request holds.
func (r *Request) End() {
	r.abandonUpload()
	r.ticket.Release()
}

// Caller returns whom the credential stands for, or the zero Caller while that is not known.
func (r *Request) Caller() Caller {
	if r.isStranger() {
		return Caller{}
	}
	return r.caller
}

// isStranger reports whether the request has no token, and has not asked for anything public.
func (r *Request) isStranger() bool { return r.caller.isPublic() && !r.authorized }

// WaiveRate lets the request's writes pass its caller's rate. It is for the release of a lock.
func (r *Request) WaiveRate() { r.unmetered = true }

// Ticket returns the request's admission, on which a front counts the bytes that it holds.
func (r *Request) Ticket() *admission.Ticket { return r.ticket }

// Do runs an operation for a caller in this process, whom no admission holds up. Each
// operation's comment names the type of its reply. An error is always an *op.Error.
func (m *Manager) Do(ctx context.Context, caller Caller, o op.Op) (any, error) {
	r := &Request{manager: m, credential: Vouched(caller)}
	return r.Do(ctx, o)
}

// Do runs an operation, and returns its reply.
func (r *Request) Do(ctx context.Context, o op.Op) (any, error) {
	defer func() { r.prefetch = nil }()
	r.largeValue = nil
	if err := r.authenticate(ctx, o); err != nil {
		return nil, err
	}
	row, err := r.authorize(o)
	if err != nil {
		return nil, err
	}
	if err := r.ticket.Start(ctx, op.Describe(o)); err != nil {
		return nil, err
	}
	answer, err := r.run(ctx, row, o)
	if err != nil {
		return nil, err
	}
	r.ticket.AwaitEncoding(answer)
	return answer, nil
}

// Authenticate judges the credential before there is an operation. A front calls it before
// it waits for a body, and before it refuses a request itself: a stranger gets no further than 401.
// So a stranger's body holds no memory.
func (r *Request) Authenticate(ctx context.Context) error {
	if err := r.authenticate(ctx, nil); err != nil {
		return err
	}
	if r.isStranger() {
		return access.NoToken()
	}
	return nil
}

// AuthenticateOrPublic is Authenticate before a short body, which may turn out to be a public read.
func (r *Request) AuthenticateOrPublic(ctx context.Context) error { return r.authenticate(ctx, nil) }

// Authorize checks an operation as Do would, and does not run it. It is for a route that must
// read before it writes, and should refuse a caller for the write before it answers from the read.
func (r *Request) Authorize(ctx context.Context, o op.Op) error {
	if err := r.Authenticate(ctx); err != nil {
		return err
	}
	_, err := r.authorize(o)
	return err
}

// AuthorizeStore is the check for a route that is no operation, and tells of the whole store.
// The caller needs the given access to every key. route is its name, for the refusal.
func (r *Request) AuthorizeStore(ctx context.Context, route string, needed op.Access) error {
	if err := r.Authenticate(ctx); err != nil {
		return err
	}
	if r.caller.principal == nil {
		return op.Errorf(op.ErrForbidden, "%s needs a caller", route)
	}
	return r.caller.principal.AuthorizeStore(route, needed)
}

func (r *Request) authenticate(ctx context.Context, o op.Op) error {
	if !r.authenticated {
		r.authenticated = true
		r.refusal = r.enter(ctx, o)
	}
	return r.refusal
}

// enter finds the caller. The request counts against the server's limit before that,
// since it may read the store, and against its caller's share after.
func (r *Request) enter(ctx context.Context, o op.Op) (err error) {
	if err := r.ticket.Arrive(); err != nil {
		return err
	}
	r.caller, r.prefetch, err = r.manager.identify(ctx, r.credential, o)
	if err != nil {
		return err
	}
	if r.credential.inMessage {
		r.caller = r.caller.InMessage()
	}
	return r.ticket.Identify(r.caller.Name())
}

func (r *Request) authorize(o op.Op) (*row, error) {
	row := r.manager.operations.rowOf(o)
	if row == nil {
		return nil, op.Errorf(op.ErrInvalid, "%T is not an operation of package op", o)
	}
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if err := r.caller.authorizeRequest(row, o); err != nil {
		return nil, err
	}
	r.authorized = true
	r.caller.unmetered = r.unmetered
	return row, nil
}

func (r *Request) run(ctx context.Context, row *row, o op.Op) (any, error) {
	if !op.Describe(o).Waits { // one that waits bounds its own calls
		var cancel context.CancelFunc
		ctx, cancel = r.manager.store.Bounded(ctx)
		defer cancel()
	}
	answer, err := row.run(r, ctx, o)
	if err == nil {
		r.audit(ctx, row, o)
		return answer, nil
	}
	failure := reply.Error(err)
	if failure.Code == op.ErrOutcomeUnknown {
		r.audit(ctx, row, o)
	}
	return nil, failure
}

// audit logs who has run an operation, if its row asks for that. It leaves out the
// schedule's own calls, which come once a minute.
func (r *Request) audit(ctx context.Context, row *row, o op.Op) {
	if row.logAs == "" || r.caller.isScheduled(row) {
		return
	}
	r.manager.store.Log.InfoContext(ctx, row.logAs,
		slog.String("op", o.Kind()),
		slog.String("subject", row.subject(o)),
		slog.String("caller", r.caller.Name()))
}
