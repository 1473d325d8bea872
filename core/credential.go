package core

import (
	"context"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/reply"
	"github.com/ringkv/ringkv/core/op"
)

// A Credential is what a request offers as proof of who sends it.
type Credential struct {
	source source
	token  string
	// vouched is the caller that the front answers for.
	vouched   Caller
	inMessage bool
}

// A source is how a credential came, which decides who needs a token.
type source int

const (
	fromNetwork source = iota
	fromOpenServer
	fromEvent
	fromFront
)

// Bearer is the token, or "", of a request that anybody could have sent.
// A manager with no admin token refuses all of these.
func Bearer(token string) Credential { return Credential{source: fromNetwork, token: token} }

// OpenBearer is Bearer for a server that only its own machine can reach. Everybody
// is the admin there, but a token that the store issued keeps its rights, so that it can
// be tried out. So does a JWT, once there is a trust rule.
func OpenBearer(token string) Credential { return Credential{source: fromOpenServer, token: token} }

// EventToken is the token in an invocation or a message.
func EventToken(token string) Credential { return Credential{source: fromEvent, token: token} }

// Vouched stands for a caller that the front knows by other means.
func Vouched(caller Caller) Credential { return Credential{source: fromFront, vouched: caller} }

// InMessage returns the credential of a message's sender: see Caller.InMessage.
func (c Credential) InMessage() Credential {
	c.inMessage = true
	return c
}

// HasAdminToken reports whether the manager was given an admin token.
func (m *Manager) HasAdminToken() bool { return len(m.authority.AdminHashes) > 0 }

// Authenticate returns the caller that a token stands for. An error is always an *op.Error.
func (m *Manager) Authenticate(ctx context.Context, token string) (Caller, error) {
	caller, _, err := m.identify(ctx, EventToken(token), nil)
	return caller, err
}

// AuthenticateGet is Authenticate.
//
// Deprecated: Use Begin, whose Request reads a token and a key in one call.
func (m *Manager) AuthenticateGet(ctx context.Context, token string, _ func() string) (Caller, error) {
	return m.Authenticate(ctx, token)
}

// identify returns the caller that a credential stands for. o is its first operation, or nil.
func (m *Manager) identify(ctx context.Context, c Credential, o op.Op) (Caller, *access.Prefetch, error) {
	switch c.source {
	case fromFront:
		return c.vouched, nil, nil
	case fromOpenServer:
		judged, err := m.authority.Judges(ctx, c.token)
		if err != nil {
			return Caller{}, nil, reply.Error(err)
		}
		if !judged {
			return Owner().Via("local"), nil, nil
		}
	case fromNetwork:
		if !m.HasAdminToken() {
			return Caller{}, nil, op.Errorf(op.ErrUnauthorized,
				"no admin token is set, so the API is closed; set KV_ADMIN_TOKEN_SHA256 (the template's AdminTokenSha256) to the SHA-256, in hex, of a long random token")
		}
		if c.token == "" {
			return callerOf(m.authority.AuthenticatePublic(ctx, o))
		}
	}
	return callerOf(m.authority.Authenticate(ctx, c.token, o))
}

func callerOf(principal *access.Principal, prefetch *access.Prefetch, err error) (Caller, *access.Prefetch, error) {
	if err != nil {
		return Caller{}, nil, reply.Error(err)
	}
	return Caller{principal: principal}, prefetch, nil
}
