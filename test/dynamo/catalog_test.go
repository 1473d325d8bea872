package dynamo

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/rig"
	"github.com/ringkv/ringkv/test/site"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/faults"
)

type item = map[string]types.AttributeValue

func text(v types.AttributeValue) string {
	if s, ok := v.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

func allItems(s *site.Site) []item {
	s.Helper()
	out, err := dynamodb.NewFromConfig(rig.AWSConfig(s.Emulator.URL)).Scan(s.Context(), &dynamodb.ScanInput{TableName: &s.Table.Name})
	s.Must(err)
	return out.Items
}

// editCatalog lets a manager create the catalog, and then changes its item.
func editCatalog(s *site.Site, edit func(item)) {
	s.Helper()
	s.Must(s.NewManager(site.Nodes()).Delete(s.Context(), "k"))
	items := allItems(s)
	if len(items) != 1 {
		s.Fatalf("the table has %d items, want the catalog alone", len(items))
	}
	edit(items[0])
	_, err := dynamodb.NewFromConfig(rig.AWSConfig(s.Emulator.URL)).PutItem(s.Context(), &dynamodb.PutItemInput{TableName: &s.Table.Name, Item: items[0]})
	s.Must(err)
}

// refusesAll checks that a new manager answers only with the cause, and leaves the table alone.
func refusesAll(s *site.Site, cause string) {
	s.Helper()
	s.Proxy.Reset()
	m := s.NewManager(site.Nodes())
	for _, o := range []op.Op{&op.Get{Key: "k"}, &op.Put{Key: "k"}, &op.Delete{Key: "k"}} {
		err := s.Via(m).Err(o)
		if err == nil || op.AsError(err).Code.Status() < 500 || !strings.Contains(err.Error(), cause) {
			s.Errorf("%s gave %v, want a 5xx that says %q", o.Kind(), err, cause)
		}
	}
	if len(sentWrites(s)) > 0 {
		s.Errorf("the manager wrote: %v", s.Proxy.Ops())
	}
}

func TestDataWithoutACatalogIsRefused(t *testing.T) {
	s := site.OnOwnEmulator(t)
	s.Must(s.Direct.Commit(t.Context(), commitOf(s, put("k", "old", store.Condition{}))))
	refusesAll(s, "catalog")
}

func TestANewerItemFormatIsRefused(t *testing.T) {
	s := site.OnOwnEmulator(t)
	editCatalog(s, func(it item) { it["fmt"] = &types.AttributeValueMemberN{Value: "99"} })
	refusesAll(s, store.ErrNewerFormat.Error())
}

func TestAnItemThatCannotBeReadFailsOnlyItsMember(t *testing.T) {
	s := site.OnOwnEmulator(t)
	keys := []string{"first", "odd", "last"}
	for cause, spoil := range map[string]func(item){
		"newer":   func(it item) { it["fmt"] = &types.AttributeValueMemberN{Value: "99"} },
		"foreign": func(it item) { delete(it, "fmt") },
	} {
		s.Fill("first", "1", "odd", "1", "last", "1")
		items := allItems(s)
		odd := items[slices.IndexFunc(items, func(it item) bool { return text(it["sk"]) == "odd" })]
		spoil(odd)
		_, err := dynamodb.NewFromConfig(rig.AWSConfig(s.Emulator.URL)).PutItem(s.Context(), &dynamodb.PutItemInput{TableName: &s.Table.Name, Item: odd})
		s.Must(err)

		keyed := batchOf(keys, counting)
		keyed.IdempotencyKey = cause
		for kind, batch := range map[string]*op.Batch{"keyed counts": keyed, "gets": batchOf(keys, getting)} {
			var failed []string
			for i, outcome := range s.Do(batch).(*op.Outcomes).Results {
				if outcome.Err != nil {
					failed = append(failed, keys[i])
				}
			}
			site.Same(s, "the "+kind+" that fail beside a "+cause+" item", failed, []string{"odd"})
		}
	}
}

func TestANewerCatalogIsRefused(t *testing.T) {
	s := site.OnOwnEmulator(t)
	editCatalog(s, func(it item) { it["val"] = &types.AttributeValueMemberB{Value: []byte(`{"format":99,"nodes":{}}`)} })
	refusesAll(s, store.ErrNewerFormat.Error())
}

func TestALeaseThatCannotBeRenewedStopsService(t *testing.T) {
	s := site.OnOwnEmulator(t)
	m := s.NewManager(site.Nodes())
	s.Must(m.Put(t.Context(), "k", "old"))
	s.Proxy.Script(faults.Rule{Match: readsCatalog, Fault: faults.ServerError, Times: faults.Always})
	s.Via(m).Holds("k", "old")

	s.Advance(10*time.Second + time.Millisecond)
	s.Proxy.Reset()
	for _, o := range []op.Op{&op.Get{Key: "k"}, &op.Get{Key: "missing"}, &op.Put{Key: "k", Value: "new"}, &op.Delete{Key: "k"}} {
		if err := s.Via(m).Err(o); !errors.Is(err, op.ErrUnavailable) {
			t.Errorf("%+v gave %v, want unavailable", o, err)
		}
	}
	if slices.ContainsFunc(s.Proxy.Calls(), func(c faults.Call) bool { return !readsCatalog(c) }) {
		t.Errorf("a record was reached without a lease: %v", s.Proxy.Ops())
	}
	s.Proxy.Heal()
	s.Via(m).Holds("k", "old")
}

func TestALeaseThatEndsBetweenSendsStopsTheResend(t *testing.T) {
	s := site.OnOwnEmulator(t)
	m := s.NewManager(site.Nodes())
	s.Must(m.Put(t.Context(), "k", "old"))
	s.Proxy.Script(faults.Rule{Match: writesRecords, Fault: faults.Throttle, After: func() {
		s.Advance(time.Minute)
		s.Proxy.Script(faults.Rule{Op: "GetItem", Fault: faults.ServerError, Times: faults.Always})
	}})
	if err := m.Put(t.Context(), "k", "new"); !errors.Is(err, op.ErrUnavailable) {
		t.Errorf("got %v, want unavailable", err)
	}
	s.Proxy.Heal()
	s.Via(m).Holds("k", "old")
}
