package client_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ringkv/ringkv/core/op"
)

func TestAWatchFetchesLargeValuesAFewAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kv, _ := connect(t, newStore())
		must(kv.CreateJournal(t.Context(), op.JournalCreate{Name: "j"}))
		const keys = "abcdef"
		for _, key := range strings.Split(keys, "") {
			must(kv.Batch(t.Context(), op.Batch{Ops: []op.Member{&op.Put{Key: key, Value: strings.Repeat(key, 3<<20)}}}))
		}
		seen := ""
		for page, err := range kv.WatchPages(t.Context(), op.Changes{Prefix: new(""), After: op.AtRevision(0), Values: true}) {
			if err != nil || len(page.Changes) == len(keys) {
				t.Fatalf("%v, or all 18 MiB came in one page", err)
			}
			for _, change := range page.Changes {
				if change.Entry.Value == strings.Repeat(change.Key, 3<<20) {
					seen += change.Key
				}
			}
			if !page.More {
				break
			}
		}
		if seen != keys {
			t.Errorf("the keys that came with their values are %q", seen)
		}
	})
}
