package importfile

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/ringkv/ringkv/core/op"
)

const (
	// exportFormat is the highest number of a format that this release reads.
	exportFormat = 3
	// largeFormat is named before each large value, and so does not begin an export.
	largeFormat = 3
)

const startField, endField = "ringkv_export", "ringkv_end"

var errNoEnd = errors.New(`the export is cut short: its last line, {"` + endField + `":N}, is missing`)

// An export checks the lines that frame ringkv's own JSON Lines. It takes several files joined, or entries alone.
type export struct {
	// open is true between a first line and its last, where count entries were seen.
	open  bool
	count int
}

func openExport(head []byte, m *mapping) (finder, error) {
	find, err := openObjects(head, m)
	return func(s *source, emit emit) error {
		e, last := export{}, 0
		err := find(s, func(r *record) error {
			switch last, r.anyCase = r.line, true; {
			case r.get(startField) != nil || r.get(endField) != nil:
				return e.frame(r)
			case r.get(partField) != nil:
				readPart(r)
			case r.get(largeField) != nil:
				e.count++
				readLargeEntry(r, m.options)
			case r.get("op") == nil:
				e.count++
			default:
				if err := define(r); err != nil {
					return err
				}
			}
			return emit(r)
		})
		if err == nil && e.open {
			return atLine(last, errNoEnd)
		}
		return err
	}, err
}

// frame takes an export's first or last line.
func (e *export) frame(r *record) error {
	switch number, _ := strconv.Atoi(r.text(startField)); {
	case number > exportFormat:
		return fmt.Errorf("the export has format %d, and this ringkv reads up to %d; upgrade ringkv", number, exportFormat)
	case len(r.fields) > 1:
		return errors.New("the first and the last line of an export have only one field")
	case r.get(endField) != nil:
		if stated := r.text(endField); e.open && stated != strconv.Itoa(e.count) {
			return fmt.Errorf("the export is cut short or was edited: it says %.20s entries and has %d; to import a part of one, remove its first line", stated, e.count)
		}
		e.open = false
	case number < 1:
		return fmt.Errorf("%q must be a format number, such as 1", startField)
	case number == largeFormat:
	case e.open:
		return errNoEnd
	default:
		e.open, e.count = true, 0
	}
	return r.err
}

// define reads the definition of an index or a journal. No other operation may come from a file.
func define(r *record) error {
	form, err := op.ParseForm(r.object())
	if err == nil {
		r.definition, err = form.Op()
	}
	if err != nil {
		return err
	}
	switch r.definition.(type) {
	case *op.IndexCreate, *op.JournalCreate:
		return r.definition.Validate()
	}
	return fmt.Errorf("an export defines only indexes and journals, and has no %s", r.definition.Kind())
}
