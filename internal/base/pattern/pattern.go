// Package pattern reads prefixes with placeholders, such as "t:{tenant}:user:".
//
// An ASCII delimiter follows each placeholder. A placeholder stands for one or more bytes, none
// of which is a delimiter of that pattern. So a key matches in at most one way, and no match is
// the beginning of another. "{{" and "}}" are literal braces.
package pattern

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Pattern is a parsed prefix. The zero value is the empty prefix.
type Pattern struct {
	// literal comes before the first placeholder.
	literal      string
	placeholders []placeholder
	delimiters   string
}

// A placeholder is a name, and the literal after it, which begins with its delimiter.
type placeholder struct{ name, literal string }

// Parse reads a pattern. Its error reads on from the pattern's name, as in "has a { that is not closed".
func Parse(text string) (Pattern, error) {
	var p Pattern
	var err error
	if p.literal, text, err = cutLiteral(text); err != nil {
		return Pattern{}, err
	}
	for text != "" {
		var next placeholder
		if next.name, text, err = cutName(text); err != nil {
			return Pattern{}, err
		}
		if next.literal, text, err = cutLiteral(text); err != nil {
			return Pattern{}, err
		}
		if next.literal == "" || next.literal[0] >= utf8.RuneSelf {
			return Pattern{}, fmt.Errorf("needs an ASCII delimiter, such as : or /, after {%.64s}", next.name)
		}
		p.placeholders = append(p.placeholders, next)
		p.delimiters += next.literal[:1]
	}
	return p, nil
}

// cutLiteral returns the bytes up to the next placeholder, and the text from there on.
func cutLiteral(text string) (literal, rest string, err error) {
	var b strings.Builder
	for text != "" {
		switch {
		case strings.HasPrefix(text, "{{"), strings.HasPrefix(text, "}}"):
			text = text[1:]
		case text[0] == '{':
			return b.String(), text, nil
		case text[0] == '}':
			return "", "", errors.New("has a } that closes nothing; write a literal one as }}")
		}
		b.WriteByte(text[0])
		text = text[1:]
	}
	return b.String(), "", nil
}

// cutName returns the name of the placeholder with which text begins, and what follows it.
func cutName(text string) (name, rest string, err error) {
	name, rest, closed := strings.Cut(text[1:], "}")
	switch {
	case !closed || strings.Contains(name, "{"):
		return "", "", errors.New("has a { that is not closed; write a literal one as {{")
	case name == "":
		return "", "", errors.New("has a placeholder with no name")
	}
	return name, rest, nil
}

// Literal returns the bytes before the first placeholder, with which every match begins.
func (p Pattern) Literal() string { return p.literal }

// HasPlaceholders reports whether the pattern is more than its Literal.
func (p Pattern) HasPlaceholders() bool { return len(p.placeholders) > 0 }

// Match returns the beginning of key that the pattern matches, which is the key's group.
func (p Pattern) Match(key string) (group string, ok bool) {
	rest, ok := strings.CutPrefix(key, p.literal)
	if !ok {
		return "", false
	}
	for _, next := range p.placeholders {
		length := strings.IndexAny(rest, p.delimiters)
		if length < 1 {
			return "", false
		}
		if rest, ok = strings.CutPrefix(rest[length:], next.literal); !ok {
			return "", false
		}
	}
	return key[:len(key)-len(rest)], true
}

// Under returns the pattern as it applies to the keys under a prefix: the placeholders
// whose values the prefix holds are filled in. ok is false if no such key can match.
func (p Pattern) Under(prefix string) (narrowed Pattern, ok bool) {
	for p.HasPlaceholders() && strings.HasPrefix(prefix, p.literal) {
		rest := prefix[len(p.literal):]
		length := strings.IndexAny(rest, p.delimiters)
		if length < 0 { // the prefix ends inside this placeholder
			break
		}
		if length == 0 {
			return Pattern{}, false
		}
		p.literal += rest[:length] + p.placeholders[0].literal
		p.placeholders = p.placeholders[1:]
	}
	return p, strings.HasPrefix(prefix, p.literal) || strings.HasPrefix(p.literal, prefix)
}

// Quote returns the text that stands for literal bytes in a pattern.
func Quote(literal string) string {
	return strings.NewReplacer("{", "{{", "}", "}}").Replace(literal)
}

// Fill returns the prefix in which each placeholder has the value of its name. A value is
// never expanded again. If one does not fit, the error names its placeholder and not the value.
func (p Pattern) Fill(valueOf func(name string) string) (string, error) {
	prefix := p.literal
	for _, next := range p.placeholders {
		value := valueOf(next.name)
		if value == "" || strings.ContainsAny(value, p.delimiters) || strings.ContainsFunc(value, unicode.IsControl) {
			return "", fmt.Errorf("%q must be a string that is not empty, with no control character and none of %q", next.name, p.delimiters)
		}
		prefix += value + next.literal
	}
	return prefix, nil
}
