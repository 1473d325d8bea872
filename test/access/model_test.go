package access

// This file is the plain model of who may do what, and the draw of a caller. It shares no code with the server.

import (
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// The keys and prefixes lie close together, so that grants nest, touch and just miss.
var (
	allKeys     = []string{"a", "a:1", "a:x1", "a;", "ab", "b:1", "b:2", "t:a:1", "t:a:x:1", "t:ab:1", "t:b:1", "t:b:x:1", "z"}
	allPrefixes = []string{"", "a", "a:", "a:x", "b:", "b:1", "t:", "t:a", "t:a:", "t:a:x:", "t:ab:", "t:b:"}
	allPatterns = []string{"a:", "b:", "t:{tenant}:", "t:{tenant}:{sub}:", "a:{sub}1", "t:{{tenant}}:"}
	allGroups   = []string{"t:a:", "t:ab:", "t:b:"}
)

// A need is what one grant must allow.
type need struct{ write, history bool }

var (
	toRead     = need{}
	toWrite    = need{write: true}
	toLookBack = need{history: true}
	toRevert   = need{write: true, history: true}
)

func (n need) metBy(g op.Grant) bool {
	return (g.Access == op.AccessWrite || !n.write) && (g.History || !n.history)
}

// rights is what the manual says that a caller may do.
type rights struct {
	identity string
	grants   []op.Grant
	rate     int

	admin, mints, minted, byJWT bool
	// anonymous has no token, and the public grants. refused has a token that is not valid.
	anonymous, refused bool
}

func (r rights) anywhere(n need) bool { return slices.ContainsFunc(r.grants, n.metBy) }

// maxSize is the largest value that a grant with this need allows at a key. It is 0 if there is no such grant.
func (r rights) maxSize(key string, n need) (most int64) {
	for _, g := range r.grants {
		if n.metBy(g) && strings.HasPrefix(key, g.Prefix) {
			most = max(most, cmp.Or(g.MaxSize, op.MaxValue))
		}
	}
	return most
}

func (r rights) may(key string, n need) bool { return r.maxSize(key, n) > 0 }

// separateUnder counts the grants with a need that lie under a prefix, but not under each other.
func (r rights) separateUnder(prefix string, n need) (count int) {
	seen := map[string]bool{}
	for _, g := range r.grants {
		isInside := n.metBy(g) && strings.HasPrefix(g.Prefix, prefix)
		if isInside && !seen[g.Prefix] && !r.may(g.Prefix[:len(g.Prefix)-1], n) {
			count++
		}
		seen[g.Prefix] = seen[g.Prefix] || isInside
	}
	return count
}

// delegate returns the rights of the token that r mints, if r may mint it.
func (r rights) delegate(asked mintRequest) (minted rights, ok bool) {
	if !r.mints || asked.TTL == tooLongToMint || r.rate > 0 && asked.Rate > r.rate {
		return rights{}, false
	}
	minted = rights{identity: r.identity, rate: cmp.Or(asked.Rate, r.rate), minted: true}
	if !r.byJWT {
		minted.identity += "/" + asked.Subject
	}
	for _, g := range asked.Grants {
		most := r.maxSize(g.Prefix, need{write: g.Access == op.AccessWrite, history: g.History})
		if most == 0 || g.MaxSize > most {
			return rights{}, false
		}
		if g.Access == op.AccessWrite && g.MaxSize == 0 && most < op.MaxValue {
			g.MaxSize = most
		}
		minted.grants = append(minted.grants, g)
	}
	return minted, true
}

var (
	placeholder = regexp.MustCompile(`\{\{|\}\}|\{\w+\}`)
	delimiter   = regexp.MustCompile(`\{\w+\}([^}])`)
)

// fill puts claims into a pattern, if they fit.
func fill(pattern string, given claims) (prefix string, fits bool) {
	var delimiters string
	for _, match := range delimiter.FindAllStringSubmatch(pattern, -1) {
		delimiters += match[1]
	}
	fits = true
	prefix = placeholder.ReplaceAllStringFunc(pattern, func(text string) string {
		if text == "{{" || text == "}}" {
			return text[:1]
		}
		value, _ := given[strings.Trim(text, "{}")].(string)
		fits = fits && value != "" && !strings.ContainsAny(value, delimiters+"\n")
		return value
	})
	return prefix, fits
}

const (
	longestMint   = "2h"
	tooLongToMint = "3h"
)

type mintRequest struct {
	Subject string     `json:"subject,omitempty"`
	TTL     string     `json:"ttl"`
	Rate    int        `json:"rate,omitempty"`
	Grants  []op.Grant `json:"grants"`
}

// A holder is a token's or a rule's fields.
type holder struct {
	Name   string     `json:"name"`
	Access op.Access  `json:"access,omitempty"`
	Prefix string     `json:"prefix,omitempty"`
	Grants []op.Grant `json:"grants,omitempty"`
	Rate   int        `json:"rate,omitempty"`
	Mint   string     `json:"mint,omitempty"`
	Claims claims     `json:"claims,omitempty"`
}

func (h holder) rights() rights {
	r := rights{identity: h.Name, grants: h.Grants, rate: h.Rate, mints: h.Mint != ""}
	if h.Grants == nil {
		r.grants = []op.Grant{{Prefix: h.Prefix, Access: h.Access, History: true}}
	}
	return r
}

// A scenario is how a caller comes by its token, and what the model says of it.
type scenario struct {
	// Public and Rules are in the store whoever calls.
	Public []op.Grant
	Rules  []holder
	// The caller has the token Literal, unless it has Token or JWT. With Mint, it has what that one mints.
	Literal string
	Token   *holder
	JWT     claims
	Mint    *mintRequest

	rights rights
}

// dice make every choice, so that a seed repeats a run.
type dice struct{ *rand.Rand }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) grants(most int, prefixes []string) (grants []op.Grant) {
	for range 1 + d.IntN(most) {
		g := op.Grant{Prefix: pick(d, prefixes...), Access: pick(d, op.AccessRead, op.AccessWrite), History: d.oneIn(2)}
		if g.Access == op.AccessWrite {
			g.MaxSize = pick[int64](d, 0, 16, 64)
		}
		grants = append(grants, g)
	}
	return grants
}

// holder draws a rate that no run uses up.
func (d dice) holder(name string, prefixes []string) holder {
	return holder{Name: name, Grants: d.grants(4, prefixes), Rate: pick(d, 0, 5000), Mint: pick(d, "", longestMint, longestMint)}
}

func (d dice) mintRequest(by rights) mintRequest {
	prefixes := slices.Clone(allPrefixes)
	for _, g := range by.grants { // most requests should be near what the minter has
		prefixes = append(prefixes, slices.Repeat([]string{g.Prefix}, 6)...)
	}
	asked := mintRequest{TTL: pick(d, "1h", "1h", longestMint, tooLongToMint), Rate: pick(d, 0, 0, 4000, 6000), Grants: d.grants(2, prefixes)}
	if !by.byJWT {
		asked.Subject = "drawn"
	}
	return asked
}

func (d dice) scenario() scenario {
	s := scenario{Rules: []holder{d.holder("all", allPatterns), d.holder("team", allPatterns)}}
	s.Rules[0].Claims = claims{"aud": "shop"}
	s.Rules[1].Claims = claims{"aud": "shop", "team": []string{"ops", "dev"}}
	for range 2 {
		s.Public = append(s.Public, op.Grant{Prefix: pick(d, allPrefixes[1:]...), Access: op.AccessRead})
	}

	switch kind := d.IntN(20); {
	case kind == 0:
		s.Literal = adminToken
		everything := op.Grant{Access: op.AccessWrite, History: true, MaxSize: op.MaxLargeValue}
		s.rights = rights{identity: "(admin)", admin: true, grants: []op.Grant{everything}}
	case kind == 1:
		s.Literal = pick(d, "wrong", "rkv_wrong", "rkv_seeder.wrong", "rkv_all.wrong")
		s.rights = rights{refused: true}
	case kind < 4:
		s.rights = rights{anonymous: true, grants: s.Public}
	case kind < 6:
		s.Token = &holder{Name: "plain", Access: pick(d, op.AccessRead, op.AccessWrite), Prefix: pick(d, allPrefixes...)}
		s.rights = s.Token.rights()
	case kind < 14:
		s.Token = new(d.holder("granted", allPrefixes))
		s.rights = s.Token.rights()
	default:
		s.JWT = d.claims()
		s.rights = s.rightsOfJWT()
	}
	if d.oneIn(2) {
		d.mintIfAble(&s)
	}
	return s
}

func (d dice) claims() claims {
	drawn := claims{
		"sub":    pick(d, "x", "x", "x", "a", "x:"),
		"tenant": pick(d, "a", "ab", "b", "{sub}"),
		"team":   pick[any](d, nil, "sales", "ops", []string{"sales", "dev"}),
	}
	if d.oneIn(5) {
		drawn["tenant"] = pick[any](d, nil, "", "a:x", "a\n", 7, []string{"a"})
	}
	return drawn
}

func (s scenario) rightsOfJWT() rights {
	rule := s.Rules[0]
	if _, isList := s.JWT["team"].([]string); isList || s.JWT["team"] == "ops" {
		rule = s.Rules[1]
	}
	r := rule.rights()
	r.identity += "/" + s.JWT["sub"].(string)
	r.byJWT = true
	r.grants = slices.Clone(r.grants)
	for i, g := range r.grants {
		prefix, fits := fill(g.Prefix, s.JWT)
		if !fits {
			return rights{refused: true}
		}
		r.grants[i].Prefix = prefix
	}
	return r
}

func (d dice) mintIfAble(s *scenario) {
	for range 100 {
		asked := d.mintRequest(s.rights)
		if minted, ok := s.rights.delegate(asked); ok {
			s.Mint = &asked
			s.rights = minted
			return
		}
	}
}
