package dynamo

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/ringkv/ringkv/test/site"

	"github.com/ringkv/ringkv/test/faults"
)

// costs checks the calls that request makes within a lease. If it renews the lease, it is sent again.
func (c container) costs(what string, request func(), want ...string) {
	s := c.site
	s.Helper()
	s.Proxy.Reset()
	if request(); slices.ContainsFunc(s.Proxy.Calls(), readsCatalog) {
		s.Proxy.Reset()
		request()
	}
	for _, call := range s.Proxy.Calls() {
		var read struct{ ConsistentRead bool }
		if call.Op == "GetItem" && (json.Unmarshal(call.Request, &read) != nil || !read.ConsistentRead) {
			s.Errorf("%s: a read is not strongly consistent: %s", what, call.Request)
		}
	}
	site.Same(s, "the calls of "+what, s.Proxy.Ops(), want)
}

// One call serves a small get, or a small put or delete of a key under no index or journal.
func TestASmallRequestIsOneCall(t *testing.T) {
	c := newContainer(site.OnOwnEmulator(t))
	version, fresh := c.put("k", "v"), 0
	c.costs("GET", func() { c.holds("k", "v") }, "GetItem")
	c.costs("GET of nothing", func() { c.send(404, "GET", "/missing", "") }, "GetItem")
	c.costs("PUT", func() { version = c.put("k", "v") }, "PutItem")
	c.costs("PUT with a ttl", func() { c.put("brief?ttl=60", "v") }, "PutItem")
	c.costs("PUT if it matches", func() { version = c.put("k", "v", "If-Match: "+version) }, "PutItem")
	c.costs("PUT if absent", func() { fresh++; c.put(strconv.Itoa(fresh), "v", "If-None-Match: *") }, "PutItem")
	c.costs("refused PUT", func() { c.send(412, "PUT", "/k", "v", "If-None-Match: *") }, "PutItem")
	c.costs("DELETE", func() { c.send(200, "DELETE", "/k", "") }, "DeleteItem")

	inline, large := largeValue(1)[:32<<10], largeValue(1)[:32<<10+1]
	c.costs("PUT of 32 KiB", func() { c.put("k", inline) }, "PutItem")
	c.costs("large PUT", func() { c.put("k", large) }, "PutObject", "PutItem")
	c.costs("large GET", func() { c.holds("k", large) }, "GetItem", "GetObject")
}

func TestTheWarmStore(t *testing.T) {
	const lenient = "Cache-Control: max-age=600"
	s := site.OnOwnEmulator(t)
	c, other := newContainer(s), newContainer(s)
	c.put("k", "first")
	c.holds("k", "first")
	other.put("k", "second")
	c.holds("k", "second", lenient) // Neither the write nor the plain read filled it.

	other.put("k", "third")
	c.costs("a warm read", func() {
		if age, err := strconv.Atoi(c.holds("k", "second", lenient).header.Get("Age")); err != nil || age < 0 || age > 600 {
			t.Errorf("Age is %d (%v)", age, err)
		}
	})
	c.costs("a plain read of a warm key", func() { c.holds("k", "third") }, "GetItem")
	c.holds("k", "third", "Cache-Control: max-age=0")

	c.put("k", "fourth")
	c.holds("k", "fourth", lenient)
	c.send(200, "DELETE", "/k", "")
	c.send(404, "GET", "/k", "", lenient)

	c.put("doubt", "old")
	c.holds("doubt", "old", lenient)
	s.Proxy.Script(faults.Rule{Match: writesRecords, Fault: faults.LoseReply})
	c.send(504, "DELETE", "/doubt", "")
	c.send(404, "GET", "/doubt", "", lenient)

	large := largeValue(1)[:32<<10+1]
	c.put("large", large)
	c.holds("large", large, lenient)
	c.costs("a large value", func() { c.holds("large", large, lenient) }, "GetItem", "GetObject")
}
