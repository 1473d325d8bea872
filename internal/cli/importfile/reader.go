// Package importfile reads files of keys and values: ringkv's own exports, the
// dumps of other stores, tables and settings. It holds one record in memory at
// a time, and refuses what could be read in two ways.
//
// A source turns the file into text, and detect tells its format. A finder then
// cuts the text into records, which are lists of named fields whatever the
// format. One mapping makes a put of each, by the options and by the format's
// row in formats.
package importfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

// Options say how to read a file.
type Options struct {
	// Format is one of Names, or empty to tell it by the content.
	Format string
	// Key, Value and Expires name fields of the records. Key may name several, with commas between.
	Key, Value, Expires string
	// Now is the time by which a DynamoDB TTL is too old to count.
	Now time.Time
	// Warn, if set, hears once of each doubt that does not stop a record.
	Warn func(text string)
}

func (o Options) namesFields() bool { return o.Key != "" || o.Value != "" || o.Expires != "" }

// wholeRecords reports whether each record is itself the value.
func (o Options) wholeRecords() bool { return o.Key != "" && o.Value == "" }

// A Record is a valid put, and the line on which it starts. Its expiry may have passed.
type Record struct {
	Line int
	Put  op.Put
	// Large is the value, in place of the put's own, if it is above 4 MiB. It is valid until the next record.
	Large *io.SectionReader
	// Absent marks, in place of a put, a key that the file says did not exist.
	Absent bool
	// LaterDatabase marks a key of a Redis dump's second or later database. A key of the same name
	// before it is another key, which it must not replace.
	LaterDatabase bool
	// Definition is, in place of a put, an export's *op.IndexCreate or *op.JournalCreate.
	Definition op.Op
}

// A RecordError is one bad record. Reading goes on after it.
type RecordError struct {
	Line int
	Err  error
}

func (e *RecordError) Error() string { return atLine(e.Line, e.Err).Error() }

// Unwrap returns the cause.
func (e *RecordError) Unwrap() error { return e.Err }

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// A finder passes each record of a text to emit, and stops with the error that emit returns.
type finder func(*source, emit) error

// An emit takes a record, which is valid until it returns.
type emit func(*record) error

var errStopped = errors.New("no more records are wanted")

// A Reader reads one file, once.
type Reader struct {
	file    *replay
	find    finder
	mapping *mapping
	// spoiled is true if only the bad records are to be told.
	spoiled bool
}

// Open reads enough of file to tell its format, and to see that it has the fields that o names.
// The caller must close the Reader.
func Open(file io.Reader, o Options) (*Reader, error) {
	if o.Format != "" && formatNamed(o.Format) == nil {
		return nil, fmt.Errorf("unknown --format %q; the formats are %s", o.Format, strings.Join(Names(), ", "))
	}
	r := &Reader{file: &replay{rest: file}}
	if err := r.inspect(o); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) inspect(o Options) error {
	s, head, err := newSource(r.file)
	if err != nil {
		return err
	}
	if len(head) < headSize && len(bytes.TrimSpace(head)) == 0 {
		// An export from DynamoDB has empty parts. Any other empty input is more likely a command that failed.
		if !s.zipped && o.Format != "dynamodb" && o.Format != "env" {
			return errors.New("the file is empty")
		}
		r.mapping, r.find = newMapping(cmp.Or(o.Format, "dynamodb"), o), func(*source, emit) error { return nil }
		r.mapping.warn("the file is empty")
		return nil
	}
	name := o.Format
	if name == "" {
		if name, err = detect(head, o); err != nil {
			return err
		}
	}
	r.mapping = newMapping(name, o)
	if r.find, err = r.mapping.open(head, r.mapping); err != nil {
		return err
	}
	scan := func(emit emit) error { return r.scan(s, emit) }
	switch {
	case o.namesFields():
		return r.mapping.lookForFields(scan)
	case name == "env":
		return scan(func(rec *record) error {
			r.spoiled = r.spoiled || rec.err != nil
			return nil
		})
	case name == "json":
		if err := scan(first(searchedRecords)); errors.Is(err, errSeveral) {
			return err
		}
	}
	return nil
}

// first returns an emit that takes n records.
func first(n int) emit {
	return func(*record) error {
		if n--; n == 0 {
			return errStopped
		}
		return nil
	}
}

// scan finds records until emit returns errStopped.
func (r *Reader) scan(s *source, emit emit) error {
	err := r.find(s, func(rec *record) error {
		s.nextRecord()
		return emit(rec)
	})
	switch {
	case err == nil || errors.Is(err, errStopped):
		return nil
	case s.err != nil: // a parser's complaint about text that broke off would hide the cause
		return s.err
	}
	return err
}

// Format returns the name of the file's format.
func (r *Reader) Format() string { return r.mapping.name }

// Close frees what Open kept of the file's start. It does not close the file.
func (r *Reader) Close() { r.file.close() }

// Records yields the records in order. Any error but a *RecordError is the last.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if r.spoiled {
			r.mapping.warn("nothing is stored, since a line that cannot be read may be the inside of a value")
		}
		records := assembler{pass: func(mapped Record, err error) error {
			if (err != nil || !r.spoiled) && !yield(mapped, err) {
				return errStopped
			}
			return nil
		}}
		defer records.drop()
		s, _, err := newSource(r.file.fromStart())
		if err == nil {
			err = r.scan(s, func(rec *record) error { return records.take(rec, r.mapping) })
		}
		if err != nil {
			yield(Record{}, err)
			return
		}
		_ = records.finish() // it is the last word, wanted or not
	}
}
