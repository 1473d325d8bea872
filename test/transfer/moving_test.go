package transfer

import (
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

func TestKeysAreCopiedToAnotherPrefix(t *testing.T) {
	s := site.Serve(t)
	putAll(s, op.Put{Key: "cfg:staging:a", Value: "1"}, op.Put{Key: "cfg:staging:\xff", Value: "2"})
	load(s, export(s, "--prefix", "cfg:staging:"), counts{Stored: 2}, "--strip-prefix", "cfg:staging:", "--prefix", "cfg:prod:")
	holds(s, map[string]op.Entry{
		"cfg:staging:a": {Value: "1"}, "cfg:staging:\xff": {Value: "2"},
		"cfg:prod:a": {Value: "1"}, "cfg:prod:\xff": {Value: "2"},
	})
}

func TestAKeyWithoutThePrefixToStripIsRefused(t *testing.T) {
	s := site.Serve(t)
	log := load(s, "APP_A=1\nOTHER=2\nAPP_=3\n", counts{Stored: 1, Refused: 2}, "--strip-prefix", "APP_")
	says(s, log, `line 2: the key "OTHER" does not start with --strip-prefix "APP_"`, "line 3: nothing is left")
	holds(s, map[string]op.Entry{"A": {Value: "1"}})
}

func TestDefinitionsMoveWithAStrippedPrefix(t *testing.T) {
	const file = `{"op":"index.create","name":"inside","prefix":"t:1:users:","field":"email"}
{"op":"index.create","name":"outside","prefix":"t:2:","field":"email"}
{"op":"journal.create","name":"above","prefix":"t:"}
{"key":"t:1:k","value":"v"}`
	s := site.Serve(t)
	says(s, load(s, file, counts{Stored: 1, Refused: 1}, "--strip-prefix", "t:1:", "--prefix", "new:"), "line 2: the index outside")
	indexes, journals := definitionsOf(s)
	if len(indexes) != 1 || indexes[0].Prefix != "new:users:" || len(journals) != 1 || journals[0].Prefix != "new:" {
		t.Errorf("the definitions are %+v and %+v", indexes, journals)
	}
}
