package importfile

// In an export, a large value takes several lines. The entry's own has the value's size in place
// of the value, and each that follows has a part of the bytes, with its offset:
//
//	{"key":"film","ringkv_large":5000000}
//	{"ringkv_part":0,"value64":"..."}
//	{"ringkv_part":786432,"value64":"..."}

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/scratch"
)

const largeField, partField = "ringkv_large", "ringkv_part"

var errNoEntry = errors.New("this is a part of a large value, and the line with its key is missing")

// A part is some of a large value's bytes.
type part struct {
	offset int64
	bytes  string
}

func readPart(r *record) {
	r.markBase64("value64")
	r.part = &part{offset: readCount(r, partField), bytes: r.text("value64")}
}

// readLargeEntry leaves a record that maps to a put of no value.
func readLargeEntry(r *record, o Options) {
	r.largeSize = readCount(r, largeField)
	switch {
	case r.largeSize <= op.MaxValue || r.largeSize > op.MaxLargeValue:
		r.check(largeField, errors.New("must be a size above 4 MiB, and up to 1 GiB"))
	case o.namesFields():
		r.fail(errors.New("--key, --value and --expires cannot choose from a large value"))
	}
	*r.get(largeField) = field{name: "value", raw: []byte(`""`)}
}

func readCount(r *record, name string) int64 {
	count, err := strconv.ParseInt(r.text(name), 10, 64)
	if err != nil {
		r.check(name, errors.New("must be a whole number"))
	}
	return count
}

// An assembler passes records on, but holds that of a large value back until its parts have come.
type assembler struct {
	// pass returns errStopped if no more records are wanted.
	pass func(Record, error) error

	// entry waits for its parts, while there is a file for them.
	entry          Record
	file           *scratch.File
	size, received int64
	// refused is true after a bad record, whose parts need no word each.
	refused bool
}

func (a *assembler) take(r *record, m *mapping) error {
	if r.part != nil {
		return a.takePart(r)
	}
	if err := a.finish(); err != nil {
		return err
	}
	mapped, err := m.apply(r)
	a.refused = err != nil
	if err != nil || r.largeSize == 0 {
		return a.pass(mapped, err)
	}
	a.entry = mapped
	a.size = r.largeSize
	a.received = 0
	a.file, err = scratch.New()
	return err
}

func (a *assembler) takePart(r *record) error {
	length := int64(len(r.part.bytes))
	switch {
	case a.refused:
		return nil
	case a.file == nil:
		return a.refuse(r.line, errNoEntry)
	case r.err != nil || r.part.offset != a.received || a.received+length > a.size:
		cause := cmp.Or(r.err, errors.New("it is not the next one"))
		return a.refuse(a.entry.Line, fmt.Errorf("the part of its large value on line %d is bad: %w", r.line, cause))
	}
	if _, err := a.file.WriteString(r.part.bytes); err != nil {
		return err
	}
	a.received += length
	if a.received < a.size {
		return nil
	}
	defer a.drop()
	a.entry.Large = io.NewSectionReader(a.file, 0, a.size)
	return a.pass(a.entry, nil)
}

// finish refuses a value that still waits for parts.
func (a *assembler) finish() error {
	if a.file == nil {
		return nil
	}
	return a.refuse(a.entry.Line, fmt.Errorf("its large value has only %d of %d bytes", a.received, a.size))
}

func (a *assembler) refuse(line int, cause error) error {
	a.drop()
	a.refused = true
	return a.pass(Record{Line: line}, &RecordError{line, cause})
}

func (a *assembler) drop() {
	if a.file != nil {
		a.file.Close()
		a.file = nil
	}
}
