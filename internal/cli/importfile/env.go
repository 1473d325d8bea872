package importfile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/ringkv/ringkv/internal/base/wire"
)

var (
	settingName = regexp.MustCompile(`^\s*(?:export[ \t]+)?([\w./-]+)[ \t]*=`)
	bareComment = regexp.MustCompile(`[ \t]#`)
	// disputedEscape matches an escape that Python's dotenv has and Node's has not.
	disputedEscape = regexp.MustCompile(`\\[\\'"abftv]`)
	sharedEscapes  = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	continuesLine  = regexp.MustCompile(`(^|[^\\])(\\\\)*\\\n`)

	errOpenQuote = errors.New("the value's quote is not closed")
)

// openSettings reads NAME=value as the dotenv libraries of Node and Python both do, with no
// expansion of variables. If they differ on any setting, nothing is stored. It departs from them in
// that a name may hold a slash, a backslash in single quotes is always text, and a valid JSON string
// takes JSON's escapes. A message never shows a line, which may be a secret.
func openSettings(head []byte, m *mapping) (finder, error) {
	if m.options.namesFields() {
		return nil, errors.New("a .env file has no fields for --key, --value or --expires to name")
	}
	fromVercel := isPulledFromVercel(head)
	return func(s *source, emit emit) error {
		file := settings{mapping: m, emit: emit, fromVercel: fromVercel}
		err := s.eachLine(file.readLine)
		if err == nil && file.quote != 0 {
			return atLine(file.current.line, errOpenQuote)
		}
		return err
	}, nil
}

// A settings is one pass over a .env file.
type settings struct {
	mapping    *mapping
	emit       emit
	fromVercel bool
	current    record
	// quote is the one that is open, or 0, and quoted the text since.
	quote  byte
	quoted []byte
}

func (s *settings) readLine(line int, text []byte) error {
	switch {
	case bytes.IndexByte(text, '\r') >= 0:
		return atLine(line, errBareCR)
	case s.quote != 0:
		return s.readQuoted(line, text)
	case isBlankOrComment(text):
		return nil
	}
	r := s.current.reset(line)
	name := settingName.FindSubmatch(text)
	if name == nil {
		return s.emit(r.fail(errors.New("expected NAME=value; a value of several lines must be in quotes")))
	}
	r.add("key", wire.AppendQuote(nil, string(name[1])))
	value := text[len(name[0]):]
	if quoted := bytes.TrimSpace(value); s.fromVercel && isVercelValue(quoted) {
		return s.finish(sharedEscapes.Replace(string(quoted[1 : len(quoted)-1])))
	}
	start := bytes.TrimLeftFunc(value, unicode.IsSpace)
	if len(start) == 0 || start[0] != '"' && start[0] != '\'' {
		return s.finish(bareValue(r, value))
	}
	s.quote = start[0]
	return s.readQuoted(line, start[1:])
}

// readQuoted takes the next text inside quotes, up to the end of its line.
func (s *settings) readQuoted(line int, text []byte) error {
	r := &s.current
	end := closingQuote(text, s.quote)
	if end < 0 {
		s.quoted = append(append(s.quoted, text...), '\n')
		if len(s.quoted) > maxRecord {
			return atLine(r.line, errOpenQuote)
		}
		return nil
	}
	if !isBlankOrComment(text[end+1:]) {
		if r.line < line {
			return atLine(r.line, errOpenQuote)
		}
		r.fail(errors.New("text follows the closing quote; put the whole value in one pair of quotes"))
	}
	value := string(s.quoted) + string(text[:end])
	if s.quote == '"' {
		value = unescape(s.mapping, r, value)
	} else if strings.Contains(value, `\\`) {
		s.mapping.warn(`line %d has \\ in single quotes; both are kept, though Python's dotenv would keep one`, r.line)
	}
	return s.finish(value)
}

func (s *settings) finish(value string) error {
	s.quote = 0
	s.quoted = s.quoted[:0]
	s.current.add("value", wire.AppendQuote(nil, value))
	return s.emit(&s.current)
}

func isBlankOrComment(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) == 0 || text[0] == '#'
}

func closingQuote(text []byte, quote byte) int {
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return i
		} else if text[i] == '\\' && quote == '"' {
			i++
		}
	}
	return -1
}

func bareValue(r *record, value []byte) string {
	if comment := bareComment.FindIndex(value); comment != nil {
		value = value[:comment[0]]
	}
	if value = bytes.TrimSpace(value); bytes.Contains(value, []byte("#")) || bytes.HasPrefix(value, []byte("`")) {
		r.fail(errors.New("a # or an opening ` is text to some programs and syntax to others; put the value in single quotes"))
	}
	return string(value)
}

// unescape reads what stood in double quotes: as a JSON string if it is one, and otherwise as
// far as the two libraries agree.
func unescape(m *mapping, r *record, text string) string {
	shared := sharedEscapes.Replace(text)
	// As \n, a line break would join with a backslash before it.
	if asJSON, err := wire.Unquote([]byte(`"` + strings.ReplaceAll(text, "\n", `\n`) + `"`)); err == nil && !continuesLine.MatchString(text) {
		if asJSON != shared {
			m.warn(`line %d has an escape other than \n and \r; it is read as in JSON, and dotenv libraries may read it otherwise`, r.line)
		}
		return asJSON
	}
	if disputedEscape.MatchString(text) {
		r.fail(errors.New("a backslash here is text to some programs and an escape to others; put the value in single quotes if each is text"))
	}
	return shared
}
