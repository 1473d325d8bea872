// Package reply shapes what callers get back. A Budget keeps a reply of several entries within
// its limit, FillPage spends one on a listing, a cursor says where the next page begins, and
// Error turns any failure into one that a caller may see.
package reply

import (
	"errors"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/newbucket"
	"github.com/ringkv/ringkv/store"
)

// Error is the one place where an engine's error becomes a caller's. By the
// contract of store.Store, all but one of them leave the data unchanged.
func Error(err error) *op.Error {
	if known, ok := errors.AsType[*op.Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown):
		return &op.Error{Code: op.ErrOutcomeUnknown, Cause: err,
			Message: "the store did not answer, and the write may have happened; read the key, or repeat a request that has an idempotency key"}
	case errors.Is(err, store.ErrNewerFormat):
		return &op.Error{Code: op.ErrInternal, Message: err.Error(), Cause: err}
	case errors.Is(err, store.ErrFull):
		return &op.Error{Code: op.ErrStoreFull, Message: err.Error(), Cause: err}
	case errors.Is(err, newbucket.ErrNotVisible):
		return &op.Error{Code: op.ErrUnavailable, Cause: err, Message: newbucket.ErrNotVisible.Error() + "; try again"}
	case errors.Is(err, store.ErrGone):
		return &op.Error{Code: op.ErrUnavailable, Cause: err,
			Message: "a value's object is missing from the bucket, and nothing was written; restore the object, or put or delete its key"}
	}
	return &op.Error{Code: op.ErrUnavailable, Cause: err, Message: "the store is unavailable and nothing was written; try again"}
}
