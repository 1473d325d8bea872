package op

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/fieldpath"
	"github.com/ringkv/ringkv/internal/base/pattern"
	"github.com/ringkv/ringkv/internal/base/wire"
)

var indexOps = []Op{&IndexCreate{}, &IndexList{}, &IndexDrop{}}

// IndexCreate declares an index, which maintenance then builds. Its reply is an *Index. The same definition again
// succeeds, and builds a failed index anew. Another definition under the same name gets exists.
//
// After an index with Each has failed or been dropped, creating it again gets too_large until maintenance has
// removed the old one.
type IndexCreate struct {
	Name string `op:"name,required" json:"name" schema:"Name"`
	// Prefix selects the keys whose values are indexed. The default is all keys.
	Prefix string `op:"prefix,bytes,notnull" json:"prefix"`
	// Field is a dotted path into the JSON value, such as "address.city".
	Field string `op:"field,notnull,choice" json:"field,omitempty" schema:"FieldPath"`
	// Unique allows only one record for each value, combination of Fields, or array element.
	Unique bool `op:"unique" json:"unique"`
	// Clustered keeps a copy of each record in the index, so that a query reads nothing else. It suits small records
	// that are read more often than written. A value in S3 is shared, not copied.
	Clustered bool `op:"clustered" json:"clustered"`
	// IgnoreCase compares strings by Unicode's simple case folding: É equals é, but ß does not equal ss, and nothing
	// is normalized. It does not apply to the groups of a Pattern.
	IgnoreCase bool `op:"ignore_case" json:"ignore_case"`
	// Fields, in place of Field, is two to four paths. Records sort by the first, then the second, and so on.
	Fields FieldList `op:"fields,notnull,choice" json:"fields,omitzero"`
	// Each indexes every distinct string, number or boolean in the array at Field. A single value counts as an array
	// of one. A query of a range returns a record once for each of its elements in the range.
	Each bool `op:"each" json:"each,omitempty"`
	// Escapes makes `\.` in a path a dot in a name, and `\\` a backslash. Any other backslash is then refused.
	Escapes bool `op:"escapes" json:"escapes,omitempty"`
	// Pattern, in place of Prefix, is a prefix with at least one placeholder, such as "t:{tenant}:user:". Every
	// distinct match is a group, which is indexed apart from the others.
	Pattern string `op:"pattern,bytes,notnull,notempty" json:"pattern,omitempty"`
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
	what := `"field"`
	paths := o.Paths()
	if o.Fields != (FieldList{}) {
		what = `each of "fields"`
		switch {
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
	return cmp.Or(ValidateName("the index", o.Name), within(`"prefix"`, len(o.Prefix), MaxKey), o.validatePattern())
}

func (o *IndexCreate) validatePattern() error {
	if o.Pattern == "" {
		return nil
	}
	if o.Prefix != "" {
		return Errorf(ErrInvalid, `give "prefix" or "pattern", not both`)
	}
	if err := within(`"pattern"`, len(o.Pattern), MaxKey); err != nil {
		return err
	}
	parsed, err := pattern.Parse(o.Pattern)
	if err != nil {
		return Errorf(ErrInvalid, `"pattern" %v`, err)
	}
	if !parsed.HasPlaceholders() {
		return Errorf(ErrInvalid, `"pattern" needs a placeholder, as in "t:{tenant}:user:"; for a plain prefix, give "prefix"`)
	}
	return nil
}

func (*IndexCreate) describe() description {
	return description{reply: Index{}, access: AccessAdmin, writes: true}
}

// IndexList lists the indexes, in the order of their creation. Its reply is an *Indexes.
type IndexList struct{}

// Kind implements Op.
func (*IndexList) Kind() string { return "index.list" }

// Validate implements Op.
func (*IndexList) Validate() error { return nil }

func (*IndexList) describe() description {
	return description{reply: Indexes{}, access: AccessAdmin}
}

// IndexDrop removes an index, and returns it as it was. Its reply is an *Index.
//
// Until maintenance takes it out of use, writes may still pay for it, and it counts toward the limit of a txn.
type IndexDrop struct {
	Name string `op:"name,required" schema:"Name"`
}

// Kind implements Op.
func (*IndexDrop) Kind() string { return "index.drop" }

// Validate implements Op.
func (o *IndexDrop) Validate() error { return ValidateName("the index", o.Name) }

func (*IndexDrop) describe() description {
	return description{reply: Index{}, access: AccessAdmin, writes: true}
}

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
	State string `json:"state" jsonschema:"enum=building,enum=ready,enum=failed"`
	// Error says why a build failed, with the keys at fault. A build stops at the first problem, so there may be more.
	// A failed index counts toward the limit of indexes until it is dropped or created again.
	Error string `json:"error,omitempty"`
}

// A listedIndex is an Index as a reply spells it.
//
// A release before format 3 exports only the fields that it knows. So that its export of an
// index which needs that format cannot be imported as a plain index, it must find no field there.
type listedIndex struct {
	Index
	// Paths stands in place of Field or Fields in an index with Escapes or a Pattern. The clients turn it back into
	// those.
	Paths []string `json:"paths,omitzero" op:",choice" jsonschema:"minItems=1,maxItems=4"`
}

// MarshalJSON implements json.Marshaler.
func (x Index) MarshalJSON() ([]byte, error) {
	listed := listedIndex{Index: x}
	if x.Escapes || x.Pattern != "" {
		listed.Paths = x.Paths()
		listed.Field = ""
		listed.Fields = FieldList{}
	}
	return marshalReply(&listed)
}

// UnmarshalJSON implements json.Unmarshaler.
func (x *Index) UnmarshalJSON(data []byte) error {
	var listed listedIndex
	err := unmarshalReply(data, &listed)
	*x = listed.Index
	if len(listed.Paths) == 1 {
		x.Field = listed.Paths[0]
	} else {
		copy(x.Fields[:], listed.Paths)
	}
	return err
}
