package transfer

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/site"
)

var byEmail = op.IndexCreate{Name: "by-email", Prefix: "users:", Field: "email", Unique: true, IgnoreCase: true}

func user(key, email string) op.Put {
	return op.Put{Key: key, Value: `{"email":"` + email + `"}`, Type: "application/json"}
}

func define(s *site.Site, indexes []op.IndexCreate, journals ...op.JournalCreate) {
	s.Helper()
	for _, o := range indexes {
		_, err := s.Client.CreateIndex(s.Context(), o)
		s.Must(err)
	}
	for _, o := range journals {
		_, err := s.Client.CreateJournal(s.Context(), o)
		s.Must(err)
	}
	s.Server.Await(s, "the definitions to rise", func() bool {
		indexes, journals := definitionsOf(s)
		for _, x := range indexes {
			if x.State == op.IndexBuilding {
				return false
			}
		}
		for _, j := range journals {
			if j.State != op.JournalReady {
				return false
			}
		}
		return true
	})
}

// definitionsOf leaves out the journals' revisions.
func definitionsOf(s *site.Site) ([]op.Index, []op.Journal) {
	s.Helper()
	indexes, err := s.Client.Indexes(s.Context())
	s.Must(err)
	journals, err := s.Client.Journals(s.Context())
	s.Must(err)
	for i := range journals {
		journals[i].Revision = 0
	}
	return indexes, journals
}

func TestDefinitionsComeBackBeforeTheRecords(t *testing.T) {
	source, target := site.Serve(t), site.Serve(t, "KV_STORE=disk")
	putAll(source, user("users:1", "ada@example.com"), op.Put{Key: "flags:beta", Value: "on"})
	plain, log := run(source, 0, "", "export")
	if want := `{"ringkv_export":1}
{"key":"flags:beta","value":"on"}
{"key":"users:1","value":"{\"email\":\"ada@example.com\"}","type":"application/json"}
{"ringkv_end":2}
`; plain != want || log != "2 exported\n" {
		t.Errorf("a plain export is\n%s\nand says %s", plain, log)
	}
	define(source, []op.IndexCreate{
		byEmail,
		{Name: "orders", Prefix: "orders:\xff", Fields: op.FieldList{"user", "at.day"}, Clustered: true},
		{Name: "tags", Prefix: "posts:", Field: "tags", Each: true},
		{Name: "hits", Prefix: "sites:", Field: `hits.example\.com`, Escapes: true},
		{Name: "pairs", Prefix: "sites:", Fields: op.FieldList{`a\.b`, `c\\`}, Escapes: true},
	}, op.JournalCreate{Name: "flags", Prefix: "flags:", Keep: op.TTL(90 * time.Minute)}, op.JournalCreate{Name: "state", Prefix: "\xfe", Keep: op.Never})

	again, log := run(source, 0, "", "export")
	if says(source, log, "leaves out", "--definitions"); again != plain {
		t.Errorf("definitions changed a plain export to\n%s", again)
	}
	file := export(source, "--definitions")
	for range 2 {
		load(target, file, counts{Stored: 2})
	}
	wantIndexes, wantJournals := definitionsOf(source)
	if indexes, journals := definitionsOf(target); !reflect.DeepEqual(indexes, wantIndexes) || !reflect.DeepEqual(journals, wantJournals) {
		t.Errorf("restored %+v and %+v, want %+v and %+v", indexes, journals, wantIndexes, wantJournals)
	}
	if _, err := target.Client.Put(t.Context(), user("users:2", "ADA@example.com")); !errors.Is(err, op.ErrDuplicate) {
		t.Errorf("a duplicate got %v", err)
	}
	if history, err := target.Client.History(t.Context(), op.History{Key: "flags:beta"}); err != nil || len(history.Changes) != 2 {
		t.Errorf("the journal has %+v (%v) of two imports", history, err)
	}
	if second := export(target, "--definitions"); second != file {
		t.Errorf("the second export is\n%s\nand the first\n%s", second, file)
	}
}

func TestDefinitionsFollowThePrefixes(t *testing.T) {
	source, target := site.Serve(t), site.Serve(t)
	putAll(source, user("users:1", "a"), user("users:2", "a"))
	failing := byEmail
	failing.Name = "failing"
	define(source, []op.IndexCreate{{Name: "kept", Prefix: "users:", Field: "email"}, {Name: "other", Prefix: "posts:", Field: "by"}, failing})
	file, log := run(source, 0, "", "export", "--definitions", "--prefix", "users")
	says(source, log, "left out: failing")

	_, log = run(target, 0, file, "import", "--dry-run")
	says(target, log, "would create the index kept")
	load(target, file, counts{Stored: 2}, "--prefix", "old:")
	if indexes, _ := definitionsOf(target); len(indexes) != 1 || indexes[0].Name != "kept" || indexes[0].Prefix != "old:users:" {
		t.Errorf("the indexes are %+v", indexes)
	}
}

func TestNoRecordIsStoredWithoutItsDefinitions(t *testing.T) {
	const file = `{"ringkv_export":2}
{"op":"index.create","name":"by-email","prefix":"users:","field":"email","unique":true}
{"key":"new","value":""}
{"ringkv_end":1}`
	s := site.Serve(t)
	writer := s.As(op.TokenCreate{Name: "app", Access: op.AccessWrite})
	_, log := run(writer, 4, file, "import")
	says(s, log, "line 2", "the index by-email")
	if out, _ := run(writer, 4, "", "export", "--definitions"); out != "" {
		t.Errorf("a refused export wrote %s", out)
	}
	_, log = run(writer, 0, "", "export")
	says(s, log, "leaves out")
	run(s, 2, "", "export", "--definitions", "--format", "csv")

	putAll(s, user("users:1", "a"), user("users:2", "a"))
	_, log = run(s, 1, file, "import")
	says(s, log, "by-email could not be built")
	if _, found := entriesOf(s)["new"]; found {
		t.Error("a record was stored")
	}
	load(writer, strings.Join(slices.Delete(strings.Split(file, "\n"), 1, 2), "\n"), counts{Stored: 1})
}
