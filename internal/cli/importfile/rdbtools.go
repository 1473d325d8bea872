package importfile

import (
	"regexp"
	"strconv"
)

var (
	// rdb of redis-rdb-tools writes an array with an object for each database. It begins a line
	// before each key and nowhere else, which tells its output from an array of records.
	startsRDBTools = regexp.MustCompile(`^\[(\{\},)*\{\r?\n"`)
	otherLineStart = regexp.MustCompile(`\n[^"]`)
	// escapedByte matches, in JSON, how that rdb spells a byte that is not UTF-8. It spells such text alike.
	escapedByte = regexp.MustCompile(`\\\\x[89A-F][0-9A-F]`)
)

func looksLikeRDBTools(head []byte) bool {
	return startsRDBTools.Match(head) && !otherLineStart.Match(head)
}

// openRDBTools reads `rdb --command json`, which has neither types nor expiries.
func openRDBTools(_ []byte, m *mapping) (finder, error) {
	if m.options.namesFields() {
		return nil, errRedisFields
	}
	return func(s *source, emit emit) error {
		m.warn("this dump holds no expiries, so keys that had one, even a past one, are stored without it")
		dump := redisDump{mapping: m}
		database := 0
		find := findJSON(false, func(s *stream) error {
			return inside(&s.decoder, '[', func() error {
				database++
				return s.pairs(func(*stream, *record) {})
			})
		})
		return find(s, func(r *record) error {
			dump.inDatabase(r, strconv.Itoa(database))
			if kind := r.fields[0].raw.Kind(); kind == '{' || kind == '[' {
				dump.noteCollection(r)
			}
			refuseMatch(r, escapedByte, `a \x and two digits could be text, or a byte that is not UTF-8`)
			return emit(r)
		})
	}, nil
}
