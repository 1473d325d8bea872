package transfer

import (
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func TestARedisDumpKeepsItsExpiries(t *testing.T) {
	s := site.Serve(t)
	load(s, `{"over":{"type":"string","value":"a","ttl":60,"expireat":1600000000.5},
"later":{"type":"string","value":"b","ttl":60,"expireat":4000000000},
"plain":{"type":"string","value":"c"}}`, counts{Stored: 2, Skipped: 1})
	holds(s, map[string]op.Entry{"later": {Value: "b", Expires: time.Unix(4000000000, 0).UTC()}, "plain": {Value: "c"}})
}

func TestARedisDatabaseDoesNotReplaceAnothersKey(t *testing.T) {
	for _, dump := range []string{
		`{"db":0,"key":"k","ttl":-1,"type":"string","value":"first","size":5}
{"db":3,"key":"k","ttl":-1,"type":"string","value":"second","size":6}
{"db":3,"key":"own","ttl":-1,"type":"string","value":"v","size":1}`,
		"[{\r\n\"k\":\"first\"},{\r\n\"k\":\"second\",\r\n\"own\":\"v\"}]",
	} {
		s := site.Serve(t)
		says(s, load(s, dump, counts{Stored: 2, Refused: 1}), "another Redis database begins", `an earlier database has the key "k"`)
		holds(s, map[string]op.Entry{"k": {Value: "first"}, "own": {Value: "v"}})
	}
}
