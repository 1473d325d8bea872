// Package catalog is what a store's catalog says. It does no I/O.
//
// A Catalog is the one entry by which all processes of a store route: its nodes
// and its definitions. They change while the store serves, by Steps, one Change
// at a time. A Layout is one state of the catalog, made ready to answer where an
// Item lives and what a write of it must keep up.
package catalog

import (
	"slices"
	"time"
)

// The formats of a catalog. A release refuses a store whose format is above those that it knows.
// So a store stays in its format until it uses something that an earlier release would
// mishandle, and until then an upgrade can be rolled back.
const (
	// Format2 brought journals, and indexes of several fields or of an array's elements.
	Format2 = 2
	// Format3 brought indexes with escapes or a pattern, large values, trust rules, and tokens with
	// grants, mint or rate.
	Format3 = 3
	// NewestFormat is the highest that this release reads.
	NewestFormat = Format3
)

const (
	defaultNode  = "default"
	defaultLease = 10 * time.Second
	// defaultStep is a lease, two store calls, and 30 s for clocks that differ and writes that linger.
	defaultStep = 50 * time.Second
)

// A Catalog's JSON is part of the stored format.
type Catalog struct {
	Format int      `json:"format"`
	Nodes  []string `json:"nodes"`
	// LeaseMS is how long a process may use the catalog after asking for it.
	LeaseMS int64 `json:"lease_ms"`
	// StepMS is the least time between two steps on a shared engine.
	StepMS int64 `json:"step_ms"`

	// NextNodes and Step are set during a change of nodes.
	NextNodes   []string `json:"next_nodes,omitempty"`
	Step        Step     `json:"step,omitempty"`
	Indexes     []Index  `json:"indexes,omitempty"`
	LastIndexID int      `json:"last_index_id,omitempty"`
	// Epoch counts the steps that all changes have taken, the last of them at SteppedAt.
	Epoch     int64 `json:"epoch,omitempty"`
	SteppedAt int64 `json:"stepped_at,omitempty"`

	Journals      []Journal `json:"journals,omitempty"`
	LastJournalID int       `json:"last_journal_id,omitempty"`
}

// New returns the catalog of an empty store. With no nodes it has one, "default".
func New(nodes []string) *Catalog {
	if len(nodes) == 0 {
		nodes = []string{defaultNode}
	}
	return &Catalog{Format: 1, Nodes: nodes, LeaseMS: defaultLease.Milliseconds(), StepMS: defaultStep.Milliseconds()}
}

// Edited returns a copy of c as edit leaves it, less the definitions whose removal has finished.
func (c *Catalog) Edited(edit func(*Catalog) error) (*Catalog, error) {
	next := *c
	next.Indexes = slices.Clone(c.Indexes)
	next.Journals = slices.Clone(c.Journals)
	if err := edit(&next); err != nil {
		return nil, err
	}
	next.Indexes = slices.DeleteFunc(next.Indexes, func(x Index) bool { return x.Dropped && x.Step == NoStep })
	next.Journals = slices.DeleteFunc(next.Journals, func(j Journal) bool { return j.Step == NoStep })
	return &next, nil
}

// RaiseFormat shuts out the releases that do not know a format. It must be committed no later
// than the first thing that needs that format. A format never falls.
func (c *Catalog) RaiseFormat(format int) { c.Format = max(c.Format, format) }

// Differs reports whether a process that was given these nodes wants others than the store has.
func (c *Catalog) Differs(wanted []string) bool {
	return len(wanted) > 0 && !slices.Equal(wanted, c.Nodes)
}
