package transfer

import (
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// TestRecoveryFromAPurge follows docs/running/backup.md.
func TestRecoveryFromAPurge(t *testing.T) {
	emulator := rig.StartEmulator(t)
	table, config := emulator.NewTable(t), rig.AWSConfig(emulator.URL)
	live := site.Serve(t, append(table.Settings(emulator.URL), "KV_NODES=a,b,c", "KV_MAINTAIN=true")...)
	putAll(live,
		op.Put{Key: "users:1", Value: `{"name":"one"}`, Type: "application/json", Meta: []byte(`{"v":1}`), TTL: op.TTL(time.Hour)},
		op.Put{Key: "users:2", Value: "before"},
		op.Put{Key: "users:\xff", Value: noise(100 << 10)},
		op.Put{Key: "orders:1", Value: "deleted on purpose"},
	)
	want := entriesOf(live)

	// The emulator keeps no history and restores the present, so the copy is made before the mistake.
	restored := rig.Table{Name: "ringkv-restored", Bucket: table.Bucket}
	_, err := dynamodb.NewFromConfig(config).RestoreTableToPointInTime(t.Context(), &dynamodb.RestoreTableToPointInTimeInput{
		SourceTableName: &table.Name, TargetTableName: &restored.Name, UseLatestRestorableTime: new(true),
	})
	live.Must(err)

	_, err = live.Client.Purge(t.Context(), op.Purge{All: true})
	live.Must(err)
	holds(live, nil)
	// A day later maintenance removes the large value's object.
	bucket := s3.NewFromConfig(config)
	objects, err := bucket.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &table.Bucket})
	if err != nil || len(objects.Contents) != 1 {
		t.Fatalf("the bucket lists %+v (%v), want one object", objects, err)
	}
	_, err = bucket.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &table.Bucket, Key: objects.Contents[0].Key})
	live.Must(err)
	putAll(live, op.Put{Key: "users:2", Value: "written since"})

	lost := export(site.Serve(t, restored.Settings(emulator.URL)...), "--prefix", "users:")
	load(live, lost, counts{Stored: 2, Skipped: 1}, "--if-absent")

	delete(want, "orders:1")
	want["users:2"] = op.Entry{Value: "written since"}
	holds(live, want)
}
