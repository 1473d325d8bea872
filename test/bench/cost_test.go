package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// BenchmarkCost invokes the built function on the emulator, records the calls of each operation,
// and prices them. It fails unless docs/running/cost.md holds each row that it logs. Values have at most
// 100 bytes unless a row says otherwise, and the units are calculated from the items' sizes.
//
// Some costs have no row. patch, ttl=keep, and an incr or touch with an idempotency key each add a read.
// A listing also pays for expired items that are still in the table, and when it ends in 304.
// Under a journal, a small put takes 2 read and 8 write units, and removing its change deletes two items.
func BenchmarkCost(b *testing.B) {
	m := startMeter(b)
	put := func(key string, size int) string {
		return fmt.Sprintf(`{"op":"put","key":%q,"value":%q}`, key, strings.Repeat("v", size))
	}
	puts := func(kind, prefix string, n int) string {
		members := make([]string, n)
		for i := range members {
			members[i] = put(prefix+strconv.Itoa(i), 100)
		}
		return fmt.Sprintf(`{"op":%q,"ops":[%s]}`, kind, strings.Join(members, ","))
	}
	m.row(b, "`put`", put("a#", 100))
	m.row(b, "`get`", `{"op":"get","key":"a#"}`)
	m.row(b, "`touch`", `{"op":"touch","key":"a#","ttl":"1h"}`)
	m.row(b, "`delete`", `{"op":"delete","key":"a#"}`)
	m.row(b, "`incr` that creates its key", `{"op":"incr","key":"n#"}`)
	m.row(b, "`incr` of a live key", `{"op":"incr","key":"n#"}`)
	m.row(b, "`put` with an idempotency key", `{"idempotency_key":"once#",`+put("i#", 100)[1:])
	m.row(b, "`txn` of two puts", puts("txn", "t#:", 2))
	m.row(b, "`batch` of 25 puts", puts("batch", "b#:", 25))
	m.invoke(b, puts("batch", "page:", 500))
	m.row(b, "`list` of 100 among 500, with values", `{"op":"list","prefix":"page:","limit":100,"values":true}`)
	m.row(b, "`put` of 30 KiB", put("m#", 30<<10))
	m.row(b, "`get` of 30 KiB", `{"op":"get","key":"m#"}`)
	m.row(b, "`put` of 1 MiB", put("l#", 1<<20))
	m.row(b, "`get` of 1 MiB", `{"op":"get","key":"l#"}`)

	m.invoke(b, `{"op":"index.create","name":"email","prefix":"users:","field":"email","unique":true,"token":"`+benchAdmin+`"}`)
	for state, end := "", time.Now().Add(time.Minute); !strings.Contains(state, `"ready"`); {
		progress := m.invoke(b, `{"op":"maintain"}`)
		state = m.invoke(b, `{"op":"index.list","token":"`+benchAdmin+`"}`)
		if time.Now().After(end) {
			b.Fatalf("the index is not ready: %s after %s", state, progress)
		}
	}
	m.row(b, "`put` of a new record with a unique index", `{"op":"put","key":"users:#","value":{"email":"#@example.com"}}`)
}

// A meter is a function on a table of three nodes, whose calls are recorded.
type meter struct {
	lambda          *rig.Lambda
	proxy           *faults.Proxy
	endpoint, table string
	page            string // docs/running/cost.md
}

func startMeter(b *testing.B) *meter {
	emulator := rig.StartEmulator(b)
	table, proxy := newTableForOne(b, emulator), faults.Start(b, emulator.URL)
	lambda := rig.StartLambda(b, append(table.Settings(proxy.URL), "KV_NODES=node-a,node-b,node-c", benchAdminSetting)...)
	return &meter{lambda, proxy, emulator.URL, table.Name, manual.Read(b, "docs/running/cost.md")}
}

// newTableForOne returns a table for one container, whose steps need not wait for others to learn of them.
func newTableForOne(b *testing.B, emulator *rig.Emulator) rig.Table {
	table := emulator.NewTable(b)
	catalog := `{"format":1,"nodes":["node-a","node-b","node-c"],"lease_ms":10000,"step_ms":0}`
	if err := dynamo.New(table.Options(emulator.URL)).Commit(b.Context(), store.Commit{Now: time.Now().UnixMilli, Writes: []store.Write{{
		Address: store.Address{Shard: store.Shard{Space: keyspace.System}, Key: "catalog"},
		Action:  store.Put, Entry: &store.Entry{Value: catalog, Version: "seed"},
	}}}); err != nil {
		b.Fatal(err)
	}
	return table
}

func (m *meter) invoke(b *testing.B, event string) string {
	result, err := m.lambda.Invoke([]byte(event))
	if err != nil || !strings.HasPrefix(string(result), `{"data":`) || strings.Contains(string(result), `"error":`) {
		b.Fatalf("%.80s got %.200s, %v", event, result, err)
	}
	return string(result)
}

// row sends the event three times, with a number for each # in it, and takes the time with the
// fewest calls: the others may hold a cold start or the catalog's periodic read. Rows build on
// earlier ones, so they run whatever -bench picks.
func (m *meter) row(b *testing.B, name, event string) {
	var tries [][]faults.Call
	sizes := m.itemSizes(b, nil)
	for try := range 3 {
		m.proxy.Reset()
		m.invoke(b, strings.ReplaceAll(event, "#", strconv.Itoa(try)))
		tries = append(tries, m.proxy.Calls())
	}
	sizes = m.itemSizes(b, sizes)
	calls := slices.MinFunc(tries, func(x, y []faults.Call) int { return len(x) - len(y) })
	var reads, writes int
	var dollars float64
	counts := map[string]int{}
	for _, call := range calls {
		counts[call.Op]++
		switch {
		case call.Op == "PutObject":
			dollars += m.price(b, "S3 `PUT`")
		case call.Op == "GetObject":
			dollars += m.price(b, "S3 `GET`")
		case call.Writes():
			writes += m.capacityUnits(b, call, sizes)
		default:
			reads += m.capacityUnits(b, call, sizes)
		}
	}
	dollars += float64(reads)*m.price(b, "DynamoDB strong read") + float64(writes)*m.price(b, "DynamoDB write")
	var made []string
	for _, op := range slices.Sorted(maps.Keys(counts)) {
		made = append(made, fmt.Sprintf("%d `%s`", counts[op], op))
	}
	line := fmt.Sprintf("| %s | %s | %d | %d | $%.3f |", name, strings.Join(made, ", "), reads, writes, dollars)
	b.Run(strings.ReplaceAll(name, "`", ""), func(b *testing.B) {
		b.ReportMetric(0, "ns/op") // The emulator's time says nothing of AWS.
		b.ReportMetric(float64(len(calls)), "calls")
		b.ReportMetric(float64(reads), "read-units")
		b.ReportMetric(float64(writes), "write-units")
		b.ReportMetric(dollars, "$/million")
		b.Log(line)
		if !strings.Contains(m.page, line) {
			b.Error("docs/running/cost.md does not hold this row")
		}
	})
}

// price returns the dollars per million in the row of the page's price list that starts with item.
func (m *meter) price(b *testing.B, item string) (dollars float64) {
	match := regexp.MustCompile(`(?m)^\| ` + item + `[^|]*\| \$([\d.]+) per million`).FindStringSubmatch(m.page)
	if match == nil || json.Unmarshal([]byte(match[1]), &dollars) != nil {
		b.Fatalf("docs/running/cost.md has no price for %s", item)
	}
	return dollars
}
