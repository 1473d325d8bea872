package index

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/deadline"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/internal/sortkey"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Selection is the part of an index that a query asks for.
type Selection struct {
	store.Range
	index *catalog.Index
	group string
	// only is the one key that the range can hold, if that is known.
	only string
}

// Scope returns the prefix of all records that a query may find, which its caller must be allowed to read.
// Its refusals do not quote the pattern, since they come before that check.
func Scope(x *catalog.Index, o *op.Query) (string, error) {
	switch {
	case x.Pattern == nil && o.Within == "":
		return string(x.Prefix), nil
	case x.Pattern == nil:
		return "", op.Errorf(op.ErrInvalid, `index %q has no pattern, so it takes no "within"`, x.Name)
	case o.Within == "":
		return "", op.Errorf(op.ErrInvalid, `index %q has a pattern, so a query needs "within": %s`, x.Name, whatAGroupIs)
	}
	if group, _ := x.GroupOf(o.Within); group != o.Within {
		return "", op.Errorf(op.ErrInvalid, `"within" is not a group of index %q; give %s`, x.Name, whatAGroupIs)
	}
	return o.Within, nil
}

const whatAGroupIs = `the whole pattern with its placeholders filled in, such as "t:acme:user:" for "t:{tenant}:user:"`

// Select returns what a validated query selects, once Scope has accepted it.
func Select(x *catalog.Index, o *op.Query) (Selection, error) {
	fields := len(x.Paths())
	values, isList := o.Eq.([]any)
	if !isList && o.Eq != nil {
		values = []any{o.Eq}
	}
	bounded := o.Prefix != nil || o.Start != nil || o.End != nil
	switch {
	case isList && fields == 1:
		return Selection{}, op.Errorf(op.ErrInvalid, `index %q has one field, so "eq" must be a string, a number, true or false`, x.Name)
	case len(values) > fields:
		return Selection{}, op.Errorf(op.ErrInvalid, `"eq" has %d values, and index %q has %d fields`, len(values), x.Name, fields)
	case len(values) == fields && bounded:
		return Selection{}, op.Errorf(op.ErrInvalid, `"eq" covers all fields of index %q, and leaves none for "prefix", "start" or "end"`, x.Name)
	}
	s := Selection{index: x, group: o.Within, Range: store.Range{Reverse: o.Reverse}}
	leading := groupKey(o.Within) // what all selected keys begin with
	for _, value := range values {
		leading += boundKey(x, value)
	}
	if x.Unique && len(values) == fields && len(leading) <= store.MaxKey {
		s.only = leading
	}
	s.Start = leading + boundKey(x, o.Start)
	if o.End != nil {
		s.End = leading + boundKey(x, o.End)
	}
	if o.Prefix != nil {
		leading += sortkey.Prefix(*o.Prefix, x.IgnoreCase)
	}
	s.Range = routed.Under(s.Range, leading)
	return s, nil
}

// Walk names what the selection is a part of, so that a cursor of another index or group can be refused.
func (s Selection) Walk() string {
	if s.group == "" {
		return s.index.Space()
	}
	return s.index.Space() + " within " + groupKey(s.group)
}

// Index returns the index that the selection is a part of.
func (s Selection) Index() *catalog.Index { return s.index }

// boundKey returns the place of a bound in the index, or "" for nil.
func boundKey(x *catalog.Index, bound any) string {
	if bound == nil {
		return ""
	}
	raw, _ := json.Marshal(bound) // Validate has tried it
	field, _ := sortkey.Of(string(raw))
	return field.Key(x.IgnoreCase)
}

// Find returns up to s.Limit records from the start of the selection, whose
// values sum to about maxBytes at most. last is the position after which the
// range goes on, or empty if it has ended.
func (s Selection) Find(ctx context.Context, v *routed.View, maxBytes int) (hits []routed.Found, last string, err error) {
	x := s.index
	entries, last, err := s.entries(ctx, v, maxBytes)
	if err != nil {
		return nil, "", err
	}
	size := 0
	previous := "" // the last position that has been dealt with
	for chunk := range slices.Chunk(entries, routed.MaxRead) {
		records, err := recordsToCheck(ctx, v, x, chunk)
		if err != nil {
			return nil, "", err
		}
		for _, e := range chunk {
			hit, err := hitOf(ctx, v, x, e, records)
			if err != nil {
				return nil, "", err
			}
			if hit.Entry != nil {
				size += hit.Entry.Size
			}
			isLate := len(records) > 0 && deadline.Near(ctx) // checking a record may take calls
			if previous != "" && (size > maxBytes || isLate) {
				return hits, previous, nil
			}
			previous = e.Key
			if hit.Entry != nil {
				hits = append(hits, hit)
			}
		}
	}
	return hits, last, nil
}

// entries reads one value of a unique index from the node that has it, and any other range from all.
func (s Selection) entries(ctx context.Context, v *routed.View, maxBytes int) ([]*store.Entry, string, error) {
	if s.only == "" || !s.Holds(s.only) {
		return v.Walk(s.index.Space(), s.Range).Take(ctx, s.Limit, maxBytes)
	}
	found, err := v.Read(ctx, store.Read{}, itemIn(s.index, s.only))
	if err != nil || found[0] == nil {
		return nil, "", err
	}
	return found, "", nil
}

// recordsToCheck reads the entries' records, by key, unless the index holds copies.
func recordsToCheck(ctx context.Context, v *routed.View, x *catalog.Index, entries []*store.Entry) (map[string]*store.Entry, error) {
	records := map[string]*store.Entry{}
	var items []catalog.Item
	for _, e := range entries {
		if _, listed := records[e.Note]; !listed && !x.Clustered {
			records[e.Note] = nil
			items = append(items, catalog.Record(e.Note))
		}
	}
	if len(items) == 0 {
		return nil, nil
	}
	found, err := v.Read(ctx, store.Read{MaxBytes: routed.ReadBytes}, items...)
	for i, e := range found {
		records[items[i].Key] = e
	}
	return records, err
}

// hitOf returns the record that the index entry e stands for. If the record has changed since
// e was read, its keys are worked out again, and the hit has no entry if it has left e's position.
func hitOf(ctx context.Context, v *routed.View, x *catalog.Index, e *store.Entry, records map[string]*store.Entry) (routed.Found, error) {
	record, checked := records[e.Note]
	if !checked {
		return routed.Found{Key: e.Note, Position: e.Key, Entry: e, Source: itemIn(x, e.Key)}, nil
	}
	hit := routed.Found{Key: e.Note, Position: e.Key, Entry: record, Source: catalog.Record(e.Note)}
	if record == nil || record.Version == e.Version {
		return hit, nil
	}
	whole, err := v.WithValue(ctx, hit.Source, record)
	if errors.Is(err, routed.ErrRetry) { // it has changed again
		whole, err = v.ReadWhole(ctx, hit.Source)
	}
	if err != nil || whole == nil {
		return routed.Found{}, err
	}
	keysNow := keysOf([]*catalog.Index{x}, e.Note, whole.Value)[0].keys
	if !slices.Contains(keysNow, e.Key) {
		return routed.Found{}, nil
	}
	hit.Entry = whole
	return hit, nil
}
