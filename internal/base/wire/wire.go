// Package wire holds the rules for carrying any bytes in JSON.
package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal is json.Marshal without the escapes for HTML, which the sizes in this
// package do not allow for.
func Marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	return b.Bytes()[:b.Len()-1], nil
}

// Unmarshal is json.Unmarshal, several times as fast, but names must match in
// case. It takes any JSON in a raw field, since that may be a user's value.
func Unmarshal(data []byte, v any) error {
	return jsonv2.Unmarshal(data, v, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// IsTooDeep reports whether err is the JSON library's refusal of deep nesting, which has no name of its own.
func IsTooDeep(err error) bool {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	return ok && syntax.Err != nil && strings.Contains(syntax.Err.Error(), "max depth")
}

// Compact returns JSON without its white space, or "" if it is not JSON.
func Compact(text []byte) string {
	var b bytes.Buffer
	if len(text) == 0 || json.Compact(&b, text) != nil {
		return ""
	}
	return b.String()
}

// AppendQuote appends text, which is UTF-8, as a JSON string.
func AppendQuote(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // it fails only on other bytes
	return b
}

// AppendField appends "name":"text" or "name64":"base64", as Split would choose.
func AppendField(b []byte, name, s string, maxText int) []byte {
	b = append(append(b, '"'), name...)
	if free := cap(b) - len(b); isShortText(s, min(maxText, free)) {
		return AppendQuote(append(b, `":`...), s)
	}
	size, asText := Size(s, maxText)
	if b = slices.Grow(b, size+len(`64":""}}`)); asText {
		return AppendQuote(append(b, `":`...), s)
	}
	return append(base64.StdEncoding.AppendEncode(append(b, `64":"`...), []byte(s)), '"')
}

// Base64 spells s in the standard alphabet, padded.
func Base64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

// FromBase64 takes either alphabet, padded or not.
func FromBase64(s string) (string, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(s, "-_") {
		encoding = base64.RawURLEncoding
	}
	b, err := encoding.DecodeString(strings.TrimRight(s, "="))
	return string(b), err
}

// Unquote decodes a JSON string. It refuses half a surrogate pair, which
// encoding/json would replace in silence.
func Unquote(raw []byte) (string, error) {
	if len(raw) == 0 || raw[0] != '"' {
		return "", errors.New("must be a string")
	}
	var short [128]byte
	text, err := jsontext.AppendUnquote(short[:0], raw)
	if err != nil {
		return "", errors.New("is not valid Unicode; send such bytes in base64")
	}
	return string(text), nil
}

// EscapedSize returns the length of s as a JSON string, and as a JSON string
// inside another, which is how a reply leaves Lambda. ok is false if s is not UTF-8.
func EscapedSize(s string) (once, twice int, ok bool) {
	if !utf8.ValidString(s) {
		return 0, 0, false
	}
	once, twice = len(s), len(s)
	for i := range len(s) {
		switch c := s[i]; {
		case c > '\\' && c != 0xE2:
		case c == '"' || c == '\\':
			once, twice = once+1, twice+3
		case c == '\n' || c == '\r' || c == '\t' || c == '\b' || c == '\f':
			once, twice = once+1, twice+2
		case c < ' ':
			once, twice = once+5, twice+6
		case c == 0xE2 && (strings.HasPrefix(s[i:], "\u2028") || strings.HasPrefix(s[i:], "\u2029")):
			once, twice = once+3, twice+4
		}
	}
	return once, twice, true
}

// Size returns the bytes that s takes in a reply, and whether it goes as text,
// which it does if it is UTF-8 and takes at most maxText, or no more than base64.
func Size(s string, maxText int) (size int, asText bool) {
	encoded := base64.StdEncoding.EncodedLen(len(s))
	if _, twice, ok := EscapedSize(s); ok && twice <= max(maxText, encoded) {
		return twice, true
	}
	return encoded, false
}

// Split spells s for a pair of fields such as value and value64. One of the two is nil.
func Split(s string, maxText int) (text, encoded *string) {
	if isShortText(s, maxText) {
		return &s, nil
	}
	if _, asText := Size(s, maxText); !asText {
		s = Base64(s)
		return nil, &s
	}
	return &s, nil
}

// isShortText reports whether s is UTF-8, and takes at most maxBytes however it is escaped. That spares computing its size.
func isShortText(s string, maxBytes int) bool {
	return len(s) <= maxBytes/len(`\\u0000`) && utf8.ValidString(s)
}

// Join undoes Split. ok is false if both are nil.
func Join(text, encoded *string) (s string, ok bool, err error) {
	switch {
	case text != nil:
		return *text, true, nil
	case encoded != nil:
		s, err = FromBase64(*encoded)
		return s, true, err
	}
	return "", false, nil
}

// Bytes spells a limit for people: 512 bytes, 1 KiB, 4 MiB + 64 KiB.
func Bytes(n int) string {
	switch {
	case n == 1<<30:
		return "1 GiB"
	case n%(1<<20) == 0:
		return strconv.Itoa(n>>20) + " MiB"
	case n > 1<<20:
		return Bytes(n&^(1<<20-1)) + " + " + Bytes(n%(1<<20))
	case n%(1<<10) == 0:
		return strconv.Itoa(n>>10) + " KiB"
	}
	return strconv.Itoa(n) + " bytes"
}

// Frame is the most bytes that one result or error takes in a reply, beside its key, value, type and meta.
const Frame = 400

// Sizes adds up the Size of each string.
func Sizes(maxText int, texts ...string) (total int) {
	for _, s := range texts {
		size, _ := Size(s, maxText)
		total += size
	}
	return total
}

const (
	// MaxReply is the limit on a reply, after Lambda has escaped it once more.
	MaxReply = 5<<20 + 512<<10
	// ValueRoom is what one value may take of it. The rest is for its key and the headers.
	ValueRoom = MaxReply - 32<<10
)
