package client

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// renewBefore is how long before a JWT expires a new one is asked for, unless its life is short.
const renewBefore = time.Minute

// A TokenSource gives the token to send. A client asks it for the first request, before a JWT
// expires, and once more after op.ErrUnauthorized. It asks one question at a time.
type TokenSource interface {
	Token(context.Context) (string, error)
}

// TokenFunc makes a function a TokenSource.
type TokenFunc func(context.Context) (string, error)

// Token implements TokenSource.
func (f TokenFunc) Token(ctx context.Context) (string, error) { return f(ctx) }

// A tokenHolder keeps the token that a client sends.
type tokenHolder struct {
	// source is nil if the token never changes.
	source TokenSource
	// busy is a lock for the rest, whose wait a context can end.
	busy chan struct{}

	token string
	// renewAt and expires are zero unless the token is a JWT.
	renewAt, expires time.Time
}

func newTokenHolder(options Options) (*tokenHolder, error) {
	token, err := cleanToken(options.Token)
	if token != "" && options.TokenSource != nil {
		return nil, errors.New("give Token or TokenSource, not both")
	}
	return &tokenHolder{source: options.TokenSource, busy: make(chan struct{}, 1), token: token}, err
}

func cleanToken(token string) (string, error) {
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return "", errors.New("the token holds a control character, such as a line break")
	}
	return token, nil
}

// current returns the token to send. refused is one that the store has just refused, or "".
// Requests that were refused together cause one question to the source.
func (h *tokenHolder) current(ctx context.Context, refused string) (string, *op.Error) {
	if h.source == nil {
		return h.token, nil
	}
	select {
	case h.busy <- struct{}{}:
		defer func() { <-h.busy }()
	case <-ctx.Done():
		return "", &op.Error{Code: op.ErrUnavailable, Cause: ctx.Err(), Message: "no token came in time"}
	}
	usable := h.token != "" && h.token != refused
	if usable && (h.renewAt.IsZero() || time.Now().Before(h.renewAt)) {
		return h.token, nil
	}
	err := h.renew(ctx)
	switch {
	case err == nil:
	case usable && time.Now().Before(h.expires): // it still works, so the source has time to recover
		h.planRenewal()
	default:
		return "", &op.Error{Code: op.ErrUnauthorized, Cause: err, Message: "cannot get a token: " + err.Error()}
	}
	return h.token, nil
}

func (h *tokenHolder) renew(ctx context.Context) error {
	token, err := h.source.Token(ctx)
	if err != nil {
		return err
	}
	if token, err = cleanToken(token); err != nil {
		return err
	}
	if token == "" { // which would pass for a request with no token
		return errors.New("it is empty")
	}
	h.token = token
	h.expires = expiryOf(token)
	h.planRenewal()
	return nil
}

// planRenewal leaves a JWT that has expired by this machine's clock to the store to judge.
func (h *tokenHolder) planRenewal() {
	h.renewAt = time.Time{}
	if left := time.Until(h.expires); left > 0 {
		h.renewAt = h.expires.Add(-min(renewBefore, left/2))
	}
}

// expiryOf returns a JWT's "exp", or the zero time for any other token.
func expiryOf(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct {
		Expires float64 `json:"exp"`
	}
	payload, err := wire.FromBase64(parts[1])
	if err != nil || wire.Unmarshal([]byte(payload), &claims) != nil || claims.Expires <= 0 {
		return time.Time{}
	}
	return time.Unix(int64(claims.Expires), 0)
}

// sendWithToken is sendOnce, and once more if the source has another token for one that was refused.
func (c *Client) sendWithToken(ctx context.Context, r request) (response, *op.Error) {
	token, e := c.tokens.current(ctx, "")
	if e != nil {
		return response{}, e
	}
	reply, refusal := c.sendOnce(ctx, r, token)
	if refusal == nil || refusal.Code != op.ErrUnauthorized {
		return reply, refusal
	}
	renewed, e := c.tokens.current(ctx, token)
	switch {
	case e != nil:
		return reply, e
	case renewed == token:
		return reply, refusal
	}
	return c.sendOnce(ctx, r, renewed)
}
