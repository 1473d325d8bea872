package dynamo

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/storetest"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"
)

func TestObjectSuite(t *testing.T) {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	storetest.RunObjects(t, func(t *testing.T) store.ObjectStore { return site.OnTable(t, emulator).Direct.ObjectStore })
}

// A second version would let the bucket's lifecycle rule remove the first.
func TestAnUploadWhoseReplyIsLostLeavesOneVersion(t *testing.T) {
	s := site.OnOwnEmulator(t)
	value := largeValue(1)[:40<<10]
	s.Proxy.Script(faults.Rule{Op: "PutObject", Fault: faults.LoseReply})
	s.Fill("k", value)
	s.Holds("k", value)
	bucket := s3.NewFromConfig(rig.AWSConfig(s.Emulator.URL))
	all, err := bucket.ListObjectVersions(t.Context(), &s3.ListObjectVersionsInput{Bucket: &s.Table.Bucket})
	s.Must(err)
	if lost := s.Proxy.Count(faults.LoseReply); lost != 1 || len(all.Versions) != 1 {
		t.Errorf("%d lost replies leave %d versions, want one of each", lost, len(all.Versions))
	}
}
