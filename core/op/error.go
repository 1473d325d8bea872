package op

import (
	"cmp"
	"errors"
	"fmt"
)

// A Code is a kind of error. errors.Is matches an *Error against its Code.
type Code string

// The codes. Later releases may add others.
const (
	ErrInvalid             Code = "invalid"
	ErrUnauthorized        Code = "unauthorized"
	ErrForbidden           Code = "forbidden"
	ErrNotFound            Code = "not_found"
	ErrMethodNotAllowed    Code = "method_not_allowed"
	ErrDuplicate           Code = "duplicate"
	ErrExists              Code = "exists"
	ErrOutOfRange          Code = "out_of_range"
	ErrNotANumber          Code = "not_a_number"
	ErrIndexNotReady       Code = "index_not_ready"
	ErrJournalNotReady     Code = "journal_not_ready"
	ErrNotAnObject         Code = "not_an_object"
	ErrConditionFailed     Code = "condition_failed"
	ErrTooLarge            Code = "too_large"
	ErrIdempotencyMismatch Code = "idempotency_mismatch"
	ErrThrottled           Code = "throttled"
	ErrInternal            Code = "internal"
	ErrStoreFull           Code = "store_full"
	// ErrRateLimited means that the caller's rate is used up for this minute, and that nothing was written.
	ErrRateLimited Code = "rate_limited"
	// ErrLargeValue means that the key's value is above MaxValue, and that the request would have to hold it.
	ErrLargeValue Code = "large_value"
	// ErrRangeNotSatisfiable means that a Range header asks for none of a value's bytes.
	ErrRangeNotSatisfiable Code = "range_not_satisfiable"
	// ErrGone means that a journal no longer holds what the request needs.
	ErrGone Code = "gone"
	// ErrLocked means that a Terraform state's lock is another's.
	ErrLocked Code = "locked"
	// ErrUnavailable means that nothing was written, and that trying again may help.
	ErrUnavailable Code = "unavailable"
	// ErrOutcomeUnknown means that the write may have happened.
	ErrOutcomeUnknown Code = "outcome_unknown"
)

func (c Code) Error() string { return string(c) }

var statuses = map[Code]int{
	ErrInvalid:             400,
	ErrUnauthorized:        401,
	ErrForbidden:           403,
	ErrNotFound:            404,
	ErrMethodNotAllowed:    405,
	ErrDuplicate:           409,
	ErrExists:              409,
	ErrOutOfRange:          409,
	ErrNotANumber:          409,
	ErrNotAnObject:         409,
	ErrIndexNotReady:       409,
	ErrJournalNotReady:     409,
	ErrGone:                410,
	ErrConditionFailed:     412,
	ErrTooLarge:            413,
	ErrLargeValue:          413,
	ErrRangeNotSatisfiable: 416,
	ErrIdempotencyMismatch: 422,
	ErrLocked:              423,
	ErrThrottled:           429,
	ErrRateLimited:         429,
	ErrInternal:            500,
	ErrUnavailable:         503,
	ErrOutcomeUnknown:      504,
	ErrStoreFull:           507,
}

// Status returns the code's HTTP status.
func (c Code) Status() int {
	return cmp.Or(statuses[c], 500)
}

// IsAnswer reports whether the code tells of the data (404, 409, 412) rather
// than of a fault in the request or the store.
func (c Code) IsAnswer() bool {
	status := c.Status()
	return status == 404 || status == 409 || status == 412
}

// An Error is an operation's refusal or failure.
type Error struct {
	// Message gives the cause, and the fix where there is one.
	Message string `json:"error" jsonschema:"minLength=1"`
	Code    Code   `json:"code"`
	// Member is the place, from 0, of the member of ops at fault.
	Member *int `json:"member,omitempty"`
	// Index names the unique index behind "duplicate".
	Index string `json:"index,omitempty"`
	// Current is the key's entry, if it has one, behind "condition_failed" and behind an incr's or a patch's refusal
	// of its value. A value above 1 KiB is left out. In a txn it is the stored entry, and not what earlier members
	// would have written. A batch leaves it out if the reply has no room.
	Current *Entry `json:"current,omitempty"`
	// RetryAfter is the seconds until a rate begins anew, behind "rate_limited".
	RetryAfter int `json:"retry_after,omitempty"`
	// Cause is for the log, and never reaches a remote caller.
	Cause error `json:"-"`
}

// Errorf returns an error with the given code.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError returns the *Error in err. Any other error becomes ErrInternal, with its text hidden.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: ErrInternal, Message: "internal error; the server's log has the cause", Cause: err}
}

// WithCurrent returns a copy of e that tells of the entry behind it.
func (e *Error) WithCurrent(entry Entry) *Error {
	if entry.Size > MaxBriefValue {
		entry.Value = ""
		entry.ValueOmitted = true
	}
	told := *e
	told.Current = &entry
	return &told
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }
