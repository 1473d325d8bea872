package storedformats_test

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// issued is what a store gave its callers when the sample was made, and is random.
type issued struct {
	Token string `json:"token"`
	// Versions are in the order of contents.
	Versions []string `json:"versions"`
}

// opened is a manager on a sample.
type opened struct {
	*core.Manager
	issued
}

// open starts a manager with no wish for nodes, at a time when the receipts are still live.
func open(t *testing.T, s store.Store, issuedFile string) opened {
	t.Helper()
	m, err := core.NewManager(nil, core.WithStore(s), core.WithClock(func() time.Time { return written.Add(time.Hour) }))
	must(t, err)
	o := opened{Manager: m}
	must(t, json.Unmarshal(sample(t, issuedFile), &o.issued))
	return o
}

func do[Reply any](t *testing.T, m *core.Manager, o op.Op) *Reply {
	t.Helper()
	reply, err := m.Do(t.Context(), core.Owner(), o)
	if err != nil {
		t.Fatalf("%s: %v", o.Kind(), err)
	}
	return reply.(*Reply)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (o opened) refuses(t *testing.T, caller core.Caller, request op.Op, want op.Code) {
	t.Helper()
	if _, err := o.Do(t.Context(), caller, request); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %s", request.Kind(), err, want)
	}
}

func (o opened) keysOf(t *testing.T, q op.Query) (keys []string) {
	t.Helper()
	for _, e := range do[op.Page](t, o.Manager, &q).Entries {
		keys = append(keys, e.Key)
	}
	return keys
}

func (o opened) entries() (entries []op.Entry) {
	for i, p := range contents() {
		entries = append(entries, op.Entry{
			Key: p.Key, Value: p.Value, Version: o.Versions[i], Size: len(p.Value), Modified: written, Expires: p.Expires, Type: p.Type, Meta: p.Meta,
		})
	}
	return entries
}

// check reads all that the sample holds, and changes none of it.
func (o opened) check(t *testing.T, nodes ...string) {
	t.Helper()
	var names []string
	for _, node := range do[op.RingState](t, o.Manager, &op.Ring{}).Nodes {
		names = append(names, node.Name)
	}
	equal(t, "nodes", names, nodes)
	o.checkReceipts(t)
	o.checkToken(t)
	o.checkIndexes(t)
	equal(t, "listing", do[op.Page](t, o.Manager, &op.List{Values: true}).Entries, o.entries())
	for _, want := range o.entries() {
		equal(t, "get", do[op.Result](t, o.Manager, &op.Get{Key: want.Key}).Entry, want)
	}
}

func (o opened) checkReceipts(t *testing.T) {
	t.Helper()
	results := do[op.Results](t, o.Manager, receipted()).Results
	equal(t, "the replayed count", results[0].Count, new(int64(5)))
	equal(t, "the replayed get", results[5].Entry, o.entries()[1])
	o.refuses(t, core.Owner(), refused(), op.ErrConditionFailed)
	o.refuses(t, core.Owner(), &op.Delete{Key: "count", IdempotencyKey: "once"}, op.ErrIdempotencyMismatch)
}

func (o opened) checkToken(t *testing.T) {
	t.Helper()
	equal(t, "tokens", do[op.Tokens](t, o.Manager, &op.TokenList{}).Tokens, []op.Token{{
		Name: "web", Access: op.AccessWrite, Prefix: "user:", DefaultTTL: op.TTL(time.Hour), Created: written, Expires: written.AddDate(0, 0, 90),
		Grants: &op.Grants{{Prefix: "user:", Access: op.AccessWrite, History: true}},
	}})
	web, err := o.Authenticate(t.Context(), o.Token)
	must(t, err)
	_, err = o.Do(t.Context(), web, &op.Get{Key: "user:1"})
	must(t, err)
	o.refuses(t, web, &op.Get{Key: "count"}, op.ErrForbidden)
}

func (o opened) checkIndexes(t *testing.T) {
	t.Helper()
	equal(t, "indexes", do[op.Indexes](t, o.Manager, &op.IndexList{}).Indexes, []op.Index{
		{IndexCreate: op.IndexCreate{Name: "email", Prefix: "user:", Field: "email", Unique: true, IgnoreCase: true}, State: op.IndexReady},
		{IndexCreate: op.IndexCreate{Name: "rank", Prefix: "user:", Field: "rank", Clustered: true}, State: op.IndexReady},
	})
	users := o.entries()[6:]
	equal(t, "by email", do[op.Page](t, o.Manager, &op.Query{Index: "email"}).Entries, users)
	equal(t, "by rank", do[op.Page](t, o.Manager, &op.Query{Index: "rank", Reverse: true}).Entries, users)
	for i, user := range users {
		var fields map[string]any
		must(t, json.Unmarshal([]byte(user.Value), &fields))
		for _, index := range []string{"email", "rank"} {
			equal(t, index, do[op.Page](t, o.Manager, &op.Query{Index: index, Eq: fields[index]}).Entries, users[i:i+1])
		}
	}
	o.refuses(t, core.Owner(), &op.Put{Key: "user:new", Value: `{"email":"é3@example.COM"}`}, op.ErrDuplicate)
}

// checkWrites shows that today's writes find what the sample's left: a count, and index entries.
func (o opened) checkWrites(t *testing.T) {
	t.Helper()
	equal(t, "count", do[op.Result](t, o.Manager, &op.Incr{Key: "count"}).Count, new(int64(-41)))
	users := o.entries()[6:]
	do[op.Result](t, o.Manager, &op.Delete{Key: users[3].Key, If: op.IfVersion(users[3].Version)})
	must(t, o.Put(t.Context(), "user:new", `{"email":"é3@example.COM"}`))
	equal(t, "by rank", do[op.Page](t, o.Manager, &op.Query{Index: "rank", Reverse: true}).Entries, slices.Delete(users, 3, 4))
}
