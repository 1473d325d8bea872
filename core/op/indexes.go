package op

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/fieldpath"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// IndexCreate declares an index, which maintenance then builds. Its reply is an
// *Index. The same definition again succeeds, and builds a failed index anew.
type IndexCreate struct {
	Name string `json:"name"`
	// Prefix selects the keys whose values are indexed.
	Prefix string `json:"-"`
	// Field is a dotted path into the JSON value.
	Field  string `json:"field,omitempty"`
	Unique bool   `json:"unique"`
	// Clustered keeps a copy of each record in the index, so a query needs no second read.
	Clustered  bool `json:"clustered"`
	IgnoreCase bool `json:"ignore_case"`
	// Fields, in place of Field, sorts by the first, then the second, and so on.
	Fields FieldList `json:"fields,omitzero"`
	// Each makes an entry for each distinct element of the array at Field.
	Each bool `json:"each,omitempty"`
	// Escapes makes `\.` in a path a dot in a name, and `\\` a backslash.
	Escapes bool `json:"escapes,omitempty"`
}

// A FieldList is two to four dotted paths, and then empty strings.
type FieldList [4]string

var errFieldList = errors.New(`must be a list of 2 to 4 dotted paths, such as ["user","date"]`)

func (l FieldList) paths() []string {
	paths := l[:]
	for len(paths) > 0 && paths[len(paths)-1] == "" {
		paths = paths[:len(paths)-1]
	}
	return paths
}

// MarshalJSON implements json.Marshaler.
func (l FieldList) MarshalJSON() ([]byte, error) { return wire.Marshal(l.paths()) }

// UnmarshalJSON implements json.Unmarshaler.
func (l *FieldList) UnmarshalJSON(raw []byte) error {
	var paths []string
	if json.Unmarshal(raw, &paths) != nil || len(paths) < 2 || len(paths) > len(l) || slices.Contains(paths, "") {
		return errFieldList
	}
	*l = FieldList{}
	copy(l[:], paths)
	return nil
}

// Paths returns the index's field, or its fields.
func (o *IndexCreate) Paths() []string {
	if o.Fields != (FieldList{}) {
		return o.Fields.paths()
	}
	return []string{o.Field}
}

// validatePath checks a dotted path into a JSON value.
func validatePath(what, path string, escapes bool) error {
	if err := within(what, len(path), MaxField); err != nil {
		return err
	}
	names, ok := fieldpath.Split(path, escapes)
	if !ok {
		return Errorf(ErrInvalid, `with "escapes", a backslash in %s must be followed by a dot or another backslash`, what)
	}
	if slices.Contains(names, "") || !utf8.ValidString(path) {
		return Errorf(ErrInvalid, `%s must be a dotted path into the JSON value, such as "email" or "address.city"`, what)
	}
	return nil
}

// Kind implements Op.
func (*IndexCreate) Kind() string { return "index.create" }

// Validate implements Op.
func (o *IndexCreate) Validate() error {
	what, paths := `"field"`, o.Paths()
	if o.Fields != (FieldList{}) {
		switch what = `each of "fields"`; {
		case o.Field != "":
			return Errorf(ErrInvalid, `give "field" or "fields", not both`)
		case o.Each:
			return Errorf(ErrInvalid, `"each" goes with one "field", not with "fields"`)
		case len(paths) < 2:
			return Errorf(ErrInvalid, `"fields" %v`, errFieldList)
		}
	} else if o.Field == "" {
		return Errorf(ErrInvalid, `index.create needs "field", a dotted path into the JSON value such as "address.city", or "fields"`)
	}
	for i, path := range paths {
		if err := validatePath(what, path, o.Escapes); err != nil {
			return err
		}
		if slices.Contains(paths[:i], path) {
			return Errorf(ErrInvalid, `"fields" names %q twice`, path)
		}
	}
	return cmp.Or(ValidateName("the index", o.Name), within(`"prefix"`, len(o.Prefix), MaxKey))
}

func (o *IndexCreate) fields() []field {
	return []field{
		{"name", &o.Name, required}, {"prefix", &o.Prefix, binary | noNull}, {"field", &o.Field, noNull},
		{"unique", &o.Unique, plain}, {"clustered", &o.Clustered, plain}, {"ignore_case", &o.IgnoreCase, plain},
		{"fields", &o.Fields, noNull}, {"each", &o.Each, plain}, {"escapes", &o.Escapes, plain},
	}
}

// IndexList lists the indexes. Its reply is an *Indexes.
type IndexList struct{}

// Kind implements Op.
func (*IndexList) Kind() string { return "index.list" }

// Validate implements Op.
func (*IndexList) Validate() error { return nil }

func (*IndexList) fields() []field { return nil }

// IndexDrop removes an index. Its reply is the *Index as it was.
type IndexDrop struct {
	Name string
}

// Kind implements Op.
func (*IndexDrop) Kind() string { return "index.drop" }

// Validate implements Op.
func (o *IndexDrop) Validate() error { return ValidateName("the index", o.Name) }

func (o *IndexDrop) fields() []field { return []field{{"name", &o.Name, required}} }

// Indexes is the reply to IndexList.
type Indexes struct {
	Indexes []Index `json:"indexes"`
}

// The states of an index. Queries work, and uniqueness is promised, from IndexReady on.
const (
	IndexBuilding = "building"
	IndexReady    = "ready"
	IndexFailed   = "failed"
)

// An Index is a definition and its state.
type Index struct {
	IndexCreate
	State string `json:"state"`
	// Error says why a build failed.
	Error string `json:"error,omitempty"`
}

type plainIndex Index

type indexJSON struct {
	*plainIndex
	prefixJSON
	Paths []string `json:"paths,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (x Index) MarshalJSON() ([]byte, error) {
	j := indexJSON{plainIndex: (*plainIndex)(&x), prefixJSON: splitPrefix(x.Prefix)}
	if x.Escapes {
		j.Paths = x.Paths()
		x.Field = ""
		x.Fields = FieldList{}
	}
	return wire.Marshal(j)
}

// UnmarshalJSON implements json.Unmarshaler.
func (x *Index) UnmarshalJSON(data []byte) error {
	j := indexJSON{plainIndex: (*plainIndex)(x)}
	err := decodeJoined(data, &j, &x.Prefix)
	if len(j.Paths) == 1 {
		x.Field = j.Paths[0]
	} else {
		copy(x.Fields[:], j.Paths)
	}
	return err
}
