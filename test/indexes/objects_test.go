package indexes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/newbucket"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

// large returns a record that the engine keeps in S3.
func large(role string) string {
	return fmt.Sprintf(`{"role":%q,"pad":%q}`, role, strings.Repeat("x", 40<<10))
}

func TestSixteenIndexesFetchARecordOnce(t *testing.T) {
	s := site.OnOwnEmulator(t)
	for i := range op.MaxIndexes {
		s.Do(&op.IndexCreate{Name: fmt.Sprint("x", i), Field: "role"})
	}
	s.Settle()
	s.Fill("k", large("dev"))
	for _, write := range []op.Op{put("k", large("ops")), &op.Delete{Key: "k"}} {
		s.Proxy.Reset()
		s.Do(write)
		fetches := slices.DeleteFunc(s.Proxy.Ops(), func(name string) bool { return name != "GetObject" })
		site.Same(s, "objects fetched by a "+write.Kind(), len(fetches), 1)
	}
}

func TestQueriesSkipTheEntriesOfALostObject(t *testing.T) {
	s := site.OnOwnEmulator(t)
	build(s, userIndexes[1:]...)
	s.Fill("user:1", large("dev"))
	// The bucket keeps versions, so only the removal of one loses it.
	bucket := s3.NewFromConfig(rig.AWSConfig(s.Emulator.URL))
	all, err := bucket.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: &s.Table.Bucket})
	s.Must(err)
	for _, v := range all.Versions {
		_, err := bucket.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &s.Table.Bucket, Key: v.Key, VersionId: v.VersionId})
		s.Must(err)
	}
	s.Advance(newbucket.SettlingTime)
	s.Fill("user:1", user("a@x", "ops"))
	for _, x := range userIndexes[1:] {
		finds(s, op.Query{Index: x.Name}, "user:1")
		site.Same(s, "the count, with the entry left behind", tally(s, op.Query{Index: x.Name}), 2)
		s.Do(&op.IndexDrop{Name: x.Name})
		build(s, x)
		site.Same(s, "the count after a new build", tally(s, op.Query{Index: x.Name}), 1)
	}
}
