package importfile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// The format "redis" is any of three dumps that name each key's type:
//
//	redis-dump       {"db":0,"key":"k","ttl":-1,"type":"string","value":"v","size":1}, one a line
//	redis-dump-load  {"k":{"type":"string","value":"v","ttl":9.5,"expireat":1900000000.5}, ...}
//	rdb, in Go       [{"db":0,"key":"k","expiration":"...","type":"list","values":["v"], ...}, ...]
//
// Its finder rewrites each record to a key, a value, and one of these two fields.
const redisTTL, redisExpires = "seconds", "expires"

// redisValueFields says, for each type that can be stored, where rdb puts the value. The others use "value".
var redisValueFields = map[string]string{"string": "value", "list": "values", "set": "members", "hash": "hash", "zset": "entries"}

var (
	redisWrapperFields = []string{"type", "value", "ttl", "expireat"}
	redisRecordFields  = slices.Concat(redisWrapperFields, []string{"db", "key", "size", "encoding", "expiration", "expire", "lru", "lfu"})
	// redisNonKeys are the types of a key that vanished during the dump, and of notes on the dump itself.
	redisNonKeys = []string{"none", "aux", "dbsize", "functions"}
	// lostByte matches the escape that rdb writes in place of a byte that is not UTF-8.
	lostByte = regexp.MustCompile(`[^\\](\\\\)*\\ufffd`)
)

// isRedisRecord reports whether the first object is one of redis-dump's or rdb's.
func (s *survey) isRedisRecord() bool {
	kind := s.first.text("type")
	isRedisType := redisValueFields[kind] != "" || slices.Contains(redisNonKeys, kind)
	return s.scalar("db") && s.scalar("key") && (isRedisType || s.has("encoding") && s.has("size"))
}

// wrapsRedisValues reports whether the object is redis-dump-load's: all of its values have that
// shape, or one has it with an expiry, which would otherwise be lost.
func (s *survey) wrapsRedisValues() bool {
	if s.array {
		return false
	}
	all := len(s.first.fields) > 0
	for i, f := range s.first.fields {
		if i > 0 && !f.raw.IsValid(lenient) { // the survey ends inside it
			break
		}
		inner := surveyOf(f.raw)
		isWrapper := inner.isRedisWrapper()
		if isWrapper && inner.has("ttl", "expireat") {
			return true
		}
		all = all && isWrapper
	}
	return all
}

func (s *survey) isRedisWrapper() bool {
	return !s.array && s.has("value") && s.hasOnly(redisWrapperFields) && redisValueFields[s.first.text("type")] != ""
}

func openRedis(head []byte, m *mapping) (finder, error) {
	if m.options.namesFields() {
		return nil, errRedisFields
	}
	find := findJSON(false, func(s *stream) error { return s.pairs(unwrapRedisValue) })
	if start := surveyOf(head); start.array || start.scalar("key") {
		find = findJSON(startsJSONLines(head), (*stream).objects)
	}
	return func(s *source, emit emit) error {
		dump := redisDump{mapping: m}
		return find(s, func(r *record) error {
			if r.err == nil {
				dump.rewrite(r)
			}
			return emit(r)
		})
	}, nil
}

var errRedisFields = errors.New("a Redis dump names its own keys, values and expiries; leave out --key, --value and --expires")

func unwrapRedisValue(s *stream, r *record) {
	wrapper := r.fields[0].raw
	r.reset(r.line).load(&s.inner, wrapper)
}

// A redisDump is one pass over the records of a dump.
type redisDump struct {
	*mapping
	firstDatabase string
}

// rewrite leaves a record with its key, its value and its expiry.
func (d *redisDump) rewrite(r *record) {
	kind := r.text("type")
	valueField := redisValueFields[kind]
	if slices.Contains(redisNonKeys, kind) {
		r.absent = true
		return
	}
	if valueField == "" {
		r.fail(fmt.Errorf("%.64q has the type %.40q; only strings, hashes, lists, sets and sorted sets can be stored", r.text("key"), kind))
		return
	}
	for _, f := range r.fields {
		if f.name != valueField && !slices.Contains(redisRecordFields, f.name) {
			r.check(f.name, errors.New("is not a field of a Redis dump; check --format"))
		}
	}
	if f := r.get(valueField); f != nil {
		f.name = "value"
	}
	d.inDatabase(r, r.text("db"))
	if kind == "string" {
		markRedisBase64(r)
	} else {
		d.noteCollection(r)
	}
	if r.get("encoding") != nil {
		refuseMatch(r, lostByte, "rdb has replaced bytes that are not UTF-8")
	}
	if r.get("expire") != nil {
		d.warn("the expiries of single fields of a hash are left out; the first is on line %d", r.line)
	}
	addRedisExpiry(r)
	r.fields = slices.DeleteFunc(r.fields, func(f field) bool { return !slices.Contains(d.known, f.name) })
}

// inDatabase marks a record that is not of the dump's first database.
func (d *redisDump) inDatabase(r *record, database string) {
	if d.firstDatabase == "" {
		d.firstDatabase = database
	}
	r.laterDatabase = database != d.firstDatabase
	if r.laterDatabase {
		d.warn("another Redis database begins on line %d; the keys of all are stored side by side", r.line)
	}
}

func (d *redisDump) noteCollection(r *record) {
	d.warn("hashes, lists and sets are stored as JSON; the first is on line %d", r.line)
}

// refuseMatch fails a record whose key or value shows that the dump does not hold its exact bytes.
func refuseMatch(r *record, damage *regexp.Regexp, cause string) {
	for _, f := range r.fields {
		if damage.Match(f.raw) {
			r.fail(fmt.Errorf("in %.64q, %s; redis-dump --base64 keeps such strings exactly", r.text("key"), cause))
		}
	}
}

// markRedisBase64 finds a string of redis-dump --base64, whose "size" is still that of the string itself.
func markRedisBase64(r *record) {
	f := r.get("value")
	if f == nil || f.raw.Kind() != '"' || r.get("encoding") != nil {
		return
	}
	text := r.text("value")
	size, err := strconv.Atoi(r.text("size"))
	if err != nil || !strings.HasSuffix(text, "\n") {
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err == nil && (len(decoded) == size || utf8.RuneCount(decoded) == size) {
		f.raw = wire.AppendQuote(nil, strings.ReplaceAll(text, "\n", ""))
		f.base64 = true
	}
}

// addRedisExpiry prefers a moment to a time to live, which would count from the import.
func addRedisExpiry(r *record) {
	if seconds, err := strconv.ParseFloat(r.text("ttl"), 64); err == nil {
		switch seconds {
		case -1, -0.001: // Redis's "no expiry", which redis-dump-load divides by 1000 and adds to the time
			return
		case 0, -2, -0.002: // the key's last moment, and Redis's "no such key"
			r.absent = true
			return
		}
	}
	for _, name := range []string{"expireat", "expiration"} {
		if f := r.get(name); f != nil {
			r.add(redisExpires, f.raw)
			return
		}
	}
	if f := r.get("ttl"); f != nil {
		r.add(redisTTL, f.raw)
	}
}
