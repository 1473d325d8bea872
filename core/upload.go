package core

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/large"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
	"github.com/ringkv/ringkv/store"
)

// abandonTime bounds the clean-up after a stream that was not committed. Maintenance does what is left.
const abandonTime = 5 * time.Second

func (m *Manager) upload(ctx context.Context, caller Caller, o *op.Upload) (*op.UploadTarget, error) {
	u, objects, err := m.beginUpload(ctx, caller, o.Key, o.Size)
	if err != nil {
		return nil, err
	}
	permit := store.Permit{Upload: true, Object: store.Object{Name: u.ObjectName(objects)}, Size: o.Size, Lifetime: large.URLLife}
	if o.SHA256 != "" {
		permit.SHA256, _ = hex.DecodeString(o.SHA256) // Validate has checked it
	}
	signed, err := objects.Storage().Sign(ctx, permit)
	if err != nil {
		m.abandon(ctx, u)
		return nil, err
	}
	target := &op.UploadTarget{Upload: u.ID, URL: signed.URL, Headers: signed.Headers}
	target.Expires = routed.Time(m.store.Now()).Add(large.URLLife)
	if target.Headers == nil {
		target.Headers = map[string]string{}
	}
	return target, nil
}

// beginUpload refuses what it can before any byte is taken. size may be store.UnknownSize.
func (m *Manager) beginUpload(ctx context.Context, caller Caller, key string, size int64) (large.Upload, store.Streamer, error) {
	if err := caller.principal.Reach(key, toWrite); err != nil {
		return large.Upload{}, nil, err
	}
	objects, ok := m.store.Streamer()
	if !ok {
		return large.Upload{}, nil, op.Errorf(op.ErrTooLarge, "the value is larger than the limit of 4 MiB (%d bytes) that the %s store has", op.MaxValue, m.Engine())
	}
	if most := caller.principal.MaxSize(key, toWrite); max(size, op.MaxValue+1) > most {
		return large.Upload{}, nil, pastMaxSize(most)
	}
	if meter := m.senderOf(caller).Meter; meter != nil {
		if err := meter.TakeAll(ctx, 1); err != nil {
			return large.Upload{}, nil, err
		}
	}
	u, err := large.Begin(ctx, m.store, caller.Name(), key, size)
	return u, objects, err
}

var toWrite = access.Need{Access: op.AccessWrite}

func pastMaxSize(most int64) error {
	limit := wire.Bytes(int(most))
	if most == op.MaxLargeValue {
		return op.Errorf(op.ErrTooLarge, "the value is larger than the limit of %s (%d bytes)", limit, most)
	}
	return op.Errorf(op.ErrTooLarge, `the value is larger than the limit of %s (%d bytes), which this token has there; a grant with a higher "max_size" allows more`, limit, most)
}

func (m *Manager) abandon(ctx context.Context, u large.Upload) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abandonTime)
	defer cancel()
	if err := large.Abandon(ctx, m.store, u); err != nil {
		m.store.Log.WarnContext(ctx, "an unfinished upload is left to maintenance", slog.String("cause", err.Error()))
	}
}

// Receive is an upload whose bytes come from body, for a server that has them at hand. It returns the
// id for a put, which this request must make: End abandons the upload. size is -1 if it is not known.
// Nothing is read from body unless the caller may give the key that much.
func (r *Request) Receive(ctx context.Context, key string, size int64, body io.Reader) (id string, err error) {
	if err := r.Authorize(ctx, &op.Put{Key: key}); err != nil {
		return "", err
	}
	if err := r.ticket.Transfer(); err != nil {
		return "", err
	}
	if err := r.receive(ctx, key, size, body); err != nil {
		return "", reply.Error(err)
	}
	return r.upload.ID, nil
}

func (r *Request) receive(ctx context.Context, key string, size int64, body io.Reader) error {
	m := r.manager
	r.abandonUpload()
	beginning, cancel := m.store.Bounded(ctx)
	defer cancel()
	u, objects, err := m.beginUpload(beginning, r.caller, key, size)
	if err != nil {
		return err
	}
	r.upload = &u
	body = &limitedBody{Reader: body, most: r.caller.principal.MaxSize(key, toWrite)}
	if err := storeBytes(ctx, objects.Storage(), store.NewObject{Name: u.ObjectName(objects), Size: size}, body); err != nil {
		return err
	}
	return m.authority.Confirm(ctx, r.caller.principal) // the bytes may have taken long
}

func (r *Request) abandonUpload() {
	if r.upload != nil {
		r.manager.abandon(context.Background(), *r.upload)
		r.upload = nil
	}
}

// PutStream is Receive and its put in one, which counts as one write and can have an idempotency key.
func (r *Request) PutStream(ctx context.Context, o op.Put, size int64, body io.Reader) (result *op.Result, err error) {
	if err := r.Authorize(ctx, &o); err != nil {
		return nil, err
	}
	hash := sha256.New()
	if o.IdempotencyKey != "" {
		body = io.TeeReader(body, hash)
	}
	if o.Upload, err = r.Receive(ctx, o.Key, size, body); err != nil {
		return nil, err
	}
	// A repeat has another upload, so its receipt knows it by its bytes.
	known := o
	known.Upload = hex.EncodeToString(hash.Sum(nil))
	sender := r.manager.senderOf(r.caller)
	sender.Meter = nil
	ctx, cancel := r.manager.store.Bounded(ctx)
	defer cancel()
	if result, err = r.manager.runner.SingleKnownAs(ctx, sender, &o, &known); err != nil {
		return nil, reply.Error(err)
	}
	return result, nil
}

// storeBytes stores an upload's bytes. No key changes by that, so its outcome is never in doubt for the caller.
func storeBytes(ctx context.Context, objects store.ObjectStore, object store.NewObject, body io.Reader) error {
	_, err := objects.Create(ctx, object, body)
	if refusal, ok := errors.AsType[*op.Error](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return op.Errorf(op.ErrTooLarge, "on this store, a value above the limit of 4 MiB needs a Content-Length")
	case errors.Is(err, store.ErrMismatch):
		return op.Errorf(op.ErrInvalid, "the bytes have another size or hash than was announced, and nothing was stored")
	case errors.Is(err, store.ErrExists):
		return op.Errorf(op.ErrExists, "this upload has its bytes already; commit it with a put")
	}
	return routed.NotTheCallers(err)
}

// A limitedBody fails once it has given more bytes than its caller may store.
type limitedBody struct {
	io.Reader
	given, most int64
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.given += int64(n)
	if b.given > b.most {
		return 0, pastMaxSize(b.most)
	}
	return n, err
}
