package importfile_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ringkv/ringkv/internal/cli/importfile"
)

func TestBadRecordIsNamedAndReadingGoesOn(t *testing.T) {
	item := `{"Item":{"id":{"S":"a"}}}` + "\n"
	for _, c := range []struct {
		before, after string
		options       importfile.Options
		bad           []string
	}{
		{`{"key":"a","value":"b"}` + "\n", "\n" + `{"key":"z","value":"b"}`, importfile.Options{}, []string{
			`{"key":"k","value":`, `{"key":"k","size":1}`, `{"key":"k","value":"\ud800"}`, `{"key":"k","value":"v","tll":1}`,
			`{"key":"k","value":"v","value64":"dg=="}`, `{"key":"k","Key":"l","value":""}`, `{"key":"","value":""}`, `{"key":"k","value":""} 1`,
		}},
		{`[{"key":"a","value":"b"},` + "\n", `,{"key":"z","value":"b"}]`, importfile.Options{}, []string{
			`1`, `{"key":"k","value":null}`, `{"key":"k","value":"!","base64":true}`, `{"key":"k","value":"","base64":"yes"}`,
			`{"key":"k","value":"","expiration":2200000000000}`, `{"key":"k","value":"","expiration":60}`, `{"key":"k","value":"","metadata":1}`,
		}},
		{`[{"key":"a","flags":0},` + "\n", `,{"key":"z"}]`, importfile.Options{}, []string{`{"key":"k","value":"not base64"}`, `{"key":"k","flags":-1}`}},
		{`{"kvs":[{"key":"YQ=="},` + "\n", `,{"key":"eg=="}]}`, importfile.Options{}, []string{`{"value":"YQ=="}`}},
		{item, "\n" + `{"Item":{"id":{"S":"z"}}}`, importfile.Options{Key: "id"}, []string{
			`{"Item":{"di":{"S":"k"}}}`, `{"Item":{"id":"k"}}`, `{"Item":{"id":{"N":"1,5"}}}`, `{"Item":{"id":{"BOOL":true}}}`, `{"Item":`,
		}},
		{`{"id":"a"}` + "\n", "\n" + `{"id":"z"}`, importfile.Options{Key: "id"}, []string{`{"id":null}`, `{"id":[1]}`, `{"ID":"k"}`, `{"id":"k","id":"l"}`, `{"id":`, `7`}},
		{`[{"id":{"S":"a"}},` + "\n", `,{"id":{"S":"z"}}]`, importfile.Options{Key: "id"}, []string{
			`{"id":"k"}`, `7`, `{"DeleteRequest":{"Key":{"id":{"S":"k"}}}}`, `{"plain":1,"map":{"M":{"id":{"S":"k"}}}}`,
		}},
		{"key,value,ttl\na,b,\n", "\nz,b,\n", importfile.Options{}, []string{
			"k", "k,1,5,60", "k,v,soon", "k,v,1.000", `k,5" disk,`, ",v,", "k ,v,", "key,value,ttl", strings.Repeat("k", 513) + ",v,",
		}},
		{"key,value,encoding\na,b,\n", "\nz,b,\n", importfile.Options{}, []string{"k,v,hex", "!,!,base64", "k,v"}},
		{`{"a":"b",` + "\n", `,"z":"b"}`, importfile.Options{}, []string{`"k":null`, `"":"v"`}},
	} {
		for _, bad := range c.bad {
			got := read(t, strings.NewReader(c.before+bad+c.after), c.options)
			if line := 1 + strings.Count(c.before, "\n"); got.fatal != nil || len(got.Puts) != 2 || len(got.bad) != 1 || got.bad[0].Line != line {
				t.Errorf("%.60s: want two records and line %d refused, got %d, %v, %v", bad, line, len(got.Puts), got.bad, got.fatal)
			}
		}
	}
}

func TestRefusedFileNamesTheCause(t *testing.T) {
	rows := "key,value\n" + strings.Repeat("key0,value\n", 9998)
	id := importfile.Options{Key: "id"}
	for _, c := range []struct {
		text    string
		options importfile.Options
		cause   string
	}{
		{text: "", cause: "empty"},
		{"a=b", importfile.Options{Format: "xml"}, "--format"},
		{"a=b", importfile.Options{Format: "env", Key: "id"}, "--key"},
		{text: `[{"key":"a","value":"test"}]`, cause: "--format"},
		{text: `{"key":"a","value":"b"}`, cause: "--format"},
		{text: "{\"id\":1}\n{\"id\":2}\n", cause: "--key"},
		{text: "[1,2]", cause: "array"},
		{text: "{\n\"a\":1,\n\n\"b\" 2}", cause: "line 4"},
		{text: `[{"key":"a","value":"b"}`, cause: "cut short"},
		{text: `{"ringkv_export":4}`, cause: "upgrade"},
		{text: `{"ringkv_export":2}` + "\n" + `{"op":"purge","all":true}`, cause: "line 2: an export defines only"},
		{text: `{"ringkv_export":2}` + "\n" + `{"op":"index.create","name":"a","field":"b","uniq":true}`, cause: "uniq"},
		{text: `{"ringkv_export":2}` + "\n" + `{"op":"journal.create","name":"a","keep":"1s"}`, cause: "keep"},
		{text: "{\"ringkv_export\":1}\n{\"key\":\"a\",\"value\":\"\"}\n", cause: "cut short"},
		{text: "{\"ringkv_export\":1}\n{\"ringkv_end\":1}\n", cause: "cut short"},
		{text: "{\"ringkv_export\":1}\n{\"ringkv_export\":1}\n{\"ringkv_end\":0}", cause: "cut short"},
		{text: `{"kvs":[{"key":"YQ=="}],"more":true,"count":2}`, cause: "cut short"},
		{text: `{"header":{"cluster_id":1},"count":2}`, cause: "--count-only"},
		{text: `{"Item":{"id":{"S":"a"}}}`, cause: "--key"},
		{`{"Items":[{"id":{"S":"a"}}],"NextToken":"x"}`, id, "cut short"},
		{text: "a,b\nc,d\n", cause: "header"},
		{text: "a,b\nkey,value\n", cause: "line 1"},
		{text: "key,value,tll\n", cause: "tll"},
		{text: "key,value,value\n", cause: "two columns"},
		{text: "key,value\ra,b\r", cause: "carriage return"},
		{text: "key,value,ttl\ra,\"b\nc\",\r", cause: "carriage return"},
		{text: "// from last week\n[]", cause: "comment"},
		{text: "A=1\rB=2\r", cause: "carriage return"},
		{text: "key,value\na,\"b\nc,d\n", cause: "line 2"},
		{text: "A=\"b\nC=\"d\"\n", cause: "line 1"},
		{text: "key,value\na,caf\xe9\n", cause: "line 2: the text is not UTF-8"},
		{text: rows + "a,caf\xe9\n", cause: "line 10000: the text is not UTF-8"},
		{text: "\uFEFFA=caf\xe9\n", cause: "UTF-8"},
		{text: utf16(unicode.LittleEndian, "A=b")[2:], cause: "byte order mark"},
		{text: utf16(unicode.LittleEndian, "A=b") + "\x00\xd8c\x00", cause: "UTF-16"},
		{text: strings.TrimSuffix(zipped(rows), "\x00"), cause: "cut short"},
	} {
		got := read(t, strings.NewReader(c.text), c.options)
		if got.fatal == nil || !strings.Contains(got.fatal.Error(), c.cause) {
			t.Errorf("%.60q: got %v, want an error with %q", c.text, got.fatal, c.cause)
		}
		for _, put := range got.Puts {
			if strings.HasPrefix(put.Value, "caf") {
				t.Errorf("%.60q: a part of the damaged record was read", c.text)
			}
		}
	}
}
