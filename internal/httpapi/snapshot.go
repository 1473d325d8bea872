package httpapi

import (
	"errors"
	"io"
	"net/http"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// snapshot serves GET /_/snapshot. It states its length, so every client notices one that is cut short.
func (x *exchange) snapshot() error {
	if x.options.Snapshot == nil {
		return op.Errorf(op.ErrNotFound, "only ringkv serve on the disk store takes snapshots; use ringkv export")
	}
	x.kind = "snapshot"
	if err := x.allow(http.MethodGet); err != nil {
		return err
	}
	if err := x.noQuery(); err != nil {
		return err
	}
	if err := x.request.AuthorizeStore(x.r.Context(), "a snapshot", op.AccessAdmin); err != nil {
		return err
	}
	begun := false
	err := x.options.Snapshot(x.r.Context(), func(size int64) io.Writer {
		begun = true
		x.sendHeaders(http.StatusOK, "application/x-tar", size)
		return patientWriter{x.w}
	})
	switch {
	case err != nil && begun:
		x.options.Log.WarnContext(x.r.Context(), "a snapshot was cut short", "error", err)
		return nil
	case errors.Is(err, store.ErrThrottled):
		return op.Errorf(op.ErrUnavailable, "another snapshot is being taken; try again when it has ended")
	case errors.Is(err, store.ErrFull):
		return op.Errorf(op.ErrStoreFull, "%v", err)
	}
	return err
}
