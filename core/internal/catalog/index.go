package catalog

import (
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/fieldpath"
	"github.com/ringkv/ringkv/internal/base/keyspace"
)

// An Index is an index's definition and state in the catalog. Its JSON is part of the stored format.
type Index struct {
	// ID names the index's key space, and is never used again.
	ID   int    `json:"id"`
	Name string `json:"name"`
	// Prefix begins every key that the index covers. With a Pattern, it is the pattern's leading literal.
	Prefix     []byte   `json:"prefix,omitempty"`
	Pattern    *Pattern `json:"pattern,omitempty"`
	Field      string   `json:"field"`
	Unique     bool     `json:"unique,omitempty"`
	Clustered  bool     `json:"clustered,omitempty"`
	IgnoreCase bool     `json:"ignore_case,omitempty"`
	// Fields is in place of Field.
	Fields  op.FieldList `json:"fields,omitzero"`
	Each    bool         `json:"each,omitempty"`
	Escapes bool         `json:"escapes,omitempty"`
	Step    Step         `json:"step,omitempty"`
	Dropped bool         `json:"dropped,omitempty"`
	// Failure says why the build failed.
	Failure string `json:"failure,omitempty"`
}

// Space returns the key space of the index's entries.
func (x *Index) Space() string { return keyspace.Index(x.ID) }

// IsBeingRemoved reports whether the index has been dropped or has failed, and so promises nothing.
func (x *Index) IsBeingRemoved() bool { return x.Dropped || x.Failure != "" }

// GroupOf returns the group in which the index holds a key, and whether it covers the key at all.
// An index with no pattern has one group, "".
func (x *Index) GroupOf(key string) (group string, covers bool) {
	if x.Pattern != nil {
		return x.Pattern.parsed.Match(key)
	}
	return "", x.isUnderPrefix(key)
}

// Covers reports whether the index holds the record at a key, if that has the index's fields.
func (x *Index) Covers(key string) bool {
	_, covers := x.GroupOf(key)
	return covers
}

func (x *Index) isUnderPrefix(key string) bool { return strings.HasPrefix(key, string(x.Prefix)) }

// Paths returns the index's field, or its fields.
func (x *Index) Paths() []string { return (&op.IndexCreate{Field: x.Field, Fields: x.Fields}).Paths() }

// SplitPaths returns the names along each of Paths.
func (x *Index) SplitPaths() (paths [][]string) {
	for _, path := range x.Paths() {
		names, _ := fieldpath.Split(path, x.Escapes) // index.create has checked it
		paths = append(paths, names)
	}
	return paths
}

// format returns the least format of a catalog that holds the index.
func (x *Index) format() int {
	switch {
	case x.Escapes || x.Pattern != nil:
		return Format3
	case x.Each || x.Field == "":
		return Format2
	}
	return 1
}

// MaxEntries returns how many entries one record can have in the index.
func (x *Index) MaxEntries() int {
	if x.Each {
		return op.MaxElements
	}
	return 1
}

// Reply returns the index as callers see it.
func (x *Index) Reply() *op.Index {
	out := &op.Index{State: op.IndexBuilding, Error: x.Failure, IndexCreate: op.IndexCreate{
		Name: x.Name, Prefix: string(x.Prefix), Field: x.Field, Fields: x.Fields, Each: x.Each,
		Unique: x.Unique, Clustered: x.Clustered, IgnoreCase: x.IgnoreCase, Escapes: x.Escapes,
	}}
	if x.Pattern != nil {
		out.Prefix = ""
		out.Pattern = x.Pattern.text
	}
	if x.Failure != "" {
		out.State = op.IndexFailed
	} else if x.Step == Read {
		out.State = op.IndexReady
	}
	return out
}

// IndexNamed returns the index that callers know by a name, or op.ErrNotFound.
func (c *Catalog) IndexNamed(name string) (*Index, error) {
	if i := slices.IndexFunc(c.Indexes, func(x Index) bool { return x.Name == name && !x.Dropped }); i >= 0 {
		return &c.Indexes[i], nil
	}
	return nil, op.Errorf(op.ErrNotFound, "there is no index named %q", name)
}

// IndexReplies returns the indexes that callers know of.
func (c *Catalog) IndexReplies() []op.Index {
	indexes := []op.Index{}
	for _, x := range c.Indexes {
		if !x.Dropped {
			indexes = append(indexes, *x.Reply())
		}
	}
	return indexes
}

// AddIndex declares an index, unless it stands already. A failed one is dropped and declared anew.
func (c *Catalog) AddIndex(o *op.IndexCreate) (*op.Index, error) {
	old, _ := c.IndexNamed(o.Name)
	switch {
	case old == nil && len(c.IndexReplies()) >= op.MaxIndexes:
		return nil, op.Errorf(op.ErrTooLarge, "the limit is %d indexes; drop one first", op.MaxIndexes)
	case old == nil: // the name is free
	case old.Reply().IndexCreate != *o:
		return nil, op.Errorf(op.ErrExists, "an index named %q exists with another definition; drop it or choose another name", o.Name)
	case old.Failure == "":
		return old.Reply(), nil
	default:
		old.Dropped = true
	}
	c.LastIndexID++
	x := Index{
		ID: c.LastIndexID, Name: o.Name, Prefix: []byte(o.Prefix), Field: o.Field, Fields: o.Fields, Each: o.Each,
		Unique: o.Unique, Clustered: o.Clustered, IgnoreCase: o.IgnoreCase, Escapes: o.Escapes,
	}
	if o.Pattern != "" {
		x.Pattern = new(Pattern)
		if err := x.Pattern.set(o.Pattern); err != nil {
			return nil, err
		}
		x.Prefix = []byte(x.Pattern.parsed.Literal())
	}
	c.Indexes = append(c.Indexes, x)
	c.RaiseFormat(x.format())
	return x.Reply(), c.checkWeights()
}
