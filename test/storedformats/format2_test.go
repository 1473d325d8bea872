package storedformats_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
	"github.com/ringkv/ringkv/store/dynamo"
	"github.com/ringkv/ringkv/test/rig"
)

// issued2 is what a store of format 2 gave its callers, and is random.
type issued2 struct {
	OldToken string `json:"old_token"`
	Token    string `json:"token"`
	// Cursor is that of a reader of the journal who had come to revision 3.
	Cursor  string         `json:"cursor"`
	Changes []op.KeyChange `json:"changes"`
}

const firstOrder = `{"user":"ada","date":2,"tags":["gift","rush"]}`

func longNote() string { return strings.Repeat("0123456789abcdef", 2049) }

func TestFolderOfFormat2(t *testing.T) {
	checkFormat2(t, openFolder(t, "2/folder.zip"), "2/folder-issued.json")
}

func TestTableOfFormat2(t *testing.T) {
	var d dump
	must(t, json.Unmarshal(sample(t, "2/table.json"), &d))
	emulator := rig.StartEmulator(t)
	checkFormat2(t, dynamo.New(d.load(t, emulator).Options(emulator.URL)), "2/table-issued.json")
}

func checkFormat2(t *testing.T, s store.Store, issuedFile string) {
	var given issued2
	must(t, json.Unmarshal(sample(t, issuedFile), &given))
	o := open(t, s, issuedFile)
	o.checkJournal(t, given)
	o.checkOrders(t, []string{"order:\xff", "order:1"}, []string{"order:1"})

	// The rotation's grace ends two hours after it.
	later, err := core.NewManager(nil, core.WithStore(s), core.WithClock(func() time.Time { return written.Add(2 * time.Hour) }))
	must(t, err)
	for m, wantOld := range map[*core.Manager]error{o.Manager: nil, later: op.ErrUnauthorized} {
		_, err := m.Authenticate(t.Context(), given.Token)
		must(t, err)
		if _, err := m.Authenticate(t.Context(), given.OldToken); !errors.Is(err, wantOld) {
			t.Errorf("the old secret got %v, want %v", err, wantOld)
		}
	}

	// Today's writes find what the sample's left: the head, the rows and the index entries.
	equal(t, "the revert", do[op.Reverted](t, o.Manager, &op.Revert{Prefix: new("order:"), To: op.AtRevision(2)}), &op.Reverted{
		Reverted: []string{"order:note", "order:1", "order:\xff"}, Revision: 2,
	})
	equal(t, "the reverted value", do[op.Result](t, o.Manager, &op.Get{Key: "order:note"}).Value, longNote())
	equal(t, "its changes", len(do[op.ChangesPage](t, o.Manager, &op.Changes{Prefix: new("order:"), After: op.AtRevision(7)}).Changes), 3)
	o.checkOrders(t, nil, nil)
}

func (o opened) checkJournal(t *testing.T, given issued2) {
	t.Helper()
	equal(t, "journals", do[op.Journals](t, o.Manager, &op.JournalList{}).Journals, []op.Journal{{
		JournalCreate: op.JournalCreate{Name: "orders", Prefix: "order:", Keep: op.TTL(7 * 24 * time.Hour)}, State: op.JournalReady, Revision: 7,
	}})
	changes := do[op.ChangesPage](t, o.Manager, &op.Changes{Prefix: new("order:"), After: op.AtRevision(1), Values: true}).Changes
	equal(t, "changes", changes, given.Changes)
	var lines []string
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%d %s %s by %s, erased %v", c.Revision, c.Kind, c.Key, c.By, c.Erased))
		equal(t, "the time", c.At, written)
	}
	equal(t, "changes in short", lines, []string{
		"2 put order:note by (admin), erased false",
		"3 put order:1 by shop, erased false", "3 put order:\xff by shop, erased false",
		"4 touch order:1 by shop, erased false",
		"5 delete order:note by (sqs), erased false",
		"6 put order:card by (admin), erased true", "7 delete order:card by (admin), erased true",
	})
	equal(t, "a key's changes after a cursor",
		do[op.ChangesPage](t, o.Manager, &op.Changes{Key: "order:1", Cursor: given.Cursor, Values: true}).Changes, changes[3:4])
	equal(t, "an entry at a revision", do[op.Result](t, o.Manager, &op.Get{Key: "order:1", Revision: new(int64(3))}).Entry, op.Entry{
		Key: "order:1", Value: firstOrder, Size: len(firstOrder), Version: changes[1].Entry.Version, Modified: written, Expires: far,
		Type: "application/json", Meta: json.RawMessage(`{"lang":"de"}`),
	})
	equal(t, "a value whose own change is trimmed", do[op.Result](t, o.Manager, &op.Get{Key: "order:note", Revision: new(int64(1))}).Value, "-42")
	o.refuses(t, core.Owner(), &op.Get{Key: "order:note", Revision: new(int64(0))}, op.ErrGone)
	o.refuses(t, core.Owner(), &op.Get{Key: "order:card", Revision: new(int64(6))}, op.ErrGone)
}

// checkOrders checks Ada's orders by date, and those in the index of tags, which covers order:1 alone.
func (o opened) checkOrders(t *testing.T, byDate, tagged []string) {
	t.Helper()
	equal(t, "by user and date", o.keysOf(t, op.Query{Index: "by-user", Eq: []any{"ada"}}), byDate)
	equal(t, "by tag", o.keysOf(t, op.Query{Index: "tags", Eq: "rush"}), tagged)
	equal(t, "by another tag", o.keysOf(t, op.Query{Index: "tags", Eq: "gift"}), tagged)
}
