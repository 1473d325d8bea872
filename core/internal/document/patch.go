package document

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ringkv/ringkv/internal/base/fieldpath"
)

var (
	// ErrNotAnInteger and ErrOverflow refuse an addition. They come wrapped, with its path.
	ErrNotAnInteger = errors.New("is not an integer")
	ErrOverflow     = errors.New("would overflow 64 bits")
	// ErrTooLong means that the result would pass the limit.
	ErrTooLong = errors.New("the result is too long")
)

// An edit is what to do to one value: remove it, replace it, add to it, or edit its members.
type edit struct {
	// spelled is the member's name as JSON.
	spelled string
	// replacement is JSON other than an object. "null" removes.
	replacement string
	// path is set in the edits of an addition, which adds by where it has no members.
	path string
	by   int64
	// fault is why the addition, or one below, did not apply to the last value that it met.
	// Of members with one name only the last counts, so it cannot end the pass.
	fault error

	members map[string]*edit
	// order is the members, which an object that lacks them gains in this order.
	order []*edit
	// metIn numbers the last object that had this member.
	metIn int

	// The rest is for the edits of additions, which are numbered in the order of their paths.
	number int
	// created is set if the last object that could have had this member lacked it.
	created bool
	// subscripts holds the members with names such as l[0], by the name before the brackets.
	subscripts map[string][]*edit
	// lookalikes holds the edits below this one that a member of the last object looked like.
	lookalikes map[*edit]lookalike
}

func (e *edit) member(name, spelled string) *edit {
	if e.members[name] == nil {
		e.members[name] = &edit{spelled: spelled}
		e.order = append(e.order, e.members[name])
	}
	return e.members[name]
}

// Merge applies a JSON merge patch (RFC 7396), which is an object, to an object.
// All that the patch does not name stays as it is spelled, white space too.
func Merge(text, patch string, limit int) (string, error) {
	root := &edit{}
	if err := readObject(patch, root.readMerge); err != nil {
		return "", err
	}
	return rewrite(text, root, limit)
}

func (e *edit) readMerge(r reader) error {
	e.replacement, e.members, e.order = "", map[string]*edit{}, nil
	err := r.members(func(name, spelled string) (err error) {
		member := e.member(name, spelled)
		if r.PeekKind() == '{' {
			return member.readMerge(r)
		}
		member.members, member.order = nil, nil
		member.replacement, err = r.value()
		return err
	})
	e.order = slices.DeleteFunc(e.order, (*edit).removes)
	return err
}

func (e *edit) removes() bool { return e.replacement == "null" }

// Add adds to the integers at valid paths, of which none begins another. A missing one counts from 0.
func Add(text string, additions map[string]int64, escapes bool, limit int) (string, error) {
	root := &edit{}
	edits := 0
	for _, path := range slices.Sorted(maps.Keys(additions)) {
		e := root
		names, _ := fieldpath.Split(path, escapes)
		for _, name := range names {
			if e.members == nil {
				e.members = map[string]*edit{}
				e.lookalikes = map[*edit]lookalike{}
			}
			if e.members[name] == nil {
				spelled, _ := jsontext.AppendQuote(nil, name) // a path is UTF-8
				member := e.member(name, string(spelled))
				edits++
				member.number = edits
				e.noteSubscript(name, member)
			}
			e = e.members[name]
			e.path = path
		}
		e.by = additions[path]
	}
	return rewrite(text, root, limit)
}

// A rewriter copies a document with edits, in one pass.
type rewriter struct {
	strings.Builder
	limit   int
	objects int
}

func rewrite(text string, root *edit, limit int) (string, error) {
	w := &rewriter{limit: limit}
	w.Grow(len(text))
	err := readObject(text, func(r reader) error {
		w.WriteString(r.gap())
		err := w.object(r, root)
		w.WriteString(text[r.InputOffset():])
		return err
	})
	if err = cmp.Or(err, root.fault); err == nil && w.Len() > limit {
		err = ErrTooLong
	}
	if w.Len() < w.Cap()/2 { // a result that has shrunk would keep the whole buffer alive
		return strings.Clone(w.String()), err
	}
	return w.String(), err
}

// object edits the object that comes next. New members are laid out like its last.
func (w *rewriter) object(r reader, e *edit) error {
	w.objects++
	this, written := w.objects, false
	// opening is what stands before the first name, and separator before the latest.
	opening, separator, colon := "", ",", ":"
	begin := func(spelled string) {
		if written {
			w.write(separator, spelled, colon)
		} else {
			w.write(opening, spelled, colon)
		}
		written = true
	}
	clear(e.lookalikes)
	w.WriteByte('{')
	end := int(r.InputOffset()) + len(r.gap()) + len("{")
	err := r.members(func(name, spelled string) (err error) {
		separator, colon = r.text[end:int(r.InputOffset())-len(spelled)], r.gap()
		if !strings.Contains(separator, ",") {
			opening, separator = separator, ","+separator
		}
		if e.lookalikes != nil {
			e.noteLookalikes(name, r.PeekKind() == '[')
		}
		member := e.members[name]
		if member != nil && member.removes() {
			_, err = r.value()
		} else {
			begin(spelled)
			err = w.value(r, member)
		}
		end = int(r.InputOffset())
		if member != nil {
			member.metIn = this
			member.created = false
		}
		if err == nil && w.Len() > w.limit {
			return ErrTooLong
		}
		return err
	})
	if err != nil {
		return err
	}
	e.fault = nil
	for _, member := range e.order {
		if member.metIn == this {
			e.fault = cmp.Or(e.fault, member.fault)
		} else if w.Len() <= w.limit {
			begin(member.spelled)
			w.create(member)
		}
	}
	e.fault = cmp.Or(e.fault, e.refuseLookalikes())
	w.WriteString(r.text[end:r.InputOffset()])
	return nil
}

// value edits the value that comes next, or copies it if e is nil.
func (w *rewriter) value(r reader, e *edit) error {
	if e != nil && e.members != nil && r.PeekKind() == '{' {
		return w.object(r, e)
	}
	old, err := r.value()
	switch {
	case err != nil || e == nil:
		w.WriteString(old)
	case e.path == "":
		w.create(e)
	default:
		var sum int64
		sum, e.fault = e.addTo(old)
		w.WriteString(strconv.FormatInt(sum, 10))
	}
	return err
}

func (e *edit) addTo(spelled string) (int64, error) {
	n, err := strconv.ParseInt(spelled, 10, 64)
	switch sum := n + e.by; {
	case e.members != nil || strings.Trim(spelled, "-0123456789") != "":
		return 0, fmt.Errorf("the field %q %w", e.path, ErrNotAnInteger)
	case err != nil || (sum < n) != (e.by < 0):
		return 0, fmt.Errorf("the field %q %w", e.path, ErrOverflow)
	default:
		return sum, nil
	}
}

// create writes what an edit makes of nothing.
func (w *rewriter) create(e *edit) {
	e.created = true
	switch {
	case e.members != nil:
		w.WriteByte('{')
		comma := ""
		for _, member := range e.order {
			w.write(comma, member.spelled, ":")
			w.create(member)
			comma = ","
		}
		w.WriteByte('}')
	case e.path != "":
		w.WriteString(strconv.FormatInt(e.by, 10))
	default:
		w.WriteString(e.replacement)
	}
}

func (w *rewriter) write(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}
