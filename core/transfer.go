package core

import (
	"context"
	"io"

	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/store"
)

// OpenValue returns some bytes of the large value for which the request's last get has returned a URL.
// It lets a server send them itself. Read whole, a damaged value ends with an error.
func (r *Request) OpenValue(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	if r.largeValue == nil {
		return nil, op.Errorf(op.ErrInvalid, "the request has not read a large value")
	}
	if err := r.ticket.Transfer(); err != nil {
		return nil, err
	}
	return r.manager.openObject(ctx, r.largeValue.Object, int64(r.largeValue.Size), offset, length)
}

func (m *Manager) openObject(ctx context.Context, object store.Object, size, offset, length int64) (io.ReadCloser, error) {
	if offset == 0 && length == size {
		length = store.ToEnd // which also checks the bytes
	}
	objects, _ := m.store.Streamer() // only such an engine signs URLs
	body, err := objects.Storage().Open(ctx, object, offset, length)
	if err != nil {
		return nil, reply.Error(err)
	}
	return body, nil
}

// A Transfer is what a signed URL allows, for an engine whose objects have no server of their own.
// The URL is its credential. Its errors are always *op.Error.
type Transfer struct {
	// Size is the value's length, and Type that of a download.
	Size int64
	Type string

	manager *Manager
	permit  store.Permit
	ticket  *admission.Ticket
}

// Redeem begins the transfer that a URL was signed for: an upload by PUT, or a download by GET.
// url starts with its path. The front calls End when it has sent the reply.
func (m *Manager) Redeem(method, url string) (*Transfer, error) {
	refusal := op.Errorf(op.ErrForbidden, "the signed URL is not valid for this request, or has expired")
	objects, ok := m.store.Streamer()
	if !ok {
		return nil, refusal
	}
	redeemer, ok := objects.Storage().(store.Redeemer)
	if !ok {
		return nil, refusal
	}
	permit, err := redeemer.Redeem(method, url)
	if err != nil {
		return nil, refusal
	}
	t := &Transfer{Size: permit.Size, Type: permit.Type, manager: m, permit: permit, ticket: m.gate.NewTicket()}
	if err := t.admit(); err != nil {
		t.End()
		return nil, err
	}
	return t, nil
}

// admit counts the transfer against a share that all objects of one uploader have.
func (t *Transfer) admit() error {
	if err := t.ticket.Arrive(); err != nil {
		return err
	}
	if err := t.ticket.Identify("(signed) " + large.OwnerOfObject(t.permit.Object)); err != nil {
		return err
	}
	return t.ticket.Transfer()
}

// End gives back what the transfer holds.
func (t *Transfer) End() { t.ticket.Release() }

// Receive stores the bytes of an upload.
func (t *Transfer) Receive(ctx context.Context, body io.Reader) error {
	if !t.permit.Upload {
		return op.Errorf(op.ErrForbidden, "the URL was signed for a download")
	}
	objects, _ := t.manager.store.Streamer() // Redeem has found one
	object := store.NewObject{Name: t.permit.Object.Name, Size: t.permit.Size, SHA256: t.permit.SHA256}
	if err := storeBytes(ctx, objects.Storage(), object, body); err != nil {
		return reply.Error(err)
	}
	return nil
}

// OpenValue returns some bytes of a download, as Request.OpenValue does.
func (t *Transfer) OpenValue(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	if t.permit.Upload {
		return nil, op.Errorf(op.ErrForbidden, "the URL was signed for an upload")
	}
	return t.manager.openObject(ctx, t.permit.Object, t.Size, offset, length)
}
