package importfile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
)

// A result is all that a file gave.
type result struct {
	Format      string
	Puts        []op.Put
	lines       []int
	bad         []*importfile.RecordError
	fatal       error
	absent      int
	warnings    []string
	definitions []op.Op
}

func read(t testing.TB, file io.Reader, o importfile.Options) (got result) {
	t.Helper()
	o.Now, o.Warn = today, func(text string) { got.warnings = append(got.warnings, text) }
	r, err := importfile.Open(file, o)
	if err != nil {
		return result{fatal: err}
	}
	defer r.Close()
	got.Format = r.Format()
	for record, err := range r.Records() {
		if got.fatal != nil {
			t.Fatalf("reading went on after: %v", got.fatal)
		}
		if bad, ok := errors.AsType[*importfile.RecordError](err); ok {
			got.bad = append(got.bad, bad)
		} else if record.Absent {
			got.absent++
		} else if record.Definition != nil {
			got.definitions = append(got.definitions, record.Definition)
		} else if got.fatal = err; err == nil {
			got.Puts, got.lines = append(got.Puts, record.Put), append(got.lines, record.Line)
		}
	}
	return got
}

func (got result) expect(t *testing.T, want ...op.Put) {
	t.Helper()
	if got.fatal != nil || len(got.bad) > 0 {
		t.Fatalf("refused: %v %v", got.bad, got.fatal)
	}
	if diff := cmp.Diff(want, got.Puts); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

const jsonType = "application/json"

func seconds(n float64) op.TTL { return op.TTL(n * float64(time.Second)) }

var today, until = time.Unix(1800000000, 0), time.Unix(2200000000, 0)

var samples = []struct {
	file, format string
	options      importfile.Options
	lines        []int
	want         []op.Put
}{
	{"ringkv.jsonl", "ringkv", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich", TTL: op.Never},
		{Key: "\xff\x00", Value: "\x80\x81", Expires: time.Date(2040, 1, 31, 12, 0, 0, 25e7, time.UTC), Type: "image/png", Meta: []byte(`{"by":"me"}`)},
		{Key: "empty", TTL: op.Never},
	}},
	{"workers.json", "workers", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich", Expires: until},
		{Key: "logo", Value: "\x80\x81", Meta: []byte(`{"by":"me"}`)},
		{Key: "word", Value: "test", TTL: seconds(600)},
	}},
	{"consul.json", "consul", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich"}, {Key: "dir/"}, {Key: "lock", Value: "\x80\x81", Meta: []byte(`{"flags":18446744073709551615}`)},
	}},
	{"etcd.json", "etcd", importfile.Options{}, []int{1, 1}, []op.Put{{Key: "city", Value: "Zürich"}, {Key: "empty"}}},
	{"dynamodb.jsonl", "dynamodb", importfile.Options{Key: "id", Expires: "until"}, []int{1, 2}, []op.Put{
		{Key: "007", Value: `{"id":"007","n":12345678901234567890.10,"until":2200000000}`, Type: jsonType, Expires: until},
		{Key: "8", Value: `{"id":8,"m":{"l":[null,false,"Zürich"],"s":[1,2]}}`, Type: jsonType},
	}},
	{"scan.json", "dynamodb", importfile.Options{Key: "id", Value: "body"}, []int{3, 4}, []op.Put{{Key: "a", Value: "\x80\x81"}, {Key: "b", Value: "Zürich"}}},
	{"batch-write.json", "dynamodb", importfile.Options{Key: "id", Value: "city"}, []int{3, 4}, []op.Put{{Key: "a", Value: "Zürich"}, {Key: "b", Value: "Bern"}}},
	{"redis-dump.jsonl", "redis", importfile.Options{}, []int{1, 2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich"}, {Key: "cart:9", Value: "007", TTL: seconds(120)},
		{Key: "team", Value: `{"lead":"Zoë","size":"4"}`, Type: jsonType}, {Key: "queue", Value: `["a","b"]`, Type: jsonType, TTL: seconds(1900000000)},
	}},
	{"redis-dump-load.json", "redis", importfile.Options{}, []int{2, 3, 4, 5}, []op.Put{
		{Key: "city", Value: "Zürich"}, {Key: "cart:9", Value: `{"n": 1}`, Expires: until.Add(500 * time.Millisecond)},
		{Key: "kept", Value: ""}, {Key: "scores", Value: `[["ada",1.5]]`, Type: jsonType, TTL: seconds(2.125)},
	}},
	{"rdb.json", "redis", importfile.Options{}, []int{2, 3, 4, 5, 6}, []op.Put{
		{Key: "city", Value: "Zürich", Expires: until}, {Key: "queue", Value: `["a","b"]`, Type: jsonType},
		{Key: "tags", Value: `["x"]`, Type: jsonType}, {Key: "team", Value: `{"lead":"Zoë"}`, Type: jsonType},
		{Key: "scores", Value: `[{"member":"ada","score":1.5}]`, Type: jsonType},
	}},
	{"rdbtools.json", "rdbtools", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich"}, {Key: "team", Value: `{"lead":"Ada"}`, Type: jsonType}, {Key: "queue", Value: `["a","b"]`, Type: jsonType},
	}},
	{"vercel.env", "env", importfile.Options{}, []int{2, 3, 4, 5, 6, 7}, []op.Put{
		{Key: "CITY", Value: "Zürich"}, {Key: "EMPTY"}, {Key: "FOLDER", Value: `C:\temp\`}, {Key: "NOTE", Value: `say \"hi\"`},
		{Key: "PEM", Value: "one\ntwo"}, {Key: "THEME", Value: `{"ink":"#222","size":2}`},
	}},
	{"records.jsonl", "json", importfile.Options{Key: "id"}, []int{1, 2}, []op.Put{
		{Key: "7", Value: `{"id":7,"city":"Zürich","n":1.50}`, Type: jsonType}, {Key: "008", Value: `{"id":"008","tags":[null,true]}`, Type: jsonType},
	}},
	{"pairs.csv", "csv", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich", TTL: seconds(3600)}, {Key: "007", Value: "0042"}, {Key: "note", Value: "one, two\nsay \"hi\"", TTL: seconds(90)},
	}},
	{"pairs.tsv", "tsv", importfile.Options{}, []int{2, 3}, []op.Put{{Key: "city", Value: "Zürich"}, {Key: "007", Value: "1,5"}}},
	{"rows.csv", "csv", importfile.Options{Key: "id"}, []int{2, 3}, []op.Put{
		{Key: "007", Value: `{"id":"007","name":"Zoë","zip":"01234"}`, Type: jsonType},
		{Key: "008", Value: `{"id":"008","name":"Lee, A","zip":"99501"}`, Type: jsonType},
	}},
	{"export.csv", "csv", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "=sum", Value: "'x", TTL: op.Never, Type: "text/plain", Meta: []byte(`{"a":1}`)},
		{Key: "\xff\x00", Value: "a\r\nb", TTL: op.TTL(59998 * time.Millisecond)},
		{Key: "'plain", Value: "b", TTL: op.Never},
	}},
	{"object.json", "json", importfile.Options{}, []int{2, 3, 4}, []op.Put{
		{Key: "city", Value: "Zürich"}, {Key: "big", Value: "12345678901234567890.10", Type: jsonType}, {Key: "nested", Value: `{"a":[1,true]}`, Type: jsonType},
	}},
	{"settings.env", "env", importfile.Options{}, []int{2, 3, 4, 5, 6, 8}, []op.Put{
		{Key: "CITY", Value: "café"}, {Key: "BARE", Value: "$CITY/${HOME}"}, {Key: "DOUBLE", Value: "$CITY\n${HOME}"},
		{Key: "SINGLE", Value: `$CITY\n#`}, {Key: "PEM", Value: "one\ntwo"}, {Key: "EMPTY"},
	}},
}

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestSamplesHoweverSaved(t *testing.T) {
	for _, s := range samples {
		clean := sample(t, s.file)
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		for way, text := range map[string]string{
			"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": crlf, "no last line end": strings.TrimSuffix(clean, "\n"), "blank lines": clean + "\n \n",
			"UTF-16LE": utf16(unicode.LittleEndian, crlf), "gzip": zipped(clean), "gzipped UTF-16BE": zipped(utf16(unicode.BigEndian, clean)),
		} {
			t.Run(s.file+"/"+way, func(t *testing.T) {
				for _, format := range []string{"", s.format} {
					options := s.options
					options.Format = format
					got := read(t, iotest.OneByteReader(strings.NewReader(text)), options)
					got.expect(t, s.want...)
					if got.Format != s.format || !cmp.Equal(got.lines, s.lines) {
						t.Errorf("format %s at lines %v, want %s at %v", got.Format, got.lines, s.format, s.lines)
					}
				}
			})
		}
	}
}

func TestOtherSpellings(t *testing.T) {
	pair := op.Put{Key: "a", Value: "b"}
	entry := op.Put{Key: "a", Value: "b", TTL: op.Never}
	for _, c := range []struct {
		text    string
		options importfile.Options
		want    []op.Put
	}{
		{text: "key;value\na;1,5\n", want: []op.Put{{Key: "a", Value: "1,5"}}},
		{text: "sep=;\nkey;value\na;b\n", want: []op.Put{pair}},
		{text: "My settings,\n\nValue,KEY\n,\nb,a\n\n", want: []op.Put{pair}},
		{text: "key, value\na, \"b\"\n", want: []op.Put{pair}},
		{text: "key,value\na, b \n", want: []op.Put{{Key: "a", Value: " b "}}},
		{text: "key,value,ttl,\na,b\n", want: []op.Put{pair}},
		{text: "key,value,encoding\n ,,\n", want: []op.Put{{Key: " ", TTL: op.Never}}},
		{"id,name,end\na,b,2200000000\n", importfile.Options{Key: "ID", Value: "name", Expires: "end"}, []op.Put{{Key: "a", Value: "b", Expires: until}}},
		{text: `[{"Key":"a","Value":"b"}]`, want: []op.Put{pair}},
		{text: `[{"Key":"a","Flags":0,"Value":null,"LockIndex":0}]`, want: []op.Put{{Key: "a"}}},
		{`[{"key":"a","value":"Yg=="}]`, importfile.Options{Format: "consul"}, []op.Put{pair}},
		{`[{"key":"a","value":"Yg=="}]`, importfile.Options{Format: "workers"}, []op.Put{{Key: "a", Value: "Yg=="}}},
		{text: "key,value,expires\na,b,2039-09-18 23:06:40Z\n", want: []op.Put{{Key: "a", Value: "b", Expires: until}}},
		{text: strings.Repeat(`{"key":"a","value":"b"}`+"\r", 2), want: []op.Put{entry, entry}},
		{text: "[]"},
		{text: `{"header":{"cluster_id":1}}`},
		{text: `{"items":[1],"header":"b"}`, want: []op.Put{{Key: "items", Value: "[1]", Type: jsonType}, {Key: "header", Value: "b"}}},
		{text: `{"key":"a","value":"b","size":1,"modified":"2026-01-02T03:04:05Z"}`, want: []op.Put{entry}},
		{text: "{\n \"key\": \"a\",\n \"value\": \"b\"\n}\n{\n \"key\": \"a\",\n \"value\": \"b\"\n}\n", want: []op.Put{entry, entry}},
		{text: strings.Repeat("{\"ringkv_export\":1}\n{\"key\":\"a\",\"value\":\"b\"}\n{\"ringkv_end\":1}\n", 2), want: []op.Put{entry, entry}},
		{
			`{"Items":[{"p":{"S":"a"},"s":{"N":"1"}}],"LastEvaluatedKey":{}}{"Items":[]}`,
			importfile.Options{Key: "p,s", Value: "p"}, []op.Put{{Key: "a:1", Value: "a"}},
		},
		{text: "A='é\né' # c\n", want: []op.Put{{Key: "A", Value: "é\né"}}},
		{text: "A=\uFFFD\n", want: []op.Put{{Key: "A", Value: "\uFFFD"}}},
	} {
		t.Run(c.text, func(t *testing.T) { read(t, strings.NewReader(c.text), c.options).expect(t, c.want...) })
	}
}

func TestCallerMayStop(t *testing.T) {
	for _, s := range samples {
		r, err := importfile.Open(strings.NewReader(sample(t, s.file)), s.options)
		if err != nil {
			t.Fatal(err)
		}
		calls := 0
		r.Records()(func(importfile.Record, error) bool { calls++; return false })
		if calls != 1 {
			t.Errorf("%s: %d records after the caller stopped", s.file, calls-1)
		}
	}
}
