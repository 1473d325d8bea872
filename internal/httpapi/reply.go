package httpapi

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
	"github.com/ringkv/ringkv/internal/base/requestlog"
	"github.com/ringkv/ringkv/internal/base/wire"
)

const cacheControl = "private, no-cache"

// smallReplies holds buffers for the replies that fit one. A writer keeps nothing that it is given.
var smallReplies = sync.Pool{New: func() any { return new([4 << 10]byte) }}

func (x *exchange) sendHeaders(status int, mediaType string, length int64) {
	header := x.w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Length", strconv.FormatInt(length, 10))
	header.Set("Cache-Control", cacheControl)
	header.Set("X-Content-Type-Options", "nosniff")
	x.w.WriteHeader(status)
}

// begin sends the headers of a reply that is in memory, and reports whether its body should
// follow. It sends nothing if the server cannot hold that much for this caller.
func (x *exchange) begin(status int, mediaType string, length int) (withBody bool, err error) {
	withBody = x.r.Method != http.MethodHead
	if withBody && x.request != nil {
		if err := x.request.Ticket().HoldReply(int64(length)); err != nil {
			return false, err
		}
	}
	x.sendHeaders(status, mediaType, int64(length))
	return withBody, nil
}

func (x *exchange) sendString(mediaType, content string) error {
	return x.sendText(http.StatusOK, mediaType, content)
}

func (x *exchange) sendText(status int, mediaType, content string) error {
	withBody, err := x.begin(status, mediaType, len(content))
	if withBody {
		_, _ = io.WriteString(x.w, content) // a failure means that the caller has gone
	}
	return err
}

func (x *exchange) sendBytes(status int, json []byte) error {
	withBody, err := x.begin(status, "application/json", len(json))
	if withBody {
		_, _ = x.w.Write(json) // a failure means that the caller has gone
	}
	return err
}

func (x *exchange) sendJSON(status int, v any) error {
	body, err := wire.Marshal(v)
	if err != nil {
		return err
	}
	return x.sendBytes(status, body)
}

type envelope struct {
	Data any `json:"data"`
}

func (x *exchange) data(v any) error {
	outcomes, isBatch := v.(*op.Outcomes)
	if !isBatch {
		return x.sendJSON(http.StatusOK, envelope{v})
	}
	// In an envelope, encoding/json would scan the finished JSON again, for an eighth of a batch's time.
	body, err := outcomes.MarshalJSON()
	if err != nil {
		return err
	}
	return x.sendBytes(http.StatusOK, slices.Concat([]byte(`{"data":`), body, []byte("}")))
}

// brief sends the reply of the routes on /{key}: the key, and one of value,
// stored and deleted. They are most requests, so it uses no reflection.
func (x *exchange) brief(r *op.Result) error {
	buffer := smallReplies.Get().(*[4 << 10]byte)
	defer smallReplies.Put(buffer)
	body := wire.AppendField(append(buffer[:0], `{"data":{`...), "key", r.Key, wire.ValueRoom)
	switch {
	case r.Stored:
		body = append(body, `,"stored":true`...)
	case r.Deleted:
		body = append(body, `,"deleted":true`...)
	case r.URL != "":
		body = wire.AppendField(append(body, ','), "url", r.URL, wire.ValueRoom)
	default:
		body = wire.AppendField(append(body, ','), "value", r.Value, wire.ValueRoom)
	}
	return x.sendBytes(http.StatusOK, append(body, "}}"...))
}

func (x *exchange) fail(err error) {
	e := op.AsError(err)
	if e == admission.ErrOverloaded {
		clear(x.w.Header()) // it may describe a reply that was dropped
		_ = x.checkOrigin() // it has passed before, and sets its headers again
		x.answerBeforeBody()
	}
	switch e.Code {
	case op.ErrUnauthorized:
		x.w.Header().Set("WWW-Authenticate", `Bearer realm="ringkv"`)
	case op.ErrUnavailable:
		x.w.Header().Set("Retry-After", "1")
	case op.ErrRateLimited:
		x.w.Header().Set("Retry-After", strconv.Itoa(e.RetryAfter))
	}
	requestlog.Failure(x.r.Context(), x.options.Log, requestlog.Request{Via: x.r.Method, Kind: x.kind, Caller: x.callerName()}, e)
	body, _ := wire.Marshal(e) // an *op.Error always marshals
	x.sendHeaders(e.Code.Status(), "application/json", int64(len(body)))
	if x.r.Method != http.MethodHead {
		_, _ = x.w.Write(body) // a failure means that the caller has gone
	}
}
