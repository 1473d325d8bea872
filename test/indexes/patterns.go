package indexes

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

// Patterns are the cases of indexes by pattern.
var Patterns = site.Cases{
	"GroupsAreApart":       groupsAreApart,
	"OneWinnerInEachGroup": oneWinnerInEachGroup,
	"KeysThatDoNotMatch":   keysThatDoNotMatch,
	"Within":               within,
	"Grants":               grantsOnGroups,
	"Cursors":              cursorsOfGroups,
	"LongestEntry":         longestEntry,
	"BuildAndMove":         buildAndMoveGroups,
	"FailedBuild":          duplicateInOneGroup,
	"Weight":               patternWeight,
	"Definition":           patternDefinition,
}

const (
	tenantUsers = "t:{tenant}:user:"
	acme        = "t:acme:user:"
	beta        = "t:beta:user:"
)

var tenantEmails = op.IndexCreate{Name: "email", Pattern: tenantUsers, Field: "email", Unique: true}

func emailsOf(group string) op.Query { return op.Query{Index: "email", Within: group} }

// A record of one group is no duplicate in another, and never shows in its queries.
// Each kind of unique index gets the same value in groups whose names a careless spelling would confuse.
func groupsAreApart(s *site.Site) {
	tenants := []string{"a", "A", "ab", "a\x00", "\xff", "\xfe"}
	for _, x := range []op.IndexCreate{
		{Name: "plain", Field: "email"},
		{Name: "ignore-case", Field: "email", IgnoreCase: true},
		{Name: "each", Field: "email", Each: true},
		{Name: "fields", Fields: op.FieldList{"email", "role"}},
		{Name: "clustered", Field: "email", Clustered: true},
	} {
		x.Pattern = x.Name + ":{tenant}:"
		x.Unique = true
		build(s, x)
		for _, tenant := range tenants {
			group := x.Name + ":" + tenant + ":"
			s.Fill(group+"1", user("a@x", "dev"), group+"2", user("b@x", "dev"))
			s.Refuses(put(group+"3", user("a@x", "dev")), op.ErrDuplicate)
		}
		s.Do(&op.Purge{Prefix: x.Name + ":" + tenants[0] + ":"})
		finds(s, op.Query{Index: x.Name, Within: x.Name + ":" + tenants[0] + ":"})
		for _, tenant := range tenants[1:] {
			holdsOnlyItsTwo(s, x.Name, x.Name+":"+tenant+":")
		}
	}
}

// holdsOnlyItsTwo checks each form of query on a group whose keys 1 and 2 have a@x and b@x.
func holdsOnlyItsTwo(s *site.Site, index, group string) {
	s.Helper()
	first := group + "1"
	second := group + "2"
	finds(s, op.Query{Index: index, Within: group, Limit: 1}, first, second)
	finds(s, op.Query{Index: index, Within: group, Reverse: true}, second, first)
	finds(s, op.Query{Index: index, Within: group, Eq: "a@x"}, first)
	finds(s, op.Query{Index: index, Within: group, Prefix: new("b")}, second)
	finds(s, op.Query{Index: index, Within: group, Start: "b"}, second)
	finds(s, op.Query{Index: index, Within: group, End: "b"}, first)
	site.Same(s, "the count of "+group, tally(s, op.Query{Index: index, Within: group}), 2)
	s.Refuses(put(group+"3", user("a@x", "dev")), op.ErrDuplicate)
}

func oneWinnerInEachGroup(s *site.Site) {
	build(s, tenantEmails)
	var winners [4]atomic.Int64
	race(s, func(writer int, do func(op.Op) error) {
		tenant := writer % len(winners)
		if do(put(fmt.Sprintf("t:%d:user:%d", tenant, writer), user("wanted@x", "dev"))) == nil {
			winners[tenant].Add(1)
		}
	})
	for tenant := range winners {
		site.Same(s, fmt.Sprint("the winners in group ", tenant), winners[tenant].Load(), 1)
	}

	// One commit may claim a value in two groups, but not twice in one.
	s.Do(txn(put(acme+"1", user("a@x", "dev")), put(beta+"1", user("a@x", "dev"))))
	s.Refuses(txn(put(acme+"2", user("b@x", "dev")), put(acme+"3", user("b@x", "dev"))), op.ErrDuplicate)
}

// Such a key has no entry, fails no build, and costs what it would with no index.
func keysThatDoNotMatch(s *site.Site) {
	tooLong := user(strings.Repeat("x", op.MaxField+1), "dev")
	others := []string{"t:acme:order:1", "t::user:1", "t:a:b:user:1", "t:acme:user", "u:acme:user:1"}
	for _, key := range others {
		s.Fill(key, tooLong)
	}
	build(s, tenantEmails)
	for _, key := range others {
		s.Fill(key, tooLong)
		leavesIndexesAlone(s, key, user("a@x", "dev"))
	}
	s.Refuses(put(acme+"1", tooLong), op.ErrTooLarge)
	s.Fill(acme, user("a@x", "dev"))
	site.Same(s, "the stored entries", stored(s, 1), []string{acme})
}

func within(s *site.Site) {
	build(s, tenantEmails, op.IndexCreate{Name: "plain", Prefix: acme, Field: "email"})
	s.Fill(acme+"1", user("a@x", "dev"))
	for _, count := range []bool{false, true} {
		for _, notAGroup := range []string{"", "t:", "t:acme:", acme + "1", "t::user:", "t:a:b:user:"} {
			s.Refuses(&op.Query{Index: "email", Within: notAGroup, Count: count}, op.ErrInvalid)
		}
		s.Refuses(&op.Query{Index: "plain", Within: acme, Count: count}, op.ErrInvalid)
	}
	s.Refuses(new(emailsOf("t:"+strings.Repeat("x", op.MaxKey)+":user:")), op.ErrTooLarge)
	finds(s, emailsOf(acme), acme+"1")
	finds(s, emailsOf("t:nobody:user:"))
}

// A query of a group needs a grant that covers the group.
func grantsOnGroups(s *site.Site) {
	build(s, tenantEmails)
	s.Fill(acme+"1", user("a@x", "dev"), beta+"1", user("b@x", "dev"))
	tenant := s.As(op.TokenCreate{Name: "acme", Grants: &op.Grants{
		{Prefix: "t:acme:", Access: op.AccessWrite},
		{Prefix: beta + "1", Access: op.AccessRead}, // less than a group
	}})
	tenant.Fill(acme+"2", user("b@x", "dev"))
	finds(tenant, emailsOf(acme), acme+"1", acme+"2")
	site.Same(s, "the count", tally(tenant, emailsOf(acme)), 2)

	ofNeighbour := tenant.Refuses(new(emailsOf(beta)), op.ErrForbidden)
	ofNobody := tenant.Refuses(new(emailsOf("t:nobody:user:")), op.ErrForbidden)
	site.Same(s, "the refusals of a group with records and of one without", ofNeighbour.Message, ofNobody.Message)
	tenant.Refuses(&op.Query{Index: "email", Within: beta, Count: true}, op.ErrForbidden)
}

func cursorsOfGroups(s *site.Site) {
	build(s, tenantEmails)
	s.Fill(acme+"1", user("a@x", "dev"), acme+"2", user("c@x", "dev"), acme+"3", user("e@x", "dev"))
	firstPage := &op.Query{Index: "email", Within: acme, Limit: 1}
	alone := s.Do(firstPage).(*op.Page)

	for tenant := range 8 { // their hashes lie on both sides of acme's
		group := fmt.Sprintf("t:%d:user:", tenant)
		s.Fill(group+"1", user("a@x", "dev"), group+"2", user("b@x", "dev"))
		s.Refuses(&op.Query{Index: "email", Within: group, Cursor: alone.Cursor}, op.ErrInvalid)
		s.Refuses(&op.Query{Index: "email", Within: group, Cursor: alone.Cursor, Count: true}, op.ErrInvalid)
	}
	site.Same(s, "the first page among other groups", s.Do(firstPage).(*op.Page), alone)
	finds(s, op.Query{Index: "email", Within: acme, Cursor: alone.Cursor}, acme+"2", acme+"3")
}

// The group's hash, the longest spelling of four fields and the record's hash must fit an engine's key.
func longestEntry(s *site.Site) {
	build(s, op.IndexCreate{Name: "long", Pattern: "{tenant}:", Fields: op.FieldList{"a", "b", "c", "d"}, IgnoreCase: true})
	text := strings.Repeat("Ⱥ", op.MaxField/4/len("Ⱥ")) // its lower case is a byte longer
	group := strings.Repeat("\xff", op.MaxKey-2) + ":"
	value := fmt.Sprintf(`{"a":%[1]q,"b":%[1]q,"c":%[1]q,"d":%[1]q}`, text)
	s.Fill(group+"1", value, group+"2", value)
	found := follow(s, op.Query{Index: "long", Within: group, Eq: []any{text, text, text, text}, Limit: 1})
	site.Same(s, "the keys", slices.Sorted(slices.Values(keysOf(found))), []string{group + "1", group + "2"})
}

// Two groups get the same values between all steps of a build, and then of a change of nodes.
func buildAndMoveGroups(s *site.Site) {
	groups := []string{acme, beta}
	emails := map[string]string{} // by the end of the key, in both groups
	edits := 0
	edit := func(int) {
		edits++
		id := fmt.Sprint(edits * 7 % 12)
		gone := fmt.Sprint(edits * 5 % 17)
		emails[id] = fmt.Sprintf("%04d@x", edits)
		for _, group := range groups {
			s.Fill(group+id, user(emails[id], "dev"))
			s.Do(&op.Delete{Key: group + gone})
		}
		delete(emails, gone)
	}
	check := func() {
		ids := slices.SortedFunc(maps.Keys(emails), func(a, b string) int { return strings.Compare(emails[a], emails[b]) })
		for _, group := range groups {
			var keys []string
			for _, id := range ids {
				keys = append(keys, group+id)
			}
			finds(s, emailsOf(group), keys...)
			site.Same(s, "the count", tally(s, emailsOf(group)), len(keys))
			s.Refuses(put(group+"new", user(emails[ids[0]], "dev")), op.ErrDuplicate)
		}
	}
	for round := range 20 {
		edit(round)
	}
	s.Do(&tenantEmails)
	s.Refuses(new(emailsOf(acme)), op.ErrIndexNotReady)
	between(s, edit)
	check()

	s = s.Via(s.NewManager([]string{"b", "c", "d", "e"}))
	between(s, func(round int) {
		edit(round)
		check()
	})
	check()
	site.Same(s, "the nodes", len(s.Do(&op.Ring{}).(*op.RingState).Nodes), 4)
}

func duplicateInOneGroup(s *site.Site) {
	s.Fill(acme+"1", user("a@x", "dev"), beta+"1", user("a@x", "dev"), beta+"2", user("a@x", "dev"))
	s.Do(&tenantEmails)
	s.Settle()
	failure := listed(s, "email").Error
	if !strings.Contains(failure, beta+"1") || !strings.Contains(failure, beta+"2") {
		s.Errorf("the build ended with %q, which does not name both keys", failure)
	}
	s.Do(&op.Delete{Key: beta + "2"})
	build(s, tenantEmails)

	s.Do(&op.IndexDrop{Name: "email"})
	s.Settle()
	site.Same(s, "the entries left", slices.Concat(stored(s, 1), stored(s, 2)), nil)
}

// A pattern weighs on all keys under its leading literal, whether they match or not.
func patternWeight(s *site.Site) {
	build(s, tenantEmails)
	puts := func(prefix string, n int) *op.Txn {
		var members []op.Member
		for i := range n {
			members = append(members, put(fmt.Sprint(prefix, i), user(fmt.Sprint(i, "@x"), "dev")))
		}
		return txn(members...)
	}
	const most = op.MaxTxn / 3
	for _, prefix := range []string{acme, "t:acme:order:"} {
		s.Do(puts(prefix, most))
		s.Refuses(puts(prefix, most+1), op.ErrTooLarge)
	}
	s.Do(puts("u:", op.MaxTxn))

	s.Do(&op.IndexCreate{Name: "tags", Pattern: tenantUsers, Field: "tags", Each: true})
	s.Refuses(&op.IndexCreate{Name: "more", Pattern: "t:{tenant}:order:", Field: "tags", Each: true}, op.ErrTooLarge)
	s.Do(&op.IndexCreate{Name: "more", Pattern: "u:{tenant}:", Field: "tags", Each: true})
}

func patternDefinition(s *site.Site) {
	for _, malformed := range []string{"t:", "t:{tenant}", "t:{tenant", "t:{}:", "{a}{b}:"} {
		s.Refuses(&op.IndexCreate{Name: "email", Pattern: malformed, Field: "email"}, op.ErrInvalid)
	}
	s.Refuses(&op.IndexCreate{Name: "email", Pattern: tenantUsers, Prefix: "t:", Field: "email"}, op.ErrInvalid)
	s.Refuses(&op.IndexCreate{Name: "email", Pattern: strings.Repeat("x", op.MaxKey) + "{a}:", Field: "email"}, op.ErrTooLarge)
	s.Do(&op.IndexCreate{Name: "plain", Prefix: "t:", Field: "email"})
	site.Same(s, "the format with a plain index", s.Format(), 1)

	created := s.Do(&tenantEmails)
	site.Same(s, "the format with a pattern", s.Format(), 3)
	s.Do(&tenantEmails)
	s.Refuses(&op.IndexCreate{Name: "email", Prefix: "t:", Field: "email", Unique: true}, op.ErrExists)
	s.Refuses(&op.IndexCreate{Name: "email", Pattern: "t:{tenant}:order:", Field: "email", Unique: true}, op.ErrExists)

	// An earlier release drops the pattern from its export. Without a field, that cannot be imported.
	var released struct{ Field, Fields json.RawMessage }
	spelled, err := json.Marshal(created)
	s.Must(err)
	s.Must(json.Unmarshal(spelled, &released))
	if released.Field != nil || released.Fields != nil {
		s.Errorf("an earlier release would take %s for a plain index", spelled)
	}

	ofBytes := op.IndexCreate{Name: "bytes", Pattern: "\xff{{{a}/", Field: "email"}
	build(s, ofBytes)
	restarted := s.Via(s.NewManager(site.Nodes()))
	site.Same(s, "the definition as it was stored", listed(restarted, "bytes").IndexCreate, ofBytes)
	restarted.Fill("\xff{a/1", user("a@x", "dev"))
	finds(restarted, op.Query{Index: "bytes", Within: "\xff{a/"}, "\xff{a/1")
}
