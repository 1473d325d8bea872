package storedformats_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/rig"
)

// issued3 is what a store of format 3 gave its callers, and is random.
type issued3 struct {
	// Tokens has each token under what it is.
	Tokens map[string]string `json:"tokens"`
	// Rules is the reply to trust.list, which has an issuer's address and keys.
	Rules []op.TrustRule `json:"rules"`
}

func indexesOfFormat3() []op.IndexCreate {
	return []op.IndexCreate{
		{Name: "email", Pattern: "t:{tenant}:\xff{{user}}:", Field: "email", Unique: true, IgnoreCase: true},
		{Name: "hits", Prefix: "site:", Field: `hits.example\.com`, Escapes: true},
		{Name: "pair", Pattern: "t:{tenant}:", Fields: op.FieldList{"age", "email"}, Clustered: true},
	}
}

const (
	acmeUsers  = "t:acme:\xff{user}:"
	otherUsers = "t:other:\xff{user}:"
)

func recordsOfFormat3() []op.Put {
	return []op.Put{
		{Key: "flags:dark", Value: "on"},
		{Key: "site:1", Value: `{"hits":{"example.com":5}}`},
		{Key: acmeUsers + "1", Value: `{"email":"Ada@example.com","age":36}`},
		{Key: acmeUsers + "2", Value: `{"email":"bob@example.com","age":7}`},
		{Key: otherUsers + "1", Value: `{"email":"ada@example.com","age":36}`},
	}
}

// largeValue is in the folder and the table, under the key "large".
func largeValue() string { return "large" + strings.Repeat("\x00", op.MaxValue) }

func TestFolderOfFormat3(t *testing.T) {
	checkFormat3(t, openFolder(t, "3/folder.zip"), "3/folder-issued.json")
}

func TestTableOfFormat3(t *testing.T) {
	var d dump
	must(t, json.Unmarshal(sample(t, "3/table.json"), &d))
	emulator := rig.StartEmulator(t)
	checkFormat3(t, dynamo.New(d.load(t, emulator).Options(emulator.URL)), "3/table-issued.json")
}

func TestJSONLinesOfFormat3(t *testing.T) {
	var wantDefinitions []op.Op
	for _, x := range indexesOfFormat3() {
		wantDefinitions = append(wantDefinitions, &x)
	}
	wantPuts := recordsOfFormat3()
	for i := range wantPuts {
		wantPuts[i].TTL = op.Never
	}
	definitions, puts := imported(t, "3/export.jsonl")
	equal(t, "definitions", definitions, wantDefinitions)
	equal(t, "records", puts, wantPuts)
}

func TestALargeValueInJSONLinesOfFormat3(t *testing.T) {
	r, err := importfile.Open(bytes.NewReader(sample(t, "3/export-large.jsonl.gz")), importfile.Options{})
	must(t, err)
	defer r.Close()
	values := map[string]string{}
	for record, err := range r.Records() {
		must(t, err)
		values[record.Put.Key] = record.Put.Value
		if record.Large != nil {
			value, err := io.ReadAll(record.Large)
			must(t, err)
			values[record.Put.Key] = string(value)
			equal(t, "the large value's type", record.Put.Type, "application/x-zeros")
		}
	}
	equal(t, "whether the values are whole", maps.Equal(values, map[string]string{"large": largeValue(), "small": "s"}), true)
}

func checkFormat3(t *testing.T, s store.Store, issuedFile string) {
	var given issued3
	must(t, json.Unmarshal(sample(t, issuedFile), &given))
	o := open(t, s, issuedFile)
	o.checkCallers(t, given)
	o.checkGroups(t)
	o.checkLargeValue(t)

	equal(t, "rules", encoded(t, do[op.TrustRules](t, o.Manager, &op.TrustList{}).Rules), encoded(t, given.Rules))
	guarded, err := core.NewManager(nil, core.WithStore(s), core.WithAdminToken([32]byte{1}))
	must(t, err)
	for key, want := range map[string]error{"flags:dark": nil, "site:1": op.ErrUnauthorized} {
		if _, err := guarded.Begin(core.Bearer("")).Do(t.Context(), &op.Get{Key: key}); !errors.Is(err, want) {
			t.Errorf("%s with no token: got %v, want %v", key, err, want)
		}
	}

	// The worker has made one of its two writes in the minute that the clock shows.
	worker, err := o.Authenticate(t.Context(), given.Tokens["worker"])
	must(t, err)
	_, err = o.Do(t.Context(), worker, &op.Delete{Key: "\xffabsent"})
	must(t, err)
	o.refuses(t, worker, &op.Delete{Key: "\xffabsent"}, op.ErrRateLimited)

	// What was minted still hangs on its minter.
	do[op.Token](t, o.Manager, &op.TokenRevoke{Name: "login"})
	do[op.TrustRule](t, o.Manager, &op.TrustDrop{Name: "tenants"})
	for _, kind := range []string{"minted", "minted after an end", "minted by a JWT", "JWT"} {
		o.refusesToken(t, given, kind)
	}
}

func (o opened) checkCallers(t *testing.T, given issued3) {
	t.Helper()
	const (
		login  = `{"name":"login","access":"write","prefix":"user:","grants":[{"prefix":"user:","access":"write","history":true}],"mint":43200,"default_ttl":60}`
		minted = `"access":"write","prefix":"user:1:","grants":[{"prefix":"user:1:","access":"write","max_size":64}],"rate":5,"default_ttl":60}`
		acme   = `{"name":"tenants/ada","access":"read","prefix":"t:acme:","grants":[{"prefix":"t:acme:","access":"read"}],`
	)
	for kind, want := range map[string]string{
		"worker": `{"name":"worker","access":"write","rate":2,
			"grants":[{"prefix64":"/w==","access":"write","max_size":8},{"prefix":"flags:","access":"read","history":true}]}`,
		"login":                   login,
		"login before a rotation": login,
		"minted":                  `{"name":"login/kept",` + minted,
		"minted after an end":     `{"name":"login/ended",` + minted,
		"JWT":                     acme + `"mint":7200,"rate":9}`,
		"minted by a JWT":         acme + `"rate":9}`,
		"JWT under inline keys":   `{"name":"jobs/main","access":"write","prefix":"ci:","grants":[{"prefix":"ci:","access":"write"}]}`,
	} {
		caller, err := o.Authenticate(t.Context(), given.Tokens[kind])
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		got, err := o.Do(t.Context(), caller, &op.WhoAmI{})
		must(t, err)
		wanted := &op.Token{}
		must(t, json.Unmarshal([]byte(want), wanted))
		equal(t, kind, got.(*op.Token), wanted)
	}
	o.refusesToken(t, given, "minted and ended")
	o.refusesToken(t, given, "minted and expired")
	tokens := do[op.Tokens](t, o.Manager, &op.TokenList{}).Tokens
	equal(t, "the number of tokens", len(tokens), 2)
	equal(t, "the end of the minter's grace", tokens[0].GraceUntil, written.Add(12*time.Hour))
}

func (o opened) refusesToken(t *testing.T, given issued3, kind string) {
	t.Helper()
	if _, err := o.Authenticate(t.Context(), given.Tokens[kind]); given.Tokens[kind] == "" || !errors.Is(err, op.ErrUnauthorized) {
		t.Errorf("%s: got %v, want a refusal", kind, err)
	}
}

func (o opened) checkGroups(t *testing.T) {
	t.Helper()
	var want []op.Index
	for _, x := range indexesOfFormat3() {
		want = append(want, op.Index{IndexCreate: x, State: op.IndexReady})
	}
	equal(t, "indexes", do[op.Indexes](t, o.Manager, &op.IndexList{}).Indexes, want)
	finds := func(q op.Query, keys ...string) {
		t.Helper()
		equal(t, "the query of "+q.Index+" within "+q.Within, o.keysOf(t, q), keys)
	}
	finds(op.Query{Index: "hits", Eq: 5}, "site:1")
	finds(op.Query{Index: "email", Within: acmeUsers, Eq: "ada@example.com"}, acmeUsers+"1")
	finds(op.Query{Index: "email", Within: otherUsers}, otherUsers+"1")
	finds(op.Query{Index: "pair", Within: "t:acme:"}, acmeUsers+"2", acmeUsers+"1")

	// Today's writes find the sample's index entries, each in its own group.
	const bob = `{"email":"BOB@example.com"}`
	o.refuses(t, core.Owner(), &op.Put{Key: acmeUsers + "3", Value: bob}, op.ErrDuplicate)
	do[op.Result](t, o.Manager, &op.Put{Key: otherUsers + "3", Value: bob})
	do[op.Result](t, o.Manager, &op.Delete{Key: acmeUsers + "2"})
	finds(op.Query{Index: "pair", Within: "t:acme:"}, acmeUsers+"1")
	do[op.Result](t, o.Manager, &op.Put{Key: acmeUsers + "3", Value: bob})
}

func (o opened) checkLargeValue(t *testing.T) {
	t.Helper()
	o.refuses(t, core.Owner(), &op.Get{Key: "large"}, op.ErrLargeValue)
	request := o.Begin(core.Vouched(core.Owner()))
	defer request.End()
	reply, err := request.Do(t.Context(), &op.Get{Key: "large", URLs: true})
	must(t, err)
	e := reply.(*op.Result)
	equal(t, "the large value's type", e.Type, "application/x-zeros")
	body, err := request.OpenValue(t.Context(), 0, int64(e.Size))
	must(t, err)
	defer body.Close()
	value, err := io.ReadAll(body)
	must(t, err)
	equal(t, "whether the large value is whole", string(value) == largeValue(), true)
}

func encoded(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}
