package events

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/rig"
)

// hugeDocument is a JSON object of 3.9 MB and 400,000 members, with those that are indexed at its end.
func hugeDocument() string {
	var b strings.Builder
	for i := range 400_000 {
		fmt.Fprintf(&b, `,"%x":0`, i)
	}
	return "{" + b.String()[1:] + `,"x":1,"y":2}`
}

// longDocument is as large, and quick to parse.
func longDocument() string { return `{"text":"` + strings.Repeat("t", 3_900_000) + `","x":1,"y":2}` }

// A heavySite is a table whose records are each one large document, under an ordinary and a clustered index.
type heavySite struct {
	*testing.T
	settings []string
	engine   *dynamo.Store
	// record refers to the one object that all records share, which spares the emulator a gigabyte.
	record *store.Entry
}

// newHeavySite makes t parallel.
func newHeavySite(t *testing.T, document string) heavySite {
	t.Parallel()
	emulator := rig.StartEmulator(t)
	table := emulator.NewTable(t)
	s := heavySite{T: t, settings: table.Settings(withFastBucket(t, emulator, document)), engine: dynamo.New(table.Options(emulator.URL))}
	// With one container at a time, an index's steps need not wait for others to learn of them.
	s.write(keyspace.System, "", "catalog", &store.Entry{Value: `{"format":1,"nodes":["a"],"lease_ms":10000,"step_ms":0}`, Version: "seed"})
	c := s.container()
	c.invoke(with(`{"op":"index.create","name":"x","prefix":"r","field":"x"}`, "token", adminToken))
	c.invoke(with(`{"op":"index.create","name":"y","prefix":"r","field":"y","clustered":true}`, "token", adminToken))
	c.lambda.Await(t, "the indexes", func() bool { return c.invoke(`{"op":"maintain"}`).Data.Done })
	c.invoke(`{"op":"put","key":"r","value":` + document + `}`)
	found, err := s.engine.Get(t.Context(), store.Read{Addresses: []store.Address{{Shard: store.Shard{Space: keyspace.Records, Node: "a"}, Key: "r"}}})
	if err != nil || found[0] == nil {
		t.Fatal(found, err)
	}
	s.record = found[0]
	return s
}

// withFastBucket answers every read of an object with document, and keeps no write. The emulator
// would answer one at a time, so that the function never held many.
func withFastBucket(t *testing.T, emulator *rig.Emulator, document string) (endpoint string) {
	upstream, err := url.Parse(emulator.URL)
	if err != nil {
		t.Fatal(err)
	}
	rest := httputil.NewSingleHostReverseProxy(upstream)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("x-id") {
		case "GetObject":
			_, _ = io.WriteString(w, document)
		case "PutObject":
			_, _ = io.Copy(io.Discard, r.Body)
		default:
			rest.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (s heavySite) container() container {
	return start(s.T, append(s.settings, "KV_NODES=", "AWS_LAMBDA_FUNCTION_TIMEOUT=80")...)
}

func (s heavySite) write(space, node, key string, e *store.Entry) {
	w := store.Write{Address: store.Address{Shard: store.Shard{Space: space, Node: node}, Key: key}, Action: store.Put, Entry: e}
	if err := s.engine.Commit(s.Context(), store.Commit{Now: time.Now().UnixMilli, Writes: []store.Write{w}}); err != nil {
		s.Fatal(err)
	}
}

// members writes n records under a prefix, and returns for each the operation that format spells.
func (s heavySite) members(prefix string, n int, format string) (members []string) {
	for i := range n {
		key := fmt.Sprint(prefix, i)
		s.write(keyspace.Records, "a", key, s.record)
		members = append(members, fmt.Sprintf(format, key))
	}
	return members
}

// fits sends an event to a new container, whose peak memory must be within the function's. On a
// busy machine the event may run out of time, and is then sent again, as a queue would.
func (s heavySite) fits(name, event, want string) {
	// The function has 512 MB, of which Lambda's own processes take some.
	s.fitsIn(480, name, event, want)
}

func (s heavySite) fitsIn(mostMiB int, name, event, want string) {
	const sends = 5
	c, got := s.container(), ""
	defer c.lambda.Kill()
	for n := 0; n < sends && !strings.Contains(got, want); n++ {
		result, err := c.lambda.Invoke([]byte(event))
		got = fmt.Sprint(string(result), err)
	}
	if !strings.Contains(got, want) {
		s.Errorf("%s: got %.300s, want %s in it", name, got, want)
	}
	peak := c.lambda.PeakMiB(s)
	if s.Logf("%s: a peak of %d MiB", name, peak); peak > mostMiB {
		s.Errorf("%s took the function past %d MiB", name, mostMiB)
	}
}

func TestNoRequestTakesTheFunctionPastItsMemory(t *testing.T) {
	const (
		get     = `{"op":"get","key":%q}`
		del     = `{"op":"delete","key":%q}`
		patch   = `{"op":"patch","key":%q,"add":{"x":1}}`
		handled = `{"batchItemFailures":[]}`
	)
	t.Parallel()
	t.Run("records of many members", func(t *testing.T) {
		document := hugeDocument()
		s := newHeavySite(t, document)
		s.members("r-purge", 16, get)
		s.fits("a put", `{"op":"put","key":"r","value":`+document+`}`, `"stored":true`)
		s.fits("a patch as large as its record", `{"op":"patch","key":"r","merge":`+document+`}`, `"key":"r"`)
		s.fits("a purge", `{"op":"purge","prefix":"r-purge"}`, `"deleted":16`)
	})
	t.Run("patches of many large records", func(t *testing.T) {
		const shrink = `{"op":"patch","key":%q,"merge":{"text":null}}`
		s := newHeavySite(t, longDocument())
		s.fitsIn(256, "a message's txn of patches", SQS(Message{"0", group("txn", s.members("txn", op.MaxTxn-1, patch)...)}), handled)
		s.fitsIn(256, "a batch of patches that shrink", group("batch", s.members("batch", 128, shrink)...), `"key":"batch127"`)
		s.fitsIn(256, "a message's batch of patches that shrink", SQS(Message{"1", group("batch", s.members("message", 400, shrink)...)}), handled)
	})
	t.Run("many records", func(t *testing.T) {
		s := newHeavySite(t, longDocument())
		gets := s.members("r-get", 150, get)
		s.fits("a batch of gets", group("batch", gets...), `"too_large"`)
		s.fits("a txn of gets", group("txn", gets[:op.MaxTxn]...), "too_large")
		s.fits("a listing", `{"op":"list","values":true,"limit":1000}`, `"cursor"`)
		// No limit on a reply stops a message. Outside the indexes, a commit takes the most keys.
		s.fits("a message's batch of patches", SQS(Message{"0", group("batch", s.members("plain", 128, patch)...)}), handled)
		var txns, batches []string
		for i := range 10 {
			txns = append(txns, group("txn", s.members(fmt.Sprint("txn", i, "-"), 12, patch)...))
			// With two members to a key, no keys share a commit, and so they run at once.
			deletes := s.members(fmt.Sprint("r-pair", i, "-"), 16, del)
			batches = append(batches, group("batch", append(deletes, deletes...)...))
		}
		s.fits("a queue's txns of patches", SQS(Numbered(100, txns...)...), handled)
		s.fits("a queue's batches of deletes", SQS(Numbered(200, batches...)...), handled)
	})
}
