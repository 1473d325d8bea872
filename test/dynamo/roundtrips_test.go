package dynamo

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/site"
)

func TestARequestAfterAPauseWaitsForFewCalls(t *testing.T) {
	s := scoped(site.OnOwnEmulator(t))
	s.Fill("k", "value")
	f := newFront(s)
	makes(s, "a first GET", func() { f.shows("value", "GET", "/k", "") }, "BatchGetItem")
	for what, get := range map[string]func(){
		"GET":            func() { f.shows("value", "GET", "/k", "") },
		"raw GET":        func() { f.shows("value", "GET", "/_/raw/k", "") },
		"GET in base64":  func() { f.shows("value", "GET", "/_/b64/aw", "") },
		"HEAD":           func() { f.send(200, "HEAD", "/k", "") },
		"get":            func() { f.shows("value", "POST", "/_/get", `{"key":"k"}`) },
		"GET of nothing": func() { f.send(404, "GET", "/k-missing", "") },
	} {
		s.Advance(idle)
		makes(s, what+" after a pause", get, "BatchGetItem")
		makes(s, "the next "+what, get, "GetItem")
	}
	s.Advance(idle)
	makes(s, "a PUT after a pause", func() { f.send(200, "PUT", "/k", "new") }, "BatchGetItem", "PutItem")
	s.Holds("k", "new")
}

func withUniqueIndex(s *site.Site) *site.Site {
	s.Do(&op.IndexCreate{Name: "email", Prefix: "k", Field: "email", Unique: true})
	s.Settle()
	return s
}

func TestAUniqueValueIsFoundInTwoCalls(t *testing.T) {
	s := scoped(withUniqueIndex(site.OnOwnEmulator(t)))
	f := newFront(s)
	f.send(200, "PUT", "/k-ada", `{"email":"ada@example.com"}`)
	makes(s, "a hit", func() { f.shows(`"k-ada"`, "POST", "/_/query", `{"index":"email","eq":"ada@example.com"}`) }, "GetItem", "GetItem")
	makes(s, "a miss", func() { f.shows(`"entries":[]`, "POST", "/_/query", `{"index":"email","eq":"ada"}`) }, "GetItem")
}

func TestPollsThatAllowAnAgeShareOneRead(t *testing.T) {
	const lenient = "Cache-Control: max-age=60"
	s := site.OnOwnEmulator(t)
	s.Fill("k-flag", "on", "secret", "hidden")
	f := newFront(scoped(s))
	s.Proxy.Reset()
	for range 10 {
		f.shows("k-flag", "GET", "/", "", lenient)
		f.send(404, "GET", "/k-missing", "", lenient)
		s.Advance(time.Second / 2)
	}
	site.Same(s, "the calls of a token, a listing and a key", s.Proxy.Ops(), []string{"GetItem", "Query", "Query", "Query", "GetItem"})

	f.shows("secret", "GET", "/", "", lenient, "Authorization: Bearer "+adminToken)
	site.Same(s, "the page of a narrower token", f.send(200, "GET", "/", "", lenient).body, f.send(200, "GET", "/", "").body)
	f.send(200, "PUT", "/k-missing", "now here")
	f.shows("k-missing", "GET", "/", "", lenient)
	f.shows("now here", "GET", "/k-missing", "", lenient)

	s.Fill("k-later", "from another container")
	s.Advance(time.Minute)
	f.shows("k-later", "GET", "/", "", lenient)
}

func TestABatchWithAnIdempotencyKeyCommitsInGroups(t *testing.T) {
	inFakeTime(scoped(site.OnOwnEmulator(t)), func(s *site.Site) {
		keys := numbered(500)
		batch := batchOf(keys, putting)
		batch.IdempotencyKey = "import-1"
		for _, send := range []string{"the batch", "its repeat"} {
			s.Proxy.Reset()
			for i, outcome := range s.Do(batch).(*op.Outcomes).Results {
				if outcome.Err != nil || outcome.Result.Key != keys[i] {
					s.Fatalf("in %s, %s ended as %+v", send, keys[i], outcome)
				}
			}
			if n := len(s.Proxy.Calls()); n > 40 {
				s.Errorf("%s made %d calls", send, n)
			}
			s.Fill(keys[7], "written since")
		}
		s.Do(batch)
		s.Holds(keys[7], "written since")
		hasKeys(s, s.Manager, keys...)
	})
}

func TestContainersThatContendForAKeyAllSucceedInFewCalls(t *testing.T) {
	const containers = 32
	// contend has every container write some times in a row, all beginning at once.
	contend := func(s *site.Site, times, mostEach int, write func(f front, id string)) {
		fronts := make([]front, containers)
		for i := range fronts {
			fronts[i] = newFront(s)
			fronts[i].send(200, "POST", "/_/whoami", "")
		}
		s.Proxy.Reset()
		var running sync.WaitGroup
		for i, f := range fronts {
			running.Go(func() {
				for n := range times {
					write(f, fmt.Sprint(i, "-", n))
				}
			})
		}
		running.Wait()
		each := float64(len(s.Proxy.Calls())) / float64(containers*times)
		if s.Logf("%.1f calls for each success", each); each > float64(mostEach) || each < 3 {
			s.Errorf("want from 3, which shows that they met, to %d", mostEach)
		}
	}
	t.Run("incr", func(t *testing.T) {
		inFakeTime(scoped(site.OnOwnEmulator(t)), func(s *site.Site) {
			contend(s, 3, 8, func(f front, id string) { f.send(200, "POST", "/_/incr", `{"key":"k"}`, "Idempotency-Key: "+id) })
			s.Holds("k", fmt.Sprint(3*containers))
		})
	})
	t.Run("put under a unique index", func(t *testing.T) {
		inFakeTime(scoped(withUniqueIndex(site.OnOwnEmulator(t))), func(s *site.Site) {
			contend(s, 3, 14, func(f front, id string) { f.send(200, "PUT", "/k", `{"email":"`+id+`"}`) })
			site.Same(s, "the index's entries", s.Do(&op.Query{Index: "email", Count: true}).(*op.Tally).Count, 1)
		})
	})
}

func TestALargePutThatRetriesIsUploadedOnce(t *testing.T) {
	const losses = 3
	s := scoped(withUniqueIndex(site.OnOwnEmulator(t)))
	rivals := *s
	rivals.Engine = s.Direct
	rival, large := rivals.NewManager(site.Nodes()), largeValue(1)[:64<<10]
	s.Proxy.Script(faults.Rule{Match: writesRecords, Times: losses, Before: func() {
		if err := rival.Put(t.Context(), "k", "rival"); err != nil {
			t.Error(err)
		}
	}})
	s.Proxy.Reset()
	s.Fill("k", large)
	uploads := len(slices.DeleteFunc(s.Proxy.Ops(), func(name string) bool { return name != "PutObject" }))
	if uploads != 1 || len(sentWrites(s)) != losses+1 {
		t.Errorf("the calls were %v, want one upload and %d commits", s.Proxy.Ops(), losses+1)
	}
	s.Holds("k", large)
}

func TestAListingPassesExpiredKeysInFewQueries(t *testing.T) {
	inFakeTime(site.OnOwnEmulator(t), func(s *site.Site) {
		s.DoAll(batchOf(numbered(1000), func(key string) op.Member { return &op.Put{Key: key, TTL: op.TTL(time.Hour)} }).Ops)
		s.Fill("live", "v")
		s.Advance(time.Hour)
		for _, limit := range []int{1, 2, 10, 100, op.MaxPage} {
			s.Proxy.Reset()
			site.Same(s, "the keys", walk(s, s.Manager, op.List{Limit: limit}, func() {}), []string{"live"})
			queries, items := 0, 0
			for _, call := range s.Proxy.Calls() {
				if call.Op == "Query" {
					queries, items = queries+1, items+call.ItemsRead()
				}
			}
			if queries > 40 || items <= 1000 {
				s.Errorf("at a limit of %d, %d queries read %d items", limit, queries, items)
			}
		}
	})
}
