package access

import (
	"context"
	"errors"

	"github.com/ringkv/ringkv/core/op"
)

// A firstCredential is the first that a process checks. Its caller has already waited for a new
// container, so a get's record is read along before anyone knows who asks. The request must still
// be authorized to see the record. A stranger can thus cost one needless read in each container.
type firstCredential struct{ credential }

func (c firstCredential) check(ctx context.Context, l *lookup) (verdict, error) {
	l.expect(Owner) // who may get any key
	found, err := c.credential.check(ctx, l)
	if err == nil || errors.Is(err, op.ErrUnauthorized) || l.key == "" {
		return found, err
	}
	// The record may be what failed, and a refusal must tell a stranger nothing about it.
	l.expectNobody()
	return c.credential.check(ctx, l)
}
