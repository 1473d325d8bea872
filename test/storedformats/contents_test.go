// Package storedformats_test opens samples of each stored format. A sample stands for users' data, so
// it is never changed or made again: a new format gets a new folder in testdata.
//
// Each folder in testdata is named for its format. Beside the entries of contents, the samples hold:
//
//   - 1: a scoped token, receipts, and a unique and a clustered index.
//   - 2: a journal with trimmed and erased changes, an index with fields, one with each, and a rotated
//     token.
//   - 3: indexes with a pattern and with escapes, tokens with grants, rate and mint, minted tokens, each
//     kind of trust rule, and a large value.
//
// An export has no tokens, receipts or trust rules. The tables were made on the emulator, and not on AWS.
package storedformats_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

var (
	// written is what the clock showed when the samples' entries were put.
	written = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	far     = time.Date(2100, 1, 1, 0, 0, 0, 123e6, time.UTC)
)

// contents returns the entries that every sample holds, in the order of their keys.
func contents() []op.Put {
	puts := []op.Put{
		{Key: "\x00\xff\x80 binary", Value: "\xfe\x00\r\n"},
		{Key: "count", Value: "-42"},
		{Key: "empty"},
		{Key: "formula", Value: "=1+1"},
		{Key: "page", Value: "Zürich, \"old town\"\n", Type: "text/plain", Meta: json.RawMessage(`{"lang":"de"}`), Expires: far},
		{Key: "receipted", Value: "5"},
	}
	// The ranks descend as the keys ascend, and have each type that an index sorts.
	for i, rank := range []string{`"b"`, `"a\u0000"`, `1e30`, `10`, `9.5`, `0`, `-0.25`, `-3`, `true`, `false`} {
		bio := ""
		if i == 0 {
			bio = strings.Repeat("0123456789abcdef", 2049) // above 32 KiB
		}
		puts = append(puts, op.Put{
			Key:   fmt.Sprintf("user:%d", i),
			Value: fmt.Sprintf(`{"email":"É%d@Example.com","rank":%s,"bio":%q}`, i, rank, bio),
		})
	}
	return puts
}

// receipted is the request that wrote the key "receipted". Its receipt holds the hash of its JSON
// form, so it has a member of each kind.
func receipted() *op.Txn {
	return &op.Txn{IdempotencyKey: "once", Ops: []op.Member{
		&op.Incr{Key: "receipted", By: new(int64(5)), Min: new(int64(0)), Max: new(int64(99)), TTL: op.Never},
		&op.Put{Key: "\xffbrief", Value: "<\xff>", Expires: far, Type: "a/b", Meta: json.RawMessage(`{"a":1}`), If: op.IfAbsent()},
		&op.Touch{Key: "\xffbrief", TTL: op.TTL(90 * time.Second)},
		&op.Delete{Key: "\xffbrief", If: op.IfPresent()},
		&op.Check{Key: "empty", If: op.IfPresent()},
		&op.Get{Key: "count"},
	}}
}

// refused was sent before its key existed, so its receipt holds a refusal.
func refused() *op.Put {
	return &op.Put{Key: "empty", Value: "<é>", If: op.IfPresent(), IdempotencyKey: "refused"}
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
