package large

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func TestAnUploadServesOneKeyOneIdentityAndOneCommit(t *testing.T) {
	onEachEngine(t, func(admin front) {
		f, other := admin.as(writer("a", "", smallest)), admin.as(writer("b", "", smallest))
		value := noise(1, smallest)
		target := f.begin("k", value)
		put := &op.Put{Key: "k", Upload: target.Upload, IdempotencyKey: "once"}
		f.Refuses(put, op.ErrInvalid) // its bytes have not come
		f.sendBytes(200, target, value)
		f.Refuses(&op.Put{Key: "other", Upload: target.Upload}, op.ErrInvalid)
		f.Refuses(&op.Put{Key: "k", Upload: target.Upload + "x"}, op.ErrInvalid)
		other.Refuses(put, op.ErrInvalid)
		f.Refuses(&op.Put{Key: "k", Upload: target.Upload, If: op.IfPresent()}, op.ErrConditionFailed)
		f.Refuses(&op.Txn{Ops: []op.Member{&op.Put{Key: "k", Upload: target.Upload}, &op.Put{Key: "k", Upload: target.Upload}}}, op.ErrInvalid)

		version := f.Do(put).(*op.Result).Version
		site.Same(f.Site, "the repeat's version", f.Do(put).(*op.Result).Version, version)
		f.Refuses(&op.Put{Key: "k", Upload: target.Upload}, op.ErrInvalid)
		f.has("k", value)
	})
}

func TestAnUploadCommitsAsAMember(t *testing.T) {
	onEachEngine(t, func(f front) {
		f.journal()
		one, two := noise(1, smallest), noise(2, smallest)
		f.Do(&op.Txn{Ops: []op.Member{&op.Put{Key: "one", Upload: f.upload("one", one)}, &op.Put{Key: "note"}}})
		f.DoAll([]op.Member{&op.Put{Key: "two", Upload: f.upload("two", two)}, &op.Delete{Key: "note"}})
		f.has("one", one)
		f.has("two", two)

		// The refusal of a member that names the same upload does not let it commit again.
		put := &op.Put{Key: "one", Upload: f.upload("one", two)}
		f.Do(&op.Batch{Ops: []op.Member{put, &op.Put{Key: "absent", Upload: put.Upload, If: op.IfPresent()}}})
		f.has("one", two)
		f.Refuses(put, op.ErrInvalid)
	})
}

func TestASignedURLDoesOneThingForOneObject(t *testing.T) {
	f := onDisk(t)
	value := noise(1, smallest)
	target := f.begin("k", value)
	f.sendBytes(400, target, noise(2, smallest))
	f.send(400, "PUT", target.URL, strings.NewReader("short"))
	f.send(403, "GET", target.URL, nil)
	f.send(403, "PUT", strings.Replace(target.URL, "permit=e", "permit=f", 1), nil)
	f.sendBytes(200, target, value)
	f.sendBytes(409, target, value)
	f.Do(&op.Put{Key: "k", Upload: target.Upload, Type: "text/html"})

	download := f.Do(&op.Get{Key: "k", URLs: true}).(*op.Result).URL
	f.send(403, "PUT", download, nil)
	got := f.send(206, "GET", download, nil, "Range: bytes=0-9")
	site.Same(f.Site, "its headers", got.Get("Content-Type")+"; "+got.Get("Content-Disposition"), "text/html; attachment")
}

func TestOnlyAGrantThatSaysSoStoresALargeValue(t *testing.T) {
	admin := onDisk(t)
	released := admin.as(op.TokenCreate{Name: "released", Access: op.AccessWrite})
	f := admin.as(writer("files", "f:", smallest))
	released.Refuses(&op.Upload{Key: "k", Size: smallest}, op.ErrTooLarge)
	f.Refuses(&op.Upload{Key: "k", Size: smallest}, op.ErrForbidden)
	f.Refuses(&op.Upload{Key: "f:k", Size: smallest + 1}, op.ErrTooLarge)
	admin.Refuses(&op.Upload{Key: "k", Size: op.MaxLargeValue + 1}, op.ErrTooLarge)
	if _, err := admin.Manager.Do(t.Context(), core.Invoker(), &op.Upload{Key: "k", Size: smallest}); !errors.Is(err, op.ErrTooLarge) {
		t.Errorf("an event with no token got %v", err)
	}

	// A body that fails when it is read shows that none of it was asked for.
	for holder, size := range map[front]int64{released: smallest, f: smallest + 1, admin: op.MaxLargeValue + 1} {
		r, err := http.NewRequest("PUT", f.url+"/f:k", iotest.ErrReader(errors.New("the bytes were asked for")))
		f.Must(err)
		r.ContentLength = size
		r.Header = http.Header{"Authorization": {"Bearer " + holder.token}, "Expect": {"100-continue"}}
		got, err := (&http.Transport{ExpectContinueTimeout: time.Minute}).RoundTrip(r)
		f.Must(err)
		got.Body.Close()
		site.Same(f.Site, "the status", got.StatusCode, 413)
	}
	f.send(413, "PUT", "/f:k", struct{ io.Reader }{strings.NewReader(strings.Repeat("x", smallest+1))})
	site.Same(f.Site, "the objects", f.objects(), 0)

	f.put(200, "f:k", noise(1, smallest))
	admin.Do(&op.TrustCreate{Name: "open", Public: true, Grants: &op.Grants{{Prefix: "f:", Access: op.AccessRead}}})
	nobody := f
	nobody.token = ""
	for _, target := range []string{"/f:k?raw", "/f:k?urls", "/?prefix=f:&values&urls"} {
		nobody.refuses(op.ErrLargeValue, nobody.send(413, "GET", target, nil))
	}
}

func TestUnfinishedUploadsAreBoundedForEachIdentity(t *testing.T) {
	admin := onDisk(t)
	f := admin.as(writer("files", "", smallest))
	begin := &op.Upload{Key: "k", Size: smallest}
	for range op.MaxUploads {
		f.Do(begin)
	}
	f.Refuses(begin, op.ErrRateLimited)
	admin.Do(begin)
	f.Advance(time.Hour)
	f.Do(begin)
}

func TestAnIndexNeverLeavesALargeValueOut(t *testing.T) {
	onEachEngine(t, func(f front) {
		f.put(200, "u:big", noise(1, smallest))
		late := f.upload("u:late", noise(2, smallest))
		index := &op.IndexCreate{Name: "n", Prefix: "u:", Field: "n"}
		f.Do(index)
		f.Settle()
		if failed := f.Do(&op.IndexList{}).(*op.Indexes).Indexes[0]; !strings.Contains(failed.Error, "u:big") {
			f.Errorf("the build gave %+v", failed)
		}
		f.Fill("u:big", `{"n":1}`)
		f.Do(index)
		f.Settle()
		f.Refuses(&op.Put{Key: "u:late", Upload: late}, op.ErrTooLarge)
		f.Refuses(&op.Upload{Key: "u:new", Size: smallest}, op.ErrTooLarge)
	})
}
