package access

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

const worker = `{"name":"worker","grants":[
	{"prefix":"t:acme:","access":"write"},
	{"prefix":"t:acme:log:","access":"read","history":true},
	{"prefix":"flags:","access":"read"},
	{"prefix":"t:shared:","access":"read","history":true}]}`

func TestARequestOnAKeyNeedsOneGrantForAllOfIt(t *testing.T) {
	admin := newStore(t)
	admin.journal("")
	admin.Fill("flags:a", "on", "t:other:a", "secret")
	w := admin.create(worker)
	w.put(200, "t:acme:log:1", "v")
	w.get(200, "flags:a")
	w.put(403, "flags:a", "off")
	w.get(403, "t:other:a")
	w.post(200, "txn", `{"ops":[{"op":"check","key":"flags:a","if":"present"},{"op":"put","key":"t:acme:b","value":"v"}]}`)
	w.says(w.post(403, "txn", `{"ops":[{"op":"put","key":"t:acme:c","value":"v"},{"op":"delete","key":"flags:a"}]}`), `"member":1`)

	w.get(403, "flags:a?revision=1")
	w.post(403, "history", `{"key":"t:acme:b"}`)
	w.post(200, "history", `{"key":"t:acme:log:1"}`)
	w.post(403, "revert", `{"key":"t:acme:log:1"}`) // one grant writes there, and another has history
	w.says(w.post(200, "history", `{"prefix":"t:a"}`), "t:acme:log:1")
	w.says(w.post(400, "changes", `{"prefix":"t:"}`), "narrower")
	w.says(w.post(200, "whoami", ""), `"access":"write"`, `{"prefix":"flags:","access":"read"}`)
}

func TestRangesActOnThePartsThatGrantsAllow(t *testing.T) {
	admin := newStore(t)
	admin.Fill("a", "", "flags:a", "1", "flags:b", "1", "g", "", "t:acme:1", "1", "t:other:1", "", "t:shared:1", "1", "z:1", "")
	w := admin.create(worker)
	for query, want := range map[string]string{
		"":                       "flags:a flags:b t:acme:1 t:shared:1",
		"reverse":                "t:shared:1 t:acme:1 flags:b flags:a",
		"delimiter=:":            "flags: t:",
		"delimiter=:&reverse":    "t: flags:",
		"delimiter=:&prefix=t:":  "t:acme: t:shared:",
		"start=flags:b&end=t:sh": "flags:b t:acme:1",
		"prefix=z":               "",
	} {
		var names []string
		for cursor := ""; ; {
			page := dataOf[op.Page](w, w.get(200, "?limit=1&cursor="+cursor+"&"+query))
			names = append(names, page.Prefixes...)
			for _, e := range page.Entries {
				names = append(names, e.Key)
			}
			if cursor = page.Cursor; cursor == "" {
				break
			}
		}
		site.Same(w.Site, "the listing ?"+query, strings.Join(names, " "), want)
	}
	w.says(w.post(200, "count", ""), `"keys":4`)
	w.says(w.post(200, "purge", `{"prefix":"t:"}`), `"deleted":1`)
	admin.says(admin.post(200, "count", ""), `"keys":7`)
}

func TestMaxSizeHoldsHoweverAValueIsMade(t *testing.T) {
	admin := newStore(t)
	admin.journal("")
	admin.Fill("n", "999", "doc", "{}", "old", "too long", "old", "v", "big", "too long")
	small := admin.create(`{"name":"small","grants":[{"prefix":"","access":"write","history":true,"max_size":3}]}`)
	small.put(200, "k", "abc")
	small.put(413, "k", "abcd")
	small.post(413, "incr", `{"key":"n"}`)
	small.post(413, "patch", `{"key":"doc","merge":{"a":1}}`)
	small.post(413, "txn", `{"ops":[{"op":"put","key":"k","value":"abcd"}]}`)
	batch := `{"ops":[{"op":"put","key":"k","value":"abcd"},{"op":"put","key":"l","value":"a"}]}`
	site.Same(small.Site, "the batch", small.codes(small.post(200, "batch", batch)), "too_large ok")
	for _, dryRun := range []bool{true, false} {
		small.says(small.post(200, "revert", fmt.Sprintf(`{"key":"old","dry_run":%t}`, dryRun)), `"code":"too_large"`)
	}
	small.post(200, "touch", `{"key":"big","ttl":"1h"}`)
	small.post(200, "delete", `{"key":"big"}`)
	for key, value := range map[string]string{"k": "abc", "n": "999", "doc": "{}", "old": "v"} {
		admin.Holds(key, value)
	}
}

func TestAMalformedTokenIsRefusedWithItsCause(t *testing.T) {
	admin := newStore(t)
	const read = `{"prefix":"a","access":"read"}`
	for fields, cause := range map[string]string{
		`"grants":[]`: "1 to 16",
		`"grants":[` + strings.Repeat(read+",", 16) + read + `]`:  "1 to 16",
		`"grants":[{"access":"read"}]`:                            "needs \\\"prefix",
		`"grants":[{"prefix":null,"access":"read"}]`:              "null",
		`"grants":[{"prefix":"","access":"admin"}]`:               "read",
		`"grants":[{"prefix":"","access":"read","max_size":1}]`:   "max_size",
		`"grants":[{"prefix":"","access":"read","histroy":true}]`: "histroy",
		`"grants":[` + read + `],"prefix":"b"`:                    "one or the other",
		`"access":"admin","mint":"1h"`:                            "mint",
		`"access":"write","mint":"never"`:                         "expire",
		`"access":"write","rate":0`:                               "rate",
	} {
		admin.says(admin.post(400, "token.create", `{"name":"t",`+fields+`}`), cause)
	}
}
