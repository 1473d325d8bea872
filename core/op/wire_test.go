package op_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/core/op"
)

// A receipt holds a hash of these bytes, so a repeat that spans an upgrade needs them unchanged.
func TestRequestsWithReceiptsKeepTheirBytes(t *testing.T) {
	for _, text := range []string{
		`{"op":"put","key":"k","type":"a/b","value":"v","ttl":"1m0s","meta":{"a":1},"if":"absent","idempotency_key":"i"}`,
		`{"op":"put","key64":"/w==","value64":"/w==","expires":"2030-01-01T00:00:00Z"}`,
		`{"op":"delete","key":"k","if":["v"],"idempotency_key":"i"}`,
		`{"op":"incr","key":"k","by":0,"min":-1,"max":1,"ttl":"never","idempotency_key":"i"}`,
		`{"op":"touch","key":"k","ttl":"1m0s","if":"present","idempotency_key":"i"}`,
		`{"op":"patch","key":"k","merge":{},"add":{"n":1},"upsert":true,"ttl":"keep","if":"present","idempotency_key":"i"}`,
		`{"op":"txn","ops":[{"op":"get","key":"k"},{"op":"check","key":"k","if":"absent"}],"idempotency_key":"i"}`,
		`{"op":"batch","ops":[],"idempotency_key":"i"}`,
	} {
		o, err := decode(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, err := op.Marshal(o); string(got) != text {
			t.Errorf("%s became %s (%v)", text, got, err)
		}
	}
}

func TestRepliesCarryAnyBytes(t *testing.T) {
	at := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	entry := op.Entry{Key: "k", Value: "\xff", Version: "v", Size: 1, Modified: at}
	const entryText = `{"key":"k","value64":"/w==","version":"v","size":1,"modified":"2030-01-01T00:00:00Z"}`
	for _, c := range []struct {
		reply any
		text  string
	}{
		{&op.Group{}, `{"prefix":"","keys":0,"bytes":0}`},
		{&op.Erased{Key: "\xff", Cursor: "c"}, `{"key64":"/w==","cursor":"c"}`},
		{&op.Page{Entries: []op.Entry{}, Prefixes: []string{}}, `{"entries":[],"prefixes":[]}`},
		{&op.Page{Entries: []op.Entry{entry}, Prefixes: []string{"a", "\xff"}}, `{"entries":[` + entryText + `],"prefixes64":["YQ==","/w=="]}`},
		{
			&op.Reverted{Reverted: []string{"<a>"}, Refused: []op.Refused{{Key: "\xff", Code: op.ErrGone}}},
			`{"reverted":["\u003ca\u003e"],"refused":[{"key64":"/w==","code":"gone"}],"revision":0}`,
		},
		{
			&op.KeyChange{Revision: 1, Key: "k", Kind: "put", By: "me", At: at, Entry: &entry},
			`{"revision":1,"key":"k","kind":"put","by":"me","at":"2030-01-01T00:00:00Z","entry":` + entryText + `}`,
		},
		{&op.Token{Name: "t"}, `{"name":"t"}`},
		{&op.Token{Name: "t", Prefix: "\xff", DefaultTTL: op.TTL(1500 * time.Millisecond)}, `{"name":"t","prefix64":"/w==","default_ttl":1.5}`},
		{
			&op.Journal{JournalCreate: op.JournalCreate{Name: "j", Keep: op.TTL(48 * time.Hour)}, State: "ready"},
			`{"name":"j","prefix":"","keep":"2d","state":"ready","revision":0}`,
		},
		{
			&op.Index{IndexCreate: op.IndexCreate{Name: "i", Fields: op.FieldList{"a", "b"}, Escapes: true}, State: "ready"},
			`{"name":"i","prefix":"","unique":false,"clustered":false,"ignore_case":false,"escapes":true,"state":"ready","paths":["a","b"]}`,
		},
	} {
		if got, err := json.Marshal(c.reply); string(got) != c.text {
			t.Errorf("got %s (%v), want %s", got, err, c.text)
		}
		fromLaterRelease := `{"novel":{"key":[1]},` + c.text[1:]
		read := reflect.New(reflect.TypeOf(c.reply).Elem()).Interface()
		if err := json.Unmarshal([]byte(fromLaterRelease), read); err != nil || !cmp.Equal(read, c.reply) {
			t.Errorf("%s: %v\n%s", c.text, err, cmp.Diff(c.reply, read))
		}
	}
}
