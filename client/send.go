package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/sleep"
)

const (
	firstRest   = 50 * time.Millisecond
	longestRest = 5 * time.Second
)

type request struct {
	method, path string
	header       http.Header
	body         []byte
	// profile tells what sending it twice could do. The zero value is a read's.
	profile op.Profile
}

type response struct {
	header http.Header
	body   []byte
	// afterDoubt is set if an earlier attempt may have written.
	afterDoubt bool
}

// send returns the first successful response.
func (c *Client) send(ctx context.Context, r request) (response, error) {
	inDoubt := false
	for n := 1; ; n++ {
		reply, e := c.sendWithToken(ctx, r)
		if e == nil {
			reply.afterDoubt = inDoubt
			return reply, nil
		}
		e = truthOf(e, r.profile, false)
		unknown := e.Code == op.ErrOutcomeUnknown
		inDoubt = inDoubt || unknown
		again := didNotHappen(e) || unknown && r.profile.Repeatable
		if again && n < c.attempts && rest(ctx, n, reply.header.Get("Retry-After")) {
			continue
		}
		e = truthOf(e, r.profile, inDoubt)
		if ctx.Err() != nil {
			e.Cause = ctx.Err()
		}
		return reply, e
	}
}

// truthOf turns the last attempt's error into that of the whole operation. A read is never in
// doubt. A write that an earlier attempt left in doubt stays so until the store answers it.
func truthOf(e *op.Error, p op.Profile, inDoubt bool) *op.Error {
	switch unknown := e.Code == op.ErrOutcomeUnknown; {
	case unknown && !p.Writes:
		return &op.Error{Code: op.ErrUnavailable, Cause: e.Cause, Message: e.Message}
	case inDoubt && p.Writes && !unknown && !isAnswer(e):
		return &op.Error{Code: op.ErrOutcomeUnknown, Cause: e.Cause, Message: "an earlier attempt may have applied the write, and the last one failed: " + e.Message}
	}
	return e
}

// isAnswer reports whether e holds for every attempt under one idempotency key.
func isAnswer(e *op.Error) bool { return e.Code.IsAnswer() || e.Code == op.ErrIdempotencyMismatch }

// didNotHappen reports whether e is a passing failure that wrote nothing.
func didNotHappen(e *op.Error) bool { return e.Code == op.ErrUnavailable || e.Code == op.ErrThrottled }

// rest waits after the nth attempt, and reports whether ctx still allows another.
func rest(ctx context.Context, n int, retryAfter string) bool {
	wait := backoff(n)
	if seconds, err := strconv.ParseUint(retryAfter, 10, 16); err == nil {
		wait = min(max(wait, time.Duration(seconds)*time.Second), longestRest)
	}
	return sleep.For(ctx, wait) == nil
}

// backoff is how long to wait after the nth attempt. It doubles, with jitter, up to longestRest.
func backoff(n int) time.Duration {
	wait := min(firstRest<<min(n-1, 10), longestRest)
	return wait/2 + rand.N(wait/2)
}

func (c *Client) sendOnce(ctx context.Context, r request, token string) (response, *op.Error) {
	var connected atomic.Bool
	if _, traces := c.http.Transport.(*http.Transport); !traces && c.http.Transport != nil {
		connected.Store(true) // another transport may send without telling
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return response{}, &op.Error{Code: op.ErrInvalid, Message: err.Error(), Cause: err}
	}
	maps.Copy(req.Header, r.header)
	req.Header.Set("Accept", "*/*") // without it, sam local leaves a binary reply in base64
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return response{}, networkError(err, connected.Load())
	}
	defer resp.Body.Close()
	reply := response{header: resp.Header}
	if reply.body, err = io.ReadAll(resp.Body); err != nil {
		return reply, networkError(err, true)
	}
	if resp.StatusCode != http.StatusOK {
		return reply, statusError(resp, reply.body)
	}
	return reply, nil
}

func networkError(err error, connected bool) *op.Error {
	if !connected || isDial(err) {
		return &op.Error{Code: op.ErrUnavailable, Cause: err, Message: "cannot reach the store: " + err.Error()}
	}
	return &op.Error{Code: op.ErrOutcomeUnknown, Cause: err, Message: "no reply from the store: " + err.Error()}
}

// isDial is true also where net/http first gave up on an idle connection, which it does only if nothing was written.
func isDial(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// statusError maps a reply back to its error. One without a code is a gateway's,
// so its 404 must not pass for a missing key.
func statusError(resp *http.Response, body []byte) *op.Error {
	e := &op.Error{}
	if json.Unmarshal(body, e) == nil && e.Code != "" && e.Message != "" {
		return e
	}
	e = op.Errorf(op.ErrInvalid, "%s, which is not ringkv's reply; check the URL: %.200q", resp.Status, body)
	switch status := resp.StatusCode; {
	case status >= 500:
		e = op.Errorf(op.ErrOutcomeUnknown, "the gateway answered %s", resp.Status)
	case status == http.StatusTooManyRequests:
		e = op.Errorf(op.ErrThrottled, "the gateway answered %s", resp.Status)
	case status == http.StatusRequestEntityTooLarge:
		e = op.Errorf(op.ErrTooLarge, "the gateway answered %s", resp.Status)
	}
	return e
}
