package moves

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/test/site"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/internal/base/itemkey"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/test/faults"
)

type itemKey struct{ PK, SK struct{ S string } }

// An itemWrite is a put, which has an Item, or a delete or an update, which has a Key.
type itemWrite struct{ Item, Key *itemKey }

// recordWrites lists what the calls did to each record's items, such as "Put on d".
func recordWrites(s *site.Site, calls []faults.Call) map[string][]string {
	done := map[string][]string{}
	note := func(action string, w itemWrite) {
		for _, key := range []*itemKey{w.Item, w.Key} {
			if key == nil {
				continue
			}
			if a := itemkey.Parse(key.PK.S, key.SK.S); a.Space != catalogAddress.Space {
				done[a.Key] = append(done[a.Key], action+" on "+a.Node)
			}
		}
	}
	for _, c := range calls {
		if !c.Writes() {
			continue
		}
		var request struct {
			itemWrite
			TransactItems []map[string]itemWrite
			RequestItems  map[string][]map[string]itemWrite
		}
		s.Must(json.Unmarshal(c.Request, &request))
		note(strings.TrimSuffix(c.Op, "Item"), request.itemWrite)
		members := request.TransactItems
		for _, batch := range request.RequestItems {
			members = append(members, batch...)
		}
		for _, member := range members {
			for action, w := range member {
				if action != "ConditionCheck" {
					note(strings.TrimSuffix(action, "Request"), w)
				}
			}
		}
	}
	return done
}

// Only keys that change owner are written. They keep their versions, and no object is copied.
func TestFourthNodeWritesAQuarterOfTheKeys(t *testing.T) {
	s := site.OnOwnEmulator(t)
	seedCatalog(s, time.Minute, 0)
	s = onRealClock(s, three)
	from, to := ringOf(s, three), ringOf(s, four)
	fillStable(s, 1000)
	large := map[string]string{}
	for i := 0; len(large) < 3; i++ {
		if key := fmt.Sprint("large:", i); from.Owner(key) != to.Owner(key) {
			large[key] = strings.Repeat(key, 10_000)
			s.Must(s.Manager.Put(t.Context(), key, large[key]))
		}
	}
	before := contents(s, "data", three)

	s.Proxy.Reset()
	s = onRealClock(s, four)
	s.Settle()
	calls := s.Proxy.Calls()

	want := map[string][]string{}
	for key := range before {
		if old := from.Owner(key); old != to.Owner(key) {
			want[key] = []string{"Put on d", "Delete on " + old}
		}
	}
	got := recordWrites(s, calls)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("writes (-want +got):\n%s", diff)
	}
	t.Logf("wrote %d keys of %d", len(got), len(before))
	if share := float64(len(got)) / float64(len(before)); share < 0.2 || share > 0.3 {
		t.Errorf("wrote %.2f of the keys, want about a quarter", share)
	}
	if diff := cmp.Diff(before, contents(s, "data", four)); diff != "" {
		t.Errorf("entries (-before +after):\n%s", diff)
	}
	for _, c := range calls {
		if !c.DynamoDB() && c.Op != "ListObjectsV2" { // the search for abandoned objects
			t.Errorf("the move called %s on %s", c.Op, c.Path)
		}
	}
	for key, want := range large {
		if before[key].Object == (store.Object{}) {
			t.Errorf("%s was never in the bucket", key)
		}
		if got, err := s.Manager.Get(t.Context(), key); err != nil || got != want {
			t.Errorf("%s holds %d bytes (%v), want %d", key, len(got), err, len(want))
		}
	}
}
