package core

import (
	"cmp"

	"github.com/ringkv/ringkv/core/internal/access"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Caller is on whose behalf an operation runs. The zero value may do nothing.
type Caller struct {
	principal *access.Principal
	inMessage bool
	// way is how a caller without a token came in.
	way string
	// unmetered is set if its writes do not count against its rate.
	unmetered bool
}

// Owner is the caller that may do everything.
func Owner() Caller { return Caller{principal: access.Owner} }

// Invoker is the caller of an invocation without a token. It may read and write
// every key, and run maintenance. It is no admin, because EventBridge can deliver a
// publisher's payload so that it looks like a direct invocation.
func Invoker() Caller { return Caller{principal: access.Invoker}.Via("invoke") }

// InMessage returns the caller as the sender of a message, whose reply nobody
// reads: it may only write keys and run maintenance, and its receipts last as
// long as a queue can hold the message.
func (c Caller) InMessage() Caller {
	c.inMessage = true
	return c
}

// Via returns Owner or Invoker as a caller without a token who came in by some way,
// such as "sqs". A journal gives that, in parentheses, as the author. A created token keeps its name.
func (c Caller) Via(way string) Caller {
	if c.principal != nil && !c.principal.HasCredential() {
		c.way = "(" + way + ")"
	}
	return c
}

// Name returns the caller's identity. Owner's and Invoker's are in parentheses.
func (c Caller) Name() string {
	if c.principal == nil {
		return ""
	}
	return c.principal.Identity
}

func (c Caller) author() string { return cmp.Or(c.way, c.Name()) }

// toRead is what any read of the present needs.
var toRead = access.Need{Access: op.AccessRead}

// narrow returns the parts of a range in which the caller may run an operation.
func (c Caller) narrow(r store.Range, o op.Op) routed.Parts {
	return c.principal.Narrow(r, access.NeedOf(o))
}

// detail returns what a reply shows for a request's "values" and "urls". A request with no token gets no large value.
func (c Caller) detail(values, urls bool) routed.Detail {
	return routed.DetailOf(values, urls && !c.isPublic())
}

func (c Caller) isPublic() bool { return c.principal != nil && c.principal.IsPublic() }

// isScheduled reports whether the operation of this row comes from the stack's schedule.
func (c Caller) isScheduled(r *row) bool { return r.scheduled && c.principal == access.Invoker }

// authorizeRequest is the access check of a whole request. Nothing runs without passing it.
func (c Caller) authorizeRequest(r *row, o op.Op) error {
	switch {
	case c.principal == nil:
		return op.Errorf(op.ErrForbidden, "%s needs a caller", o.Kind())
	case c.isScheduled(r):
		return nil
	case c.inMessage && !r.scheduled && op.IdempotencyKey(o) == nil:
		return op.Errorf(op.ErrInvalid, "a message cannot carry %s; it takes put, delete, incr, touch, patch, txn, batch and maintain", o.Kind())
	}
	if c.inMessage {
		if err := c.principal.AuthorizeMessage(); err != nil {
			return err
		}
	}
	return c.principal.Authorize(o)
}
