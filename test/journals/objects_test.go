package journals

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// collects lets the journal be trimmed some days later, and checks how many objects the next day's pass of the collector leaves.
func collects(s *site.Site, days time.Duration, what string, want int) {
	s.Helper()
	s.Advance(days * 24 * time.Hour)
	s.Settle()
	s.Advance(24 * time.Hour)
	s.Settle()
	objects, err := s.Direct.Objects(s.Context(), "")
	s.Must(err)
	site.Same(s, "the objects "+what, len(objects), want)
}

func TestAnObjectLastsAsLongAsAChangeNeedsIt(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Fill("f:a", large("0"))
	start(s, "f:", op.TTL(10*24*time.Hour))
	s.Fill("f:a", large("1"))
	s.Do(&op.Put{Key: "f:brief", Value: large("x"), TTL: op.TTL(time.Hour)})
	s.Do(&op.Touch{Key: "f:brief", TTL: op.TTL(2 * time.Hour)})
	collects(s, 5, "of kept changes", 3)
	site.Same(s, "the value older than the journal", entry(s, at("f:a", 0)).Value, large("0"))

	s.Fill("f:a", "small", "f:brief", "small")
	collects(s, 6, "after the first changes are trimmed", 1)
	site.Same(s, "the value whose own change is trimmed", entry(s, at("f:a", 3)).Value, large("1"))

	reverts(s, op.Revert{Key: "f:a"}, []string{"f:a"})
	collects(s, 11, "after all are trimmed", 1)
	s.Holds("f:a", large("1"))
}

func TestErasingAndDroppingFreeObjects(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", op.Never)
	s.Fill("f:secret", large("s"), "f:secret", "", "f:a", large("1"), "f:a", large("2"))
	collects(s, 2, "at first", 3)
	s.Do(&op.JournalErase{Key: "f:secret"})
	collects(s, 2, "after the erasing", 2)
	s.Do(&op.JournalDrop{Name: "f:"})
	s.Settle()
	collects(s, 2, "after the drop", 1)
	s.Holds("f:a", large("2"))
}

func TestALostObjectStopsOnlyItsOwnKeysRevert(t *testing.T) {
	s := site.OnOwnEmulator(t)
	start(s, "f:", 0)
	s.Fill("f:a", "1", "f:old-lost", large("1"), "f:new-lost", large("1"), "f:z", "1")
	s.Fill("f:a", "2", "f:old-lost", "2", "f:new-lost", large("2"), "f:z", "2")
	bucket := s3.NewFromConfig(rig.AWSConfig(s.Emulator.URL))
	for _, row := range s.Stored(store.Shard{Space: keyspace.Journal(1, keyspace.JournalLog)}) {
		if strings.Contains(row.Meta, `"rev":2`) || strings.Contains(row.Meta, `"rev":7`) {
			// The bucket keeps versions, so only the removal of one loses it.
			_, err := bucket.DeleteObject(s.Context(), &s3.DeleteObjectInput{Bucket: &s.Table.Bucket, Key: &row.Object.Name, VersionId: &row.Object.Version})
			s.Must(err)
		}
	}
	s.Advance(time.Hour) // a young object that is missing may be yet to come
	var log strings.Builder
	logging := s.Via(s.NewManager(nil, core.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))))
	reverts(logging, op.Revert{Prefix: new("f:"), To: op.AtRevision(4)},
		[]string{"f:a", "f:new-lost", "f:z"}, op.Refused{Key: "f:old-lost", Code: op.ErrGone})
	s.Holds("f:new-lost", large("1"))
	s.Holds("f:old-lost", "2")
	if !strings.Contains(log.String(), "missing from the bucket") {
		t.Errorf("the log does not tell of the object: %q", log.String())
	}
}
