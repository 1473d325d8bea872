package httpapi

import (
	"bytes"
	"io"
	"net/http"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// longestRead is more than the JSON of any get or list.
const longestRead = 32 * op.MaxKey

// body reads the request's body, and stops as soon as it is known to pass limit.
// what names it in the refusal.
func (x *exchange) body(what string, limit int) ([]byte, error) {
	body, err := x.bodyUpTo(what, limit)
	if len(body) > limit {
		return nil, x.tooLarge(what, limit)
	}
	return body, err
}

// bodyUpTo is body, but returns the beginning of a body that has no length and turns out to pass limit.
func (x *exchange) bodyUpTo(what string, limit int) (body []byte, err error) {
	if err := x.authenticateBeforeBody(); err != nil {
		return nil, err
	}
	switch length := x.r.ContentLength; {
	case length > int64(limit):
		return nil, x.tooLarge(what, limit)
	case length >= 0:
		body, err = x.readSized(length)
	default:
		body, err = x.readUnsized(limit)
	}
	if err != nil {
		return nil, err
	}
	x.received = int64(len(body))
	return body, nil
}

// authenticateBeforeBody keeps a stranger from holding memory, and a client that stalls within its own share.
func (x *exchange) authenticateBeforeBody() error {
	length := x.r.ContentLength
	mayBeRead := x.r.Method == http.MethodPost && length >= 0 && length <= longestRead
	switch {
	case !mayBeRead:
		return x.request.Authenticate(x.r.Context())
	case x.options.Streams:
		return x.request.AuthenticateOrPublic(x.r.Context())
	}
	// The body is here already. If it is a get, core can read its key in one call with the token.
	return nil
}

func (x *exchange) readSized(length int64) ([]byte, error) {
	if err := x.request.Ticket().HoldBody(length); err != nil {
		return nil, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(x.r.Body, body); err != nil {
		return nil, cutShort(err)
	}
	return body, nil
}

// readUnsized reads up to one byte past limit. Once the body is not small, it counts as the largest.
func (x *exchange) readUnsized(limit int) ([]byte, error) {
	var body bytes.Buffer
	rest := io.LimitReader(x.r.Body, int64(limit)+1)
	if _, err := body.ReadFrom(io.LimitReader(rest, admission.SmallBytes+1)); err != nil {
		return nil, cutShort(err)
	}
	if body.Len() <= admission.SmallBytes {
		return body.Bytes(), nil
	}
	if err := x.request.Ticket().HoldBody(op.MaxRequest); err != nil {
		return nil, err
	}
	if _, err := body.ReadFrom(rest); err != nil {
		return nil, cutShort(err)
	}
	return body.Bytes(), nil
}

func cutShort(cause error) error {
	return &op.Error{Code: op.ErrInvalid, Message: "the request body was cut short, or came too slowly", Cause: cause}
}

func (x *exchange) tooLarge(what string, limit int) error {
	x.w.Header().Set("Connection", "close") // rather than read the rest
	return op.Errorf(op.ErrTooLarge, "%s is larger than the limit of %s (%d bytes)", what, wire.Bytes(limit), limit)
}

// answerBeforeBody precedes a refusal for overload. Closing on an unread body resets the
// connection, and a client that is still sending would never see the 503. So the answer
// goes first, and DrainRefused follows.
func (x *exchange) answerBeforeBody() {
	unread := x.r.ContentLength != 0 && x.received == 0
	if unread && http.NewResponseController(x.w).EnableFullDuplex() == nil {
		x.w.Header().Set("Connection", "close")
	}
}

// DrainRefused takes the body of a request that was refused for overload while its client may
// still be sending. A server calls it after each ServeHTTP, when the request holds nothing more.
func DrainRefused(w http.ResponseWriter, r *http.Request) {
	refused := w.Header().Get("Connection") == "close" && w.Header().Get("Retry-After") != ""
	if refused && http.NewResponseController(w).Flush() == nil {
		_, _ = io.CopyN(io.Discard, r.Body, op.MaxRequest) // the connection closes either way
	}
}
