package routed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ringkv/ringkv/internal/base/newbucket"
	"github.com/ringkv/ringkv/internal/base/sleep"
	"github.com/ringkv/ringkv/store"
)

// A young object that is missing is asked for this many times more, with growing pauses.
const (
	youngObjectRetries = 3
	youngObjectPause   = 100 * time.Millisecond
)

// IsLost reports whether err tells of an object that is gone for good. The error of one that
// may yet appear also matches store.ErrGone, since it too concerns one key and not the store.
func IsLost(err error) bool {
	return errors.Is(err, store.ErrGone) && !errors.Is(err, newbucket.ErrNotVisible)
}

// download fills in the value of an entry that has an object.
func (s *Store) download(ctx context.Context, objects store.Offloader, e *store.Entry) error {
	for retries := 0; ; retries++ {
		err := objects.Load(ctx, e)
		if !errors.Is(err, store.ErrGone) || !s.mayYetAppear(e) {
			return err
		}
		if retries == youngObjectRetries || sleep.For(ctx, youngObjectPause<<retries) != nil {
			return fmt.Errorf("%w (%w)", newbucket.ErrNotVisible, err)
		}
	}
}

// mayYetAppear reports whether an entry's object is so young that a new bucket could be hiding it.
func (s *Store) mayYetAppear(e *store.Entry) bool {
	return s.Traits.Shared && s.Now()-e.Modified < newbucket.SettlingTime.Milliseconds()
}
