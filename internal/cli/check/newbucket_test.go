package check_test

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/internal/cli/check"
	"github.com/ringkv/ringkv/store"
)

// A newBucket is a shared engine that finds no object until it has missed so many.
type newBucket struct {
	store.Store
	misses int
	value  string
}

func (b *newBucket) Traits() store.Traits {
	return store.Traits{Name: "dynamodb", Shared: true, MaxInline: 1 << 20}
}

func (b *newBucket) Get(ctx context.Context, read store.Read) ([]*store.Entry, error) {
	entries, err := b.Store.Get(ctx, read)
	for _, e := range entries {
		if e != nil && len(e.Value) > b.Traits().MaxInline {
			b.value = e.Value
			e.Value = ""
			e.Object.Name = "object"
		}
	}
	return entries, err
}

func (b *newBucket) Load(_ context.Context, e *store.Entry) error {
	if b.misses > 0 {
		b.misses--
		return store.ErrGone
	}
	e.Value = b.value
	return nil
}

func (*newBucket) Objects(context.Context, string) ([]store.StoredObject, error) { return nil, nil }
func (*newBucket) RemoveObject(context.Context, string) error                    { return nil }

func TestANewBucketFailsNoCheckAndFiresNoAlarm(t *testing.T) {
	for misses, want := range map[int]check.Status{5: check.Passed, 1000: check.Noted} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			s := newSite(t, direct)
			s.options.Log = slog.New(slog.NewTextHandler(&log, nil))
			engine := &newBucket{Store: s.Store, misses: misses}
			var err error
			s.manager, err = core.NewManager([]string{"a"}, core.WithStore(engine), core.WithAdminToken(sha256.Sum256([]byte(adminToken))))
			if err != nil {
				t.Fatal(err)
			}
			names, text, err := s.run(t.Context(), adminToken)
			if err != nil || !slices.Contains(names[want], "4 MiB value") || strings.Contains(text, "restore") {
				t.Errorf("with %d misses, want %q for the large value; got %v:\n%s", misses, want, err, text)
			}
			if strings.Contains(log.String(), "ServerErrors") {
				t.Errorf("with %d misses, the alarm fires:\n%s", misses, &log)
			}
		})
	}
}
