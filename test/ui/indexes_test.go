//go:build ui

package ui

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

// matchesAre waits until a query's results are these keys, in order.
func (b *tab) matchesAre(want ...string) {
	b.t.Helper()
	b.await(fmt.Sprint("the matches ", want), func() bool {
		return slices.Equal(want, eval[[]string](b, `[...document.querySelectorAll("td:first-child code")].map((key) => key.textContent)`))
	})
}

func TestIndexIsCreatedListedAndDropped(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "u:1", Value: `{"a":{"b":"X"}}`}, op.Put{Key: "v:1", Value: `{"a":{"b":"X"}}`})
	b := openConsole(t, s.URL)
	b.click("Indexes")
	b.see("no indexes")
	b.fill("Name", "ab")
	b.fill("Key prefix", "u:")
	b.fill("JSON field", "a.b")
	b.click("Unique", "Ignore case", "Create index", "Query ab")
	b.matchesAre("u:1")
	want := op.IndexCreate{Name: "ab", Prefix: "u:", Field: "a.b", Unique: true, IgnoreCase: true}
	if got, err := s.client.Indexes(t.Context()); err != nil || len(got) != 1 || got[0].IndexCreate != want {
		t.Errorf("the store has the indexes %+v, %v", got, err)
	}
	b.click("Drop ab", "Drop index")
	b.see("no indexes")
}

func TestQuery(t *testing.T) {
	s, keys := serve(t), numbered("n%02d", 60)
	s.putMany(len(keys), func(i int) op.Put { return op.Put{Key: keys[i], Value: fmt.Sprintf(`{"f":%d}`, i)} })
	s.put(op.Put{Key: "text", Value: `{"f":"42"}`})
	s.index(op.IndexCreate{Name: "f", Field: "f"})
	b := openConsole(t, s.URL)
	b.click("Indexes", "Query f")
	b.see("61 results")
	b.click("Load more")
	b.matchesAre(append(keys, "text")...)
	b.hasFocus("n50")
	ask := func(value string, want ...string) {
		t.Helper()
		b.fill("Field value", value)
		b.click("Run query")
		b.matchesAre(want...)
	}
	ask(`"42"`, "text")
	ask("42", "n42")
	ask("nothing")
	b.see("No record")
	b.choose("Match", "starts")
	ask("4", "text")
	b.choose("Match", "from")
	b.fill("Before", "11")
	b.click("Reverse")
	ask("8", "n10", "n09", "n08")
}

func TestQueryTellsHowItReadsEachBound(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "half", Value: `{"f":0.5}`}, op.Put{Key: "huge", Value: `{"a":{"f":1},"f":12345678901234567890}`}, op.Put{Key: "zip", Value: `{"f":"007"}`})
	s.index(op.IndexCreate{Name: "f", Field: "f"})
	s.index(op.IndexCreate{Name: "other", Field: "a.f"})
	b := openConsole(t, s.URL)
	b.click("Indexes", "Query f")
	b.see("3 results", "huge\t12345678901234567890\t")
	for _, c := range [][3]string{{".5", "the number 0.5", "half"}, {"007", `the text "007"`, "zip"}, {" 0.5 ", "the number 0.5", "half"}} {
		b.fill("Field value", c[0])
		b.see("Read as: equal to " + c[1])
		b.click("Run query")
		b.matchesAre(c[2])
	}
	b.choose("Match", "from")
	for end, refusal := range map[string]string{"1,000": "Is 1,000 a number?", "many": "two values of one type"} {
		b.fill("Before", end)
		b.click("Run query")
		b.until(fmt.Sprintf(`document.querySelector("[role=alert]")?.innerText.includes(%q)`, refusal))
		b.matchesAre()
	}
	b.click("Query other")
	b.matchesAre("huge")
	b.shows("Field value", "")
	b.click("huge")
	b.addressIs("#keys?key=huge")
	b.find("Download")
}

func TestIndexThatWouldMatchNothingIsMendedOrCalledEmpty(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "u:1", Value: `{"email":"a"}`})
	b := openConsole(t, s.URL)
	b.click("Indexes")
	create := func(name, prefix, field string) {
		b.fill("Name", name)
		b.fill("Key prefix", prefix)
		b.fill("JSON field", field)
		b.click("Create index")
		b.find("Query " + name)
	}
	create("mended", "u:", "$.email ")
	b.see("mended\tu:\temail\t")
	b.hides("Empty")
	create("spaced", "u: ", "email")
	b.see("spaced\tu:␣\temail\t", "Empty")
}

func TestFailedBuildIsToldAndNeedsNoRetyping(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "u:1", Value: `{"f":1}`}, op.Put{Key: "u:2", Value: `{"f":1}`})
	b := openConsole(t, s.URL)
	b.click("Indexes")
	b.fill("Name", "one")
	b.fill("Key prefix", "u:")
	b.fill("JSON field", "f")
	b.click("Unique", "Create index")
	b.pollFor("failed")
	b.until(`!document.querySelector(".success")`)
	b.fill("Index", "one")
	b.click("Run query")
	b.see("its build has failed")
	b.hides("index.list")
	s.must(s.client.Delete(t.Context(), op.Delete{Key: "u:2"}))
	b.click("Edit one", "Create index")
	b.pollFor("ready")
	b.see("one\tu:\tf\tunique")
}

func TestFailedIndexIsMendedAndQueriedThroughALostReply(t *testing.T) {
	onBothFrontsWithTable(t, "/_/index.create", func(s *store, in *standIn, b *tab) {
		s.put(op.Put{Key: "u:1", Value: `{"f":1}`}, op.Put{Key: "u:2", Value: `{"f":1}`})
		s.must(s.client.CreateIndex(s.t.Context(), op.IndexCreate{Name: "one", Field: "f", Unique: true}))
		s.maintain()
		// The first call only learns that the name is taken.
		in.play(func(w http.ResponseWriter, r *http.Request) {
			in.play(in.loseReply)
			in.pass(w, r)
		})
		b.click("Indexes", "Edit one", "Unique", "Create index")
		b.see("may or may not")
		b.shows("JSON field", "f")
		s.maintain()
		b.pollFor("ready")
		b.click("Query one")
		b.matchesAre("u:1", "u:2")
		b.see("2 results")
	})
}

func TestRefusalsNameWhatIsOnThePage(t *testing.T) {
	s := serve(t, guarded)
	s.index(op.IndexCreate{Name: "f", Field: "f"})
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("Indexes")
	b.fill("Name", "bad")
	for typed, refusal := range map[string]string{" ": "one to four JSON fields", "a, a": `JSON field names "a" twice`, "a, b..c": "JSON field must be a dotted path"} {
		b.fill("JSON field", typed)
		b.click("Create index")
		b.see(refusal)
	}

	reader := openConsole(t, s.URL)
	reader.signIn(s.token(op.TokenCreate{Name: "reader", Access: op.AccessRead}))
	reader.click("Indexes")
	reader.fill("Index", "f")
	reader.choose("Field", "second")
	reader.fill("Field 1 equals", "ada")
	reader.click("Run query")
	reader.see("The index has fewer fields")
}

func TestIndexesOnSeveralFieldsAndOnArrays(t *testing.T) {
	s := serve(t, guarded)
	s.put(op.Put{Key: "o1", Value: `{"user":"ada","n":2,"tags":["x","y"]}`}, op.Put{Key: "o2", Value: `{"user":"ada","n":1,"tags":["y"]}`},
		op.Put{Key: "o3", Value: `{"user":"bob","n":3}`})
	b := openConsole(t, s.URL)
	b.signIn(adminToken)
	b.click("Indexes")
	b.fill("Name", "tags")
	b.fill("JSON field", "tags")
	b.click("Each item of an array", "Create index", "Query tags")
	b.see("3 results", "once for each item")
	b.fill("Field value", "x")
	b.click("Run query")
	b.matchesAre("o1")
	b.hides("once for each item")
	b.fill("Name", "orders")
	b.fill("JSON field", "user, n")
	b.click("Create index", "Query orders")
	b.see("orders\t(all keys)\tuser, n\t")
	b.fill("Field value", "ada")
	b.click("Run query")
	b.matchesAre("o2", "o1")
	b.choose("Field", "n")
	b.choose("Match", "from")
	b.fill("user equals", "ada")
	b.fill("Field value", "2")
	b.click("Run query")
	b.matchesAre("o1")

	reader := openConsole(t, s.URL)
	reader.signIn(s.token(op.TokenCreate{Name: "reader", Access: op.AccessRead}))
	reader.click("Indexes")
	reader.fill("Index", "orders")
	reader.choose("Field", "second")
	reader.fill("Field 1 equals", "ada")
	reader.fill("Field value", "1")
	reader.click("Run query")
	reader.matchesAre("o2")
	reader.fill("Index", "tags")
	reader.fill("Field value", "")
	reader.click("Run query")
	reader.see("once for each item")
}

func TestQueryFollowsAnIndexThatIsMadeAgainOrDropped(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "o1", Value: `{"user":"ada","n":1,"city":"Osaka"}`})
	remake := func(o op.IndexCreate) {
		do[op.Index](s, &op.IndexDrop{Name: o.Name})
		s.index(o)
	}
	s.index(op.IndexCreate{Name: "i", Fields: op.FieldList{"user", "n"}})
	b := openConsole(t, s.URL)
	eval[int](b, "window.setTimeout = () => 0, 0") // so that no poll tells the form
	b.click("Indexes", "Query i")
	b.matchesAre("o1")
	b.choose("Field", "n")
	b.fill("user equals", "ada")

	remake(op.IndexCreate{Name: "i", Fields: op.FieldList{"city", "n"}})
	b.click("Run query")
	b.see("has been made again")
	b.offersNone("user equals")
	b.fill("Field value", "Osaka")
	b.click("Run query")
	b.matchesAre("o1")

	b.click("Drop i", "Drop index")
	b.see("no indexes")
	b.matchesAre()
}

func TestFailedIndexOutlivesARefusedEdit(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "u:1", Value: `{"f":1}`}, op.Put{Key: "u:2", Value: `{"f":1}`})
	s.index(op.IndexCreate{Name: "tags", Field: "tags", Each: true})
	do[op.Index](s, &op.IndexCreate{Name: "one", Field: "f", Unique: true})
	s.maintain()
	b := openConsole(t, s.URL)
	b.click("Indexes", "Edit one")
	refused := func(words string) {
		t.Helper()
		b.click("Create index")
		b.see(words)
		s.maintain()
		indexes, err := s.client.Indexes(t.Context())
		want := op.IndexCreate{Name: "one", Field: "f", Unique: true}
		if err != nil || !slices.ContainsFunc(indexes, func(x op.Index) bool { return x.IndexCreate == want }) {
			t.Errorf("the store has the indexes %+v, %v", indexes, err)
		}
	}
	b.fill("JSON field", "a..b")
	refused("must be a dotted path")
	b.fill("JSON field", "g")
	b.click("Each item of an array") // a second such index passes the limit of a transaction
	refused("50")
}

func TestIndexOnANameWithADot(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "site", Value: `{"hits":{"example.com":5}}`})
	b := openConsole(t, s.URL)
	b.click("Indexes")
	b.fill("Name", "hits")
	b.fill("JSON field", `hits.example\.com`)
	b.click(`Read \. as a dot in a name`, "Create index", "Query hits")
	b.see("site\t5\t")
}

func TestIndexWithAPatternIsCreatedAndQueriedWithinAGroup(t *testing.T) {
	s := serve(t)
	s.put(op.Put{Key: "t:a:1", Value: `{"f":1}`}, op.Put{Key: "t:b:1", Value: `{"f":1}`})
	b := openConsole(t, s.URL)
	b.click("Indexes")
	b.fill("Name", "i")
	b.fill("JSON field", "f")
	b.fill("Key prefix", "t:")
	b.fill("Or key pattern", "t:{tenant}:")
	b.click("Unique", "Create index")
	b.see("not both")
	b.fill("Key prefix", "")
	b.click("Create index", "Query i")
	b.see("i\tt:{tenant}:\tf\t")
	b.hasFocus("Within")
	b.fill("Within", "t:b:")
	b.click("Run query")
	b.matchesAre("t:b:1")
}

func TestFailedIndexWithAPatternIsMended(t *testing.T) {
	s := serve(t, guarded)
	s.put(op.Put{Key: "t:a:1", Value: `{"f":1}`}, op.Put{Key: "t:a:2", Value: `{"f":1}`})
	do[op.Index](s, &op.IndexCreate{Name: "i", Pattern: "t:{tenant}:", Field: "f", Unique: true})
	b := openAsAdmin(t, s.URL)
	b.click("Indexes", "Edit i")
	b.shows("Or key pattern", "t:{tenant}:")
	b.click("Unique", "Create index")
	b.pollFor("ready")

	b.click("Sign out")
	b.signIn(s.token(op.TokenCreate{Name: "a", Grants: &op.Grants{{Prefix: "t:a:", Access: op.AccessRead}}}))
	b.fill("Index", "i")
	b.fill("Within", "t:a:")
	b.click("Run query")
	b.see("2 results")
}
