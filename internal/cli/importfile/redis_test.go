package importfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

func TestRedisNotesWhatItChanges(t *testing.T) {
	for text, want := range map[string][]string{
		`{"k":{"type":"string","value":"v"}}`: nil,
		sample(t, "redis-dump.jsonl"):         {"stored as JSON; the first is on line 3"},
		sample(t, "rdbtools.json"):            {"no expiries", "stored as JSON; the first is on line 3"},
		`[{"db":0,"key":"k","type":"hash","encoding":"hashex","hash":{"a":"b"},"expire":{"a":1}}]`: {"stored as JSON", "single fields"},
	} {
		got := readText(t, text, options{})
		if len(got.warnings) != len(want) || len(got.Puts) == 0 {
			t.Fatalf("%s: %d puts, and the warnings %q", text, len(got.Puts), got.warnings)
		}
		for i, warning := range got.warnings {
			if !strings.Contains(warning, want[i]) {
				t.Errorf("%s: the warning %q lacks %q", text, warning, want[i])
			}
		}
	}
}

func TestRedisKeysThatVanishedDuringTheDumpAreSkipped(t *testing.T) {
	got := readText(t, `{"db":0,"key":"a","ttl":-2,"type":"string","value":"","size":0}
{"db":0,"key":"b","ttl":0,"type":"string","value":"v","size":1}
{"db":0,"key":"c","ttl":-1,"type":"none","value":"","size":0}`, options{})
	if got.expect(t); got.absent != 3 {
		t.Errorf("%d were skipped", got.absent)
	}
}

func TestRedisDumpsBase64IsToldByItsSize(t *testing.T) {
	const line = `{"db":0,"key":"k","ttl":-1,"type":"string","value":%q,"size":%d}`
	readText(t, fmt.Sprintf(line, "gIH/\n", 3), options{}).expect(t, op.Put{Key: "k", Value: "\x80\x81\xff"})
	readText(t, fmt.Sprintf(line, "w6k=\n", 1), options{}).expect(t, op.Put{Key: "k", Value: "é"})
	readText(t, fmt.Sprintf(line, "gIH/\n", 5), options{}).expect(t, op.Put{Key: "k", Value: "gIH/\n"})
}

func TestARedisKeyThatCannotBeStoredExactlyIsRefusedAlone(t *testing.T) {
	const good = `{"db":0,"key":"k","size":1,"type":"string","encoding":"string","value":"\\ufffd �"}`
	for text, cause := range map[string]string{
		`[{"db":0,"key":"log","size":1,"type":"stream","encoding":"listpack","groups":[]},` + good + `]`:    `"log" has the type "stream"`,
		`[{"db":0,"key":"bin","size":1,"type":"string","encoding":"string","value":"\ufffd"},` + good + `]`: "not UTF-8",
		`[{"db":0,"key":"odd","type":"string","value":"v","pttl":5},` + good + `]`:                          `"pttl" is not a field`,
		`{"a":{"type":"string","value":"v","ttl":-7},"k":{"type":"string","value":"v"}}`:                    `"-7"`,
		`{"a":{"type":"bloom","value":"v"},"k":{"type":"string","value":"v","ttl":5}}`:                      `"a" has the type "bloom"`,
		"[{\n" + `"bin":"\\x80\\x04",` + "\n" + `"k":"\\x41"}]`:                                             "could be text, or a byte",
	} {
		got := readText(t, text, options{})
		if got.fatal != nil || len(got.Puts) != 1 || len(got.bad) != 1 || !strings.Contains(got.bad[0].Error(), cause) {
			t.Errorf("%s: %d puts, %v, %v", text, len(got.Puts), got.bad, got.fatal)
		}
	}
}

func TestARedisDumpIsKnownThoughItsStartEndsInsideAValue(t *testing.T) {
	long := strings.Repeat("v", 100_000)
	readText(t, `{"k":{"type":"string","value":"`+long+`"}}`, options{}).expect(t, op.Put{Key: "k", Value: long})
	readText(t, `{"a":{"type":"string","value":"b"},"k":{"value":"`+long+`","type":"string"}}`, options{}).
		expect(t, op.Put{Key: "a", Value: "b"}, op.Put{Key: "k", Value: long})
}

func TestOtherJSONIsNotTakenForRedis(t *testing.T) {
	for _, value := range []string{`{"type":"color","value":"red"}`, `{"type":"string","value":"v","help":"h"}`, `{"type":"string"}`, `7`} {
		got := readText(t, `{"a":{"type":"string","value":"v"},"b":`+value+`}`, options{})
		if got.Format != "json" {
			t.Errorf("beside %s, the format is %q: %v", value, got.Format, got.fatal)
		}
	}
	readText(t, "[{\n\"id\":\"1\",\n\"name\":\"Ada\"\n}]", options{}).refusedWhole(t, "--key")
	if got := readText(t, sample(t, "redis-dump.jsonl"), options{Key: "key"}); got.Format != "json" {
		t.Errorf("with --key, the format is %q", got.Format)
	}
}

func TestATTLOfMinusOneIsNoExpiry(t *testing.T) {
	want := []op.Put{{Key: "a", Value: "b"}, {Key: "c", Value: "d", TTL: seconds(30)}}
	readText(t, "key,value,ttl\na,b,-1\nc,d,30\n", options{}).expect(t, want...)
	readText(t, "key,value,ttl\na,b,-1.0\nc,d,30.0\n", options{}).expect(t, want...)
	readText(t, `[{"key":"a","v":"b","ttl":-1},{"key":"c","v":"d","ttl":30}]`, options{Value: "v"}).expect(t, want...)
}
