package index

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
)

// allocatedFor returns how many bytes it takes to index an object of so many members, named by a format.
func allocatedFor(t *testing.T, indexes, members int, format string) uint64 {
	var all []*catalog.Index
	for i := range indexes {
		all = append(all, &catalog.Index{Field: fmt.Sprint("m", i)})
	}
	var text strings.Builder
	for i := range members {
		fmt.Fprintf(&text, format, i)
	}
	value := "{" + text.String() + `"end":0}`

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found := keysOf(all, "k", value)
	runtime.ReadMemStats(&after)
	for i, f := range found {
		if len(f.keys) != 1 || f.err != nil {
			t.Fatalf("index %d: got %+v", i, f)
		}
	}
	return after.TotalAlloc - before.TotalAlloc
}

func TestADocumentIsReadAsAStream(t *testing.T) {
	if bytes := allocatedFor(t, op.MaxIndexes, 300_000, `"m%d":1,`); bytes > 64<<10 {
		t.Errorf("indexing 300,000 members took %d bytes", bytes)
	}
}

// A name with an escape is copied each time that it is read, so memory counts the passes.
func TestADocumentIsReadOnceForAllIndexes(t *testing.T) {
	const members, escaped = 50_000, `"\u006d%d":1,`
	one, all := allocatedFor(t, 1, members, escaped), allocatedFor(t, op.MaxIndexes, members, escaped)
	if one < members || all > one*3/2 {
		t.Errorf("one index took %d bytes, and %d took %d", one, op.MaxIndexes, all)
	}
}

// The spelling is part of the stored format. The hash is that of `printf t:Acme: | sha256sum`.
func TestAnEntryBeginsWithTheHashOfItsGroup(t *testing.T) {
	var x catalog.Index
	stored := `{"prefix":"dDo=","pattern":"dDp7dGVuYW50fTo=","field":"n","unique":true,"ignore_case":true}` // t:{tenant}:
	if err := json.Unmarshal([]byte(stored), &x); err != nil {
		t.Fatal(err)
	}
	const groupHash = "b47308c3ab61503ad39116180b2fcb6a0f60601dfafd86f22e2731f3c2bc0594"
	const sortKeyOfTrue = "6200"
	found := keysOf([]*catalog.Index{&x}, "t:Acme:1", `{"n":true}`)[0]
	if got := fmt.Sprintf("%x", found.keys); got != "["+groupHash+sortKeyOfTrue+"]" {
		t.Errorf("got %s, %v", got, found.err)
	}
}
