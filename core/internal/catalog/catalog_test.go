package catalog_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/op"
)

func layoutOf(t *testing.T, c *catalog.Catalog) *catalog.Layout {
	t.Helper()
	l, err := catalog.NewLayout(c, true, nil)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// finish takes all pending changes to their ends, and returns the steps that they reached.
func finish(c *catalog.Catalog, wanted []string) (steps []catalog.Step) {
	for {
		change, pending := c.Pending(wanted)
		if !pending {
			return steps
		}
		steps = append(steps, c.Advance(change, wanted, 0, catalog.NoStep))
	}
}

func TestAMovingKeyIsWrittenToBothHomesBeforeAndAfterReadsSwitch(t *testing.T) {
	c := catalog.New([]string{"old"})
	wanted := []string{"new"}
	for _, want := range []struct {
		step              catalog.Step
		read, alsoWritten string
	}{
		{catalog.DeleteOnly, "old", "new"},
		{catalog.Write, "old", "new"},
		{catalog.Backfill, "old", "new"},
		{catalog.Read, "new", "old"},
		{catalog.NewOnly, "new", ""},
		{catalog.Sweep, "new", ""},
		{catalog.NoStep, "new", ""},
	} {
		change, _ := c.Pending(wanted)
		step := c.Advance(change, wanted, 0, catalog.NoStep)
		l := layoutOf(t, c)
		home := l.Home(catalog.Record("k"))
		second, _ := l.SecondHome(catalog.Record("k"))
		if step != want.step || home.Node != want.read || second.Node != want.alsoWritten {
			t.Errorf("at step %q, %q is read and %q also written; want %+v", step, home.Node, second.Node, want)
		}
	}
	if change, pending := c.Pending(wanted); pending {
		t.Errorf("still %s", change)
	}
}

func TestAnIndexIsBuiltAndRemovedByStepsAndItsIDIsNeverUsedAgain(t *testing.T) {
	c := catalog.New(nil)
	create := func() {
		if _, err := c.AddIndex(&op.IndexCreate{Name: "email", Field: "email"}); err != nil {
			t.Fatal(err)
		}
	}
	create()
	if got, want := finish(c, nil), []catalog.Step{catalog.DeleteOnly, catalog.Write, catalog.Backfill, catalog.Read}; !slices.Equal(got, want) {
		t.Errorf("the build took the steps %q, want %q", got, want)
	}
	c.Indexes[0].Dropped = true
	if got, want := finish(c, nil), []catalog.Step{catalog.Write, catalog.DeleteOnly, catalog.Sweep, catalog.NoStep}; !slices.Equal(got, want) {
		t.Errorf("the removal took the steps %q, want %q", got, want)
	}
	create()
	if c.Indexes[0].Space() == c.Indexes[1].Space() {
		t.Error("the new index has the old one's key space")
	}
}

func TestDefinitionsAddToTheWeightOfTheKeysUnderThem(t *testing.T) {
	c := catalog.New(nil)
	_, indexErr := c.AddIndex(&op.IndexCreate{Name: "tags", Prefix: "user:", Field: "tags", Each: true})
	_, journalErr := c.AddJournal(op.JournalCreate{Name: "users", Prefix: "user:"}, 0, false)
	if err := errors.Join(indexErr, journalErr); err != nil {
		t.Fatal(err)
	}
	finish(c, nil)
	l := layoutOf(t, c)
	keys := []string{"user:1", "user:2", "other"}
	if got := l.IndexWeight(keys); got != 2*32 {
		t.Errorf("the index adds %d, want 32 for each of two keys", got)
	}
	if got := l.JournalWeight(keys); got != 2*2+1 {
		t.Errorf("the journal adds %d, want two rows for each of two keys, and its head", got)
	}
	if _, err := c.AddIndex(&op.IndexCreate{Name: "more", Field: "more", Each: true}); !errors.Is(err, op.ErrTooLarge) {
		t.Errorf("an index under which one key could not be written got %v", err)
	}
}

func TestAnEditLeavesTheCatalogInUseAsItIs(t *testing.T) {
	c := catalog.New(nil)
	if _, err := c.AddIndex(&op.IndexCreate{Name: "email", Field: "email"}); err != nil {
		t.Fatal(err)
	}
	next, err := c.Edited(func(next *catalog.Catalog) error {
		next.Indexes[0].Dropped = true
		return nil
	})
	if err != nil || len(next.Indexes) != 0 || c.Indexes[0].Dropped {
		t.Errorf("got %+v (%v) from %+v; want a copy without the index, which was never begun", next, err, c)
	}
}
