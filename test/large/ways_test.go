package large

import (
	"bytes"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/site"
)

func TestEveryByteComesBackAroundTheBoundary(t *testing.T) {
	onEachEngine(t, func(f front) {
		for i, size := range []int{op.MaxValue - 1, op.MaxValue, smallest, op.MaxRequest + 1} {
			value := noise(byte(i), size)
			f.put(200, "streamed", value, "Content-Type: image/png", `KV-Meta: {"a":1}`)
			got := f.send(200, "GET", "/streamed?raw", nil)
			f.same("the stream", got.body, value)
			site.Same(f.Site, "its type and meta", got.Get("Content-Type")+got.Get("KV-Meta"), `image/png{"a":1}`)
			if size >= smallest {
				f.Do(&op.Put{Key: "uploaded", Upload: f.upload("uploaded", value)})
				f.same("the upload", f.send(200, "GET", f.Do(&op.Get{Key: "uploaded", URLs: true}).(*op.Result).URL, nil).body, value)
			}
		}
	})
}

func TestABodyWithNoLengthStreamsOnlyToDisk(t *testing.T) {
	onEachEngine(t, func(f front) {
		value := noise(1, smallest)
		if f.Engine.Traits().Shared {
			f.send(413, "PUT", "/k", struct{ io.Reader }{bytes.NewReader(value)})
			return
		}
		f.send(200, "PUT", "/k", struct{ io.Reader }{bytes.NewReader(value)})
		f.has("k", value)
	})
}

func TestNoReplyPassesALargeValueOffAsEmpty(t *testing.T) {
	onEachEngine(t, func(f front) {
		f.Fill("a", "small", "z", "small")
		f.put(200, "k", noise(1, smallest))
		get := &op.Get{Key: "k"}
		for _, o := range []op.Op{
			get, &op.Txn{Ops: []op.Member{get}}, &op.List{Start: "k", Values: true},
			&op.Touch{Key: "k", TTL: op.TTL(1e12)}, &op.Incr{Key: "k"}, &op.Patch{Key: "k", Merge: []byte("{}"), Values: new(false)},
		} {
			f.Refuses(o, op.ErrLargeValue)
		}
		f.refuses(op.ErrLargeValue, f.send(413, "GET", "/k", nil, "Cache-Control: max-age=60"))
		outcomes := f.Do(&op.Batch{Ops: []op.Member{&op.Get{Key: "a"}, get, &op.Get{Key: "z"}}}).(*op.Outcomes).Results
		if outcomes[0].Err != nil || outcomes[1].Err.Code != op.ErrLargeValue || outcomes[2].Err != nil {
			f.Errorf("the batch gave %+v", outcomes)
		}
		if page := f.Do(&op.List{Values: true}).(*op.Page); len(page.Entries) != 1 || page.Cursor == "" {
			f.Errorf("a listing went past the large value: %d entries", len(page.Entries))
		}

		listed := f.Do(&op.List{Values: true, URLs: true}).(*op.Page).Entries
		if len(listed) != 3 || listed[1].URL == "" || !listed[1].ValueOmitted || listed[1].Size != smallest || !listed[1].Expires.IsZero() {
			f.Errorf("the listing with urls has %d entries, and %+v", len(listed), listed[1])
		}
		touched := f.Do(&op.Touch{Key: "k", TTL: op.TTL(1e12), Values: new(false)}).(*op.Result)
		if !touched.ValueOmitted || touched.Expires.IsZero() || touched.Version != listed[1].Version {
			f.Errorf("the touch gave %+v", touched)
		}
		site.Same(f.Site, "a touch without its value", f.Do(&op.Touch{Key: "a", TTL: op.Never, Values: new(false)}).(*op.Result).Value, "")
		site.Same(f.Site, "the count's bytes", f.Do(&op.Count{}).(*op.Totals).Bytes, smallest+10)
	})
}

func TestALambdaRedirectsOnlyWhenAsked(t *testing.T) {
	f := newFront(site.OnOwnEmulator(t), false)
	value := noise(1, smallest)
	f.refuses(op.ErrTooLarge, f.put(413, "k", value))
	f.Do(&op.Put{Key: "k", Upload: f.upload("k", value)})
	f.refuses(op.ErrLargeValue, f.send(413, "GET", "/k?raw", nil))
	f.refuses(op.ErrLargeValue, f.send(413, "GET", "/_/terraform/state/k", nil))
	head := f.send(200, "HEAD", "/k?raw", nil)
	site.Same(f.Site, "the length", head.Get("Content-Length"), strconv.Itoa(smallest))
	f.send(304, "GET", "/k?raw", nil, "If-None-Match: "+head.Get("Etag"))
	f.send(307, "GET", "/k?raw&redirect", nil, "Range: bytes=5-", "If-Range: "+head.Get("Etag"))
	f.refuses(op.ErrConditionFailed, f.send(412, "GET", "/k?raw&redirect", nil, "Range: bytes=5-", `If-Range: "an older one"`))
	f.same("the redirect", f.send(200, "GET", f.send(307, "GET", "/k?raw&redirect", nil).Get("Location"), nil).body, value)
}

func TestARawGetHonoursOneRange(t *testing.T) {
	onEachEngine(t, func(f front) {
		for _, size := range []int{10, smallest} {
			value := noise(1, size)
			etag := f.put(200, "k", value).Get("Etag")
			for spec, want := range map[string][]byte{"2-4": value[2:5], "7-": value[7:], "-3": value[size-3:], "8-99999999999": value[8:]} {
				f.same(spec, f.send(206, "GET", "/k?raw", nil, "Range: bytes="+spec, "If-Range: "+etag).body, want)
			}
			site.Same(f.Site, "Content-Range", f.send(206, "GET", "/k?raw", nil, "Range: bytes=2-4").Get("Content-Range"), fmt.Sprint("bytes 2-4/", size))
			f.send(416, "GET", "/k?raw", nil, fmt.Sprintf("Range: bytes=%d-", size))
			f.send(416, "GET", "/k?raw", nil, "Range: bytes=-0")
			f.same("several ranges", f.send(200, "GET", "/k?raw", nil, "Range: bytes=0-1,4-5").body, value)
			f.same("another version's range", f.send(200, "GET", "/k?raw", nil, "Range: bytes=0-1", `If-Range: "old"`).body, value)
		}
	})
}

func TestALargeTerraformStateStreamsUnderItsLock(t *testing.T) {
	f := onDisk(t)
	state := noise(1, smallest)
	sum := md5.Sum(state)
	post := func(status int, query, md5 string) {
		f.send(status, "POST", "/_/terraform/state/tf"+query, bytes.NewReader(state), "Content-MD5: "+md5)
	}
	f.send(200, "LOCK", "/_/terraform/lock/tf", strings.NewReader(`{"ID":"run"}`))
	post(423, "?ID=other", "")
	post(400, "?ID=run", "AAAAAAAAAAAAAAAAAAAAAA==")
	site.Same(f.Site, "the objects after two refusals", f.objects(), 0)
	post(200, "?ID=run", base64.StdEncoding.EncodeToString(sum[:]))
	f.same("the state", f.send(200, "GET", "/_/terraform/state/tf", nil).body, state)
}

func TestARepeatedStreamAppliesOnce(t *testing.T) {
	f := onDisk(t)
	first := f.put(200, "k", noise(1, smallest), "Idempotency-Key: once").Get("Etag")
	f.Fill("k", "newer")
	site.Same(f.Site, "the repeat's version", f.put(200, "k", noise(1, smallest), "Idempotency-Key: once").Get("Etag"), first)
	f.put(422, "k", noise(2, smallest), "Idempotency-Key: once")
	f.Holds("k", "newer")
	site.Same(f.Site, "the objects", f.objects(), 1)
}

func TestMemoryRefusesALargeValue(t *testing.T) {
	f := newFront(site.New(t, engines.Memory(t)), true)
	f.Refuses(&op.Upload{Key: "k", Size: smallest}, op.ErrTooLarge)
	f.put(413, "k", noise(1, smallest))
}
