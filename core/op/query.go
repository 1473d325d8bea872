package op

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/ringkv/ringkv/internal/base/wire"
)

var queryOps = []Op{&Query{}}

// Query returns records in the order of an index's field: false, true, numbers,
// strings. With no bounds it walks the whole index. Its reply is a *Page, with values, or a *Tally.
//
// In Go a bound is a string, a bool, or a number such as a json.Number, and a list of them a []any.
type Query struct {
	Index string `op:"index,required" schema:"Name"`
	// Eq selects the records whose field equals it. On an index of several fields, give a list of values for the
	// first fields. Only such a list can be combined with Prefix, or Start and End, which then apply to the next field.
	// Without those, "a" is short for ["a"].
	Eq any `op:"eq,bytes,notnull" schema:"Equals"`
	// Prefix selects the strings that start with it. It cannot be combined with Start or End.
	Prefix *string `op:"prefix,bytes,notnull"`
	// Start is the lowest value of the range, and is included. Without it, the range continues into the lower types.
	Start any `op:"start,bytes" schema:"Bound"`
	// End is the first value above the range, and is not included. Without it, the range continues into the higher
	// types.
	End any `op:"end,bytes" schema:"Bound"`
	// Reverse returns the records in descending order.
	Reverse bool `op:"reverse"`
	// Limit is the most entries on a page, 100 by default.
	Limit  int    `op:"limit,notempty"`
	Cursor string `op:"cursor"`
	// Count asks for the number of matches, in place of entries. It takes no Limit.
	Count bool `op:"count"`
	// Within is the group to read, such as "t:acme:user:", and must be exactly one group. An index by pattern needs
	// it, and no other takes it. A cursor works only in its own group.
	Within string `op:"within,bytes,notnull,notempty"`
}

// A Tally is the reply to a Query with Count.
type Tally struct {
	Count int64 `json:"count"`
	// Cursor is set if this is the count of a part. The parts add up.
	Cursor string `json:"cursor,omitempty"`
}

var matchesView = &view{name: "Matches", of: Page{}, or: Tally{}, never: []string{"prefixes"}}

// Kind implements Op.
func (*Query) Kind() string { return "query" }

// Validate implements Op.
func (o *Query) Validate() error {
	ranged := o.Start != nil || o.End != nil
	leading, isList := o.Eq.([]any)
	exact := o.Eq != nil && !isList
	switch {
	case exact && (o.Prefix != nil || ranged), o.Prefix != nil && ranged:
		return Errorf(ErrInvalid, `give only one of "eq", "prefix", and "start" with "end"`)
	case isList && (len(leading) == 0 || len(leading) > len(FieldList{}) || slices.Contains(leading, nil)):
		return Errorf(ErrInvalid, `"eq" %v`, errLeading)
	case o.Count && o.Limit != 0:
		return Errorf(ErrInvalid, `"count" counts the whole range, so it takes no "limit"`)
	case !isList:
		leading = []any{o.Eq}
	}
	for _, bound := range leading {
		if err := validateBound(`"eq"`, bound); err != nil {
			return err
		}
	}
	var prefix any
	if o.Prefix != nil {
		prefix = *o.Prefix
	}
	return cmp.Or(
		ValidateName("the index", o.Index),
		within(`"within"`, len(o.Within), MaxKey),
		validateLimit(o.Limit),
		validateBound(`"prefix"`, prefix),
		validateBound(`"start"`, o.Start),
		validateBound(`"end"`, o.End),
	)
}

func (*Query) describe() description {
	return description{reply: matchesView, access: AccessRead, largeReply: true}
}

func validateBound(name string, bound any) error {
	if bound == nil {
		return nil
	}
	if text, ok := bound.(string); ok {
		if !utf8.ValidString(text) {
			return Errorf(ErrInvalid, "%s must be UTF-8, as every indexed string is", name)
		}
		return within(name, len(text), MaxField)
	}
	raw, err := json.Marshal(bound)
	if err != nil || bytes.ContainsAny(raw[:1], "[{n") {
		return Errorf(ErrInvalid, "%s %v", name, errBound)
	}
	return within(name, len(raw), MaxField)
}

var (
	errBound   = errors.New("must be a string, a number, true or false")
	errLeading = errors.New("must be a string, a number, true or false, or a list of 1 to 4 of those")
)

// decodeBound also takes a list, which Validate allows as "eq" alone.
func decodeBound(raw json.RawMessage) (any, error) {
	switch raw[0] {
	case '"':
		return wire.Unquote(raw)
	case 't', 'f':
		return raw[0] == 't', nil
	case '[':
		return decodeLeading(raw)
	case '{', 'n':
		return nil, errBound
	}
	return json.Number(raw), nil
}

func decodeLeading(raw json.RawMessage) (any, error) {
	var elements [len(FieldList{}) + 1]json.RawMessage // one more, for Validate to refuse
	if err := json.Unmarshal(raw, &elements); err != nil {
		return nil, errBound
	}
	leading := []any{}
	for _, element := range elements {
		if element == nil {
			break
		}
		if element[0] == '[' {
			return nil, errBound
		}
		bound, err := decodeBound(element)
		if err != nil {
			return nil, err
		}
		leading = append(leading, bound)
	}
	return leading, nil
}
