package client_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/core/op"
)

func TestThePartsOfACountAreAddedUp(t *testing.T) {
	kv, sent := scripted(t,
		`200{"data":{"keys":3,"bytes":30,"groups":[{"prefix":"a:","keys":1,"bytes":10},{"prefix":"b:","keys":1,"bytes":10}],"cursor":"next"}}`,
		`200{"data":{"keys":2,"bytes":2,"groups":[{"prefix":"b:","keys":1,"bytes":1},{"prefix64":"/zo=","keys":1,"bytes":1}]}}`,
		`200{"data":{"count":4,"cursor":"next"}}`, `200{"data":{"count":5}}`)
	want := &op.Totals{Keys: 5, Bytes: 32, Groups: []op.Group{{Prefix: "a:", Keys: 1, Bytes: 10}, {Prefix: "b:", Keys: 2, Bytes: 11}, {Prefix: "\xff:", Keys: 1, Bytes: 1}}}
	if diff := cmp.Diff(want, must(kv.Count(t.Context(), op.Count{Delimiter: ":"}))); diff != "" {
		t.Error(diff)
	}
	if n := must(kv.CountMatches(t.Context(), op.Query{Index: "i"})); n != 9 || sent()[3] != `{"op":"query","index":"i","cursor":"next","count":true}` {
		t.Errorf("counted %d with %s", n, sent())
	}
	if _, err := kv.Query(t.Context(), op.Query{Index: "i", Count: true}); !errors.Is(err, op.ErrInvalid) {
		t.Errorf("a count passed for an empty page: %v", err)
	}
}
