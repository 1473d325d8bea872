package importfile

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	startsJSON   = regexp.MustCompile(`^(\{|\[\s*([\[\]{"\d]|$))`)
	startsEnv    = regexp.MustCompile(`^(#.*\n\s*)*(export[ \t]+)?[\w./-]+[ \t]*=`)
	onlyComments = regexp.MustCompile(`^(#.*\s*)+$`)
	prefacedJSON = regexp.MustCompile(`^\s*((//|#|\x60{3}).*\s+)+[\[{]`)
	etcdHeader   = regexp.MustCompile(`^\{[^{}]*"(cluster_id|raft_term)"`)
	holdsItem    = regexp.MustCompile(itemPattern)
)

// detect tells the format by the start of a file. For any table it says "csv".
func detect(head []byte, o Options) (string, error) {
	switch head = bytes.TrimSpace(head); {
	case startsJSON.Match(head):
		return detectJSON(head, o)
	case !o.namesFields() && !bytes.HasPrefix(head, []byte("sep=")) && (startsEnv.Match(head) || onlyComments.Match(head)):
		return "env", nil
	}
	return "csv", nil
}

func detectJSON(head []byte, o Options) (string, error) {
	s := surveyOf(head)
	dump := s.dump()
	switch key, _, _ := strings.Cut(o.Key, ","); {
	case !o.namesFields() && (s.isRedisRecord() || s.wrapsRedisValues()):
		return "redis", nil
	case s.has(startField, endField, largeField), slices.Contains([]string{`"index.create"`, `"journal.create"`}, string(s.raw("op"))):
		return "ringkv", nil
	case !s.array && (s.raw("kvs").Kind() == '[' || etcdHeader.Match(s.raw("header"))):
		return "etcd", nil
	case dump != "" && (s.array || s.several || o.namesFields() || dump == "ringkv" && s.has("key64", "value64", "modified")):
		return dump, nil
	case !o.namesFields() && looksLikeRDBTools(head) && (!s.keyed() || !s.has("value")):
		return "rdbtools", nil
	case s.has("scannedcount", "unprocessedkeys"), !s.scalar(cmp.Or(key, "key")) && looksTyped(head):
		return "dynamodb", nil
	case o.namesFields() && s.marksBase64():
		return "workers", nil
	case o.namesFields():
		return "json", nil
	case s.empty, s.array && s.keyed() && s.fits("workers") && s.plainValue():
		return "workers", nil
	case s.array && s.keyed() && s.fits("workers"):
		return "", errors.New("this could be from Workers KV, whose values are text, or from Consul, whose values are base64; give --format workers or --format consul")
	case s.keyed() && s.fits("ringkv") && (s.several || !s.array && !s.whole && s.has("value")):
		return "ringkv", nil
	case !s.array && !s.several && s.has("value", "size") && (dump != "" || s.keyed() && s.fits("ringkv")):
		return "", fmt.Errorf(`this could be one record, or an object whose names include "key" and "value"; give --format %s or --format json`, cmp.Or(dump, "ringkv"))
	case s.array && s.keyed() && s.has("value") && s.plainValue(), s.array && s.marksBase64():
		return "", fmt.Errorf("the records have %.64q; give --key key to keep each whole, or, if the file is for Workers KV, --format workers", s.names())
	case s.array || s.several:
		return "", s.askForKey()
	case s.wrapped():
		return "", errors.New(`each {"value":...} is ambiguous: it could be the value, or wrap it; give --format workers for the output of wrangler kv bulk get, and --format json for any other file`)
	}
	return "json", nil
}

func firstLine(head []byte) []byte {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), newline)
	return bytes.TrimSpace(first)
}

// startsJSONLines reports whether the first line is one whole object.
func startsJSONLines(head []byte) bool {
	first := jsontext.Value(firstLine(head))
	return first.Kind() == '{' && first.IsValid(lenient)
}

// looksTyped reports whether the text holds a DynamoDB item, or the start of one that is too long to tell.
func looksTyped(head []byte) bool {
	for _, at := range holdsItem.FindAllIndex(head, 10) {
		raw, err := jsontext.NewDecoder(bytes.NewBuffer(head[at[0]:]), lenient).ReadValue()
		if err != nil || new(item).load(&record{}, raw).err == nil {
			return true
		}
	}
	return false
}

// A survey holds the outermost objects at the start of a JSON file, or those of its array.
type survey struct {
	array, empty, several bool
	// first is the first object, which is whole unless the start ends in it. all has the fields of every one.
	first, all record
	whole      bool
}

func surveyOf(head []byte) *survey {
	s := &survey{first: record{anyCase: true}, all: record{anyCase: true}}
	d := jsontext.NewDecoder(bytes.NewBuffer(head), lenient)
	if s.array = d.PeekKind() == '['; s.array {
		_, _ = d.ReadToken() // it is the bracket
		s.empty = d.PeekKind() == ']'
	}
	s.whole = s.first.readObject(d, head) == nil
	s.several = s.whole && d.PeekKind() == '{'
	s.all.fields = slices.Clone(s.first.fields)
	for more := s.several; more; {
		more = s.all.readObject(d, head) == nil
	}
	return s
}

func (s *survey) names() (names []string) {
	for _, f := range s.first.fields[:min(len(s.first.fields), listedNames)] {
		names = append(names, f.name)
	}
	return names
}

func (s *survey) askForKey() error {
	if len(s.first.fields) == 0 {
		return errors.New("the file starts as JSON, but not as objects with fields, or a valid array of them")
	}
	if s.array && !s.several {
		return fmt.Errorf("name the field that holds the key with --key, or give --format rdbtools if the object is a Redis database; it has %.64q", s.names())
	}
	return fmt.Errorf("name the field that holds the key with --key; the records have %.64q", s.names())
}

// raw returns a field of the first object, or nil.
func (s *survey) raw(name string) jsontext.Value {
	if f := s.first.get(name); f != nil {
		return f.raw
	}
	return nil
}

func (s *survey) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.raw(name) != nil })
}

func (s *survey) scalar(name string) bool {
	return s.raw(name).Kind() == '"' || s.raw(name).Kind() == '0'
}
func (s *survey) keyed() bool { return s.scalar("key") || s.scalar("key64") }

// fits reports whether the first object has no field that the format lacks.
func (s *survey) fits(format string) bool {
	return s.hasOnly(formatNamed(format).fields())
}

func (s *survey) hasOnly(known []string) bool {
	return !slices.ContainsFunc(s.first.fields, func(f field) bool { return !slices.Contains(known, strings.ToLower(f.name)) })
}

// dump returns the format that the objects fit and that one of its own fields gives away, or "".
func (s *survey) dump() string {
	for _, marks := range [][]string{
		{"etcd", "create_revision", "mod_revision"},
		{"consul", "flags"},
		{"workers", "base64", "expiration", "expiration_ttl", "metadata"},
		{"ringkv", "key64", "value64", "modified"},
	} {
		if s.keyed() && s.fits(marks[0]) && slices.ContainsFunc(marks[1:], func(name string) bool { return s.all.get(name) != nil }) {
			return marks[0]
		}
	}
	return ""
}

// plainValue reports whether a value is not base64, as each of Consul's is.
func (s *survey) plainValue() bool {
	return slices.ContainsFunc(s.all.fields, func(f field) bool {
		if !strings.EqualFold(f.name, "value") || f.raw.Kind() == 'n' || !f.raw.IsValid(lenient) {
			return false
		}
		text, textErr := unquote(f.raw)
		_, err := base64.StdEncoding.DecodeString(text)
		return textErr != nil || err != nil
	})
}

// marksBase64 reports whether a record says, as those of Workers KV do, that its value stands for bytes.
func (s *survey) marksBase64() bool {
	return s.keyed() && s.has("value") && slices.ContainsFunc(s.all.fields, func(f field) bool { return f.name == "base64" && f.raw.Kind() == 't' })
}

// wrapped reports whether the object's values are like {"value":"text"}, all but those that are null.
func (s *survey) wrapped() (found bool) {
	for _, f := range s.first.fields {
		if f.raw.Kind() == 'n' || !s.whole && found && !f.raw.IsValid(lenient) {
			continue
		}
		inner := surveyOf(f.raw)
		if found = !inner.array && slices.Contains(inner.names(), "value") && inner.fits("workers") && !inner.keyed(); !found {
			return false
		}
	}
	return found
}
