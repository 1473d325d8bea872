package server

import (
	"slices"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/admission"
)

func TestADroppedReplyIsObservedOnceAsWhatWasSent(t *testing.T) {
	withServer(t, front{}, func(s site) {
		s.expect(200, "PUT /large", largest)
		for range admission.IdentityBytes / op.MaxValue {
			s.send("GET /large?raw", 0, "")
		}
		s.expect(503, "GET /large", "")
		var statuses []int
		for len(s.observed) > 0 {
			statuses = append(statuses, <-s.observed)
		}
		if !slices.Equal(statuses, []int{200, 503}) {
			t.Errorf("the observer saw %v", statuses)
		}
	})
}
