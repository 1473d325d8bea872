package large

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func TestALargeValueMovesAndIsRevertedWithoutItsBytes(t *testing.T) {
	onEachEngine(t, func(f front) {
		f.journal()
		value := noise(1, smallest)
		f.put(200, "k", value)
		pending := f.upload("later", value)
		f.Do(&op.Delete{Key: "k"})
		f.Via(f.NewManager([]string{"x", "y"})).Settle()
		f = newFront(f.Site, true)
		f.Do(&op.Put{Key: "later", Upload: pending})
		f.collect()

		f.same("the revision", f.send(200, "GET", "/k?raw&revision=1", nil).body, value)
		change := f.Do(&op.History{Key: "k", Values: true}).(*op.HistoryPage).Changes[0]
		if !change.Previous.ValueOmitted || change.Previous.Size != smallest {
			f.Errorf("the history has %+v", change.Previous)
		}
		refused := f.as(writer("small", "", 0)).Do(&op.Revert{Key: "k"}).(*op.Reverted).Refused
		site.Same(f.Site, "a revert past max_size", refused, []op.Refused{{Key: "k", Code: op.ErrTooLarge}})
		site.Same(f.Site, "the revert", f.Do(&op.Revert{Key: "k"}).(*op.Reverted).Reverted, []string{"k"})
		f.Do(&op.JournalDrop{Name: "all"})
		f.Settle()
		f.collect()
		f.has("k", value)
		site.Same(f.Site, "the objects", f.objects(), 2)
	})
}

func TestMaintenanceRemovesWhatNothingNeeds(t *testing.T) {
	onEachEngine(t, func(f front) {
		value := noise(1, smallest)
		for _, key := range []string{"kept", "replaced", "deleted", "expired?ttl=1"} {
			f.put(200, key, value)
		}
		f.upload("never committed", value)
		f.Fill("replaced", "small")
		f.Do(&op.Delete{Key: "deleted"})
		f.Advance(12 * time.Hour)
		f.Settle()
		f.collect()
		f.has("kept", value)
		want := 1
		if f.Engine.Traits().Shared {
			want++ // an expired item keeps its object until DynamoDB removes it, which the emulator does by the real time
		}
		if left := f.objects(); left > want {
			f.Errorf("%d objects are left", left)
		}
	})
}

func TestADownloadSurvivesAnOverwriteAndACollection(t *testing.T) {
	f := onDisk(t)
	value := noise(1, 4*smallest)
	f.put(200, "k", value)
	url := f.Do(&op.Get{Key: "k", URLs: true}).(*op.Result).URL
	f.Fill("k", "newer")
	f.Advance(4 * time.Minute)
	f.Settle() // a minute later
	download, err := http.Get(f.url + url)
	f.Must(err)
	defer download.Body.Close()
	f.collect()
	site.Same(f.Site, "the objects", f.objects(), 0)
	got, err := io.ReadAll(download.Body)
	f.Must(err)
	f.same("the download", got, value)
}
