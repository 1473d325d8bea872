package pattern

import (
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatalf("%q %v", text, err)
	}
	return p
}

func TestAKeysGroupIsTheBeginningThatMatches(t *testing.T) {
	for _, c := range []struct{ pattern, key, group string }{
		{"t:{tenant}:user:", "t:acme:user:1", "t:acme:user:"},
		{"t:{tenant}:user:", "t:\xff\x00:user:", "t:\xff\x00:user:"},
		{"t:{tenant}:user:", "t:acme:order:1", ""},
		{"t:{tenant}:user:", "t::user:1", ""},
		{"t:{tenant}:user:", "t:a:b:user:1", ""},
		{"{a}/{b}:", "x/y:z", "x/y:"},
		{"{a}/{b}:", "x:w/y:z", ""},
		{"{{{a}}}", "{x}y", "{x}"},
	} {
		if group, ok := parsed(t, c.pattern).Match(c.key); group != c.group || ok != (c.group != "") {
			t.Errorf("%q in %q: %q, %t", c.key, c.pattern, group, ok)
		}
	}
}

func TestAValueFillsAPlaceholderOnlyIfItReachesNoOtherGroup(t *testing.T) {
	p := parsed(t, "user:{sub}:")
	for value, want := range map[string]string{"42": "user:42:", "{sub}": "user:{sub}:", "a:b": "", "": "", "a\n": "", "a\u0085": ""} {
		if got, err := p.Fill(func(string) string { return value }); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", value, got, err)
		}
	}
}

func TestAMalformedPatternSaysWhy(t *testing.T) {
	for text, cause := range map[string]string{
		"a{b": "not closed", "a{b{c}:": "not closed", "a}": "closes nothing", "a{}:": "no name",
		"a{b}": "delimiter", "{a}{b}:": "delimiter", "{a}é": "delimiter",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAPrefixFillsThePlaceholdersThatItHoldsWhole(t *testing.T) {
	p := parsed(t, "t:{tenant}/{team}:user:")
	for _, c := range []struct {
		prefix, literal string
		isOpen          bool
	}{
		{"", "t:", true},
		{"t:ac", "t:", true},
		{"t:acme/", "t:acme/", true},
		{"t:acme/red:", "t:acme/red:user:", false},
		{"t:acme/red:user:1", "t:acme/red:user:", false},
	} {
		got, ok := p.Under(c.prefix)
		if !ok || got.Literal() != c.literal || got.HasPlaceholders() != c.isOpen {
			t.Errorf("under %q: %+v, %t", c.prefix, got, ok)
		}
	}
	for _, prefix := range []string{"u", "t:/", "t:acme:", "t:acme/red:order:"} {
		if got, ok := p.Under(prefix); ok {
			t.Errorf("under %q: %+v", prefix, got)
		}
	}
}

func TestQuotedBytesAreALiteral(t *testing.T) {
	const literal = "{a}}{{\xff}"
	if got := parsed(t, Quote(literal)+"{b}:").Literal(); got != literal {
		t.Errorf("got %q", got)
	}
}
