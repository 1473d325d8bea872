package transfer

import (
	"errors"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

var emailsByTenant = op.IndexCreate{Name: "emails", Pattern: "t:{tenant}:user:", Field: "email", Unique: true}

// storeOfTenants has two tenants, each with a user of the same address.
func storeOfTenants(t *testing.T, indexes ...op.IndexCreate) *site.Site {
	s := site.Serve(t)
	putAll(s, user("t:acme:user:1", "a@x"), user("t:beta:user:1", "a@x"))
	define(s, indexes)
	return s
}

func definedIndexes(s *site.Site) (definitions []op.IndexCreate) {
	s.Helper()
	indexes, _ := definitionsOf(s)
	for _, x := range indexes {
		definitions = append(definitions, x.IndexCreate)
	}
	return definitions
}

func TestAnIndexByPatternComesBack(t *testing.T) {
	indexes := []op.IndexCreate{emailsByTenant, {Name: "bytes", Pattern: "\xff{{{a}/", Fields: op.FieldList{"a", "b"}}}
	file := export(storeOfTenants(t, indexes...), "--definitions")
	target := site.Serve(t)
	load(target, file, counts{Stored: 2})
	site.Same(target, "the indexes", definedIndexes(target), indexes)
	if _, err := target.Client.Put(t.Context(), user("t:acme:user:2", "a@x")); !errors.Is(err, op.ErrDuplicate) {
		t.Errorf("a duplicate got %v", err)
	}
}

func TestAPatternFollowsThePrefixes(t *testing.T) {
	orders := op.IndexCreate{Name: "orders", Pattern: "t:{tenant}:order:", Field: "n"}
	source := storeOfTenants(t, emailsByTenant, orders)
	file := export(source, "--definitions", "--prefix", "t:acme:user:")
	for _, c := range []struct{ strip, add, wantPrefix, wantPattern string }{
		{strip: "t", add: "{old}", wantPattern: "{{old}}:{tenant}:user:"},
		{strip: "t:acme:", add: "own:", wantPrefix: "own:user:"},
	} {
		target := site.Serve(t)
		load(target, file, counts{Stored: 1}, "--strip-prefix", c.strip, "--prefix", c.add)
		want := emailsByTenant
		want.Prefix = c.wantPrefix
		want.Pattern = c.wantPattern
		site.Same(target, "the indexes without "+c.strip, definedIndexes(target), []op.IndexCreate{want})
	}

	target := site.Serve(t)
	_, log := run(target, 1, file, "import", "--strip-prefix", "t:ac")
	says(target, log, "the index emails", "before its first placeholder")
	site.Same(target, "the records stored without their index", len(entriesOf(target)), 0)
	_, log = run(target, 4, file, "import", "--strip-prefix", "t:acme:order:")
	says(target, log, "the index emails covers no key")
}
