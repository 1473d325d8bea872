package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ringkv/ringkv/core/op"
)

const defaultKeep = op.TTL(30 * 24 * time.Hour)

// A Journal is a journal's definition and state in the catalog. Its JSON is part of the stored format, from format 2.
//
// It copies nothing, so it takes its steps beside any Change. It starts at Write and is ready
// at Read. Once dropped, it goes through Write, DeleteOnly (nobody starts a write of it) and Sweep.
type Journal struct {
	// ID names the journal's key spaces, and is never used again.
	ID        int    `json:"id"`
	Name      string `json:"name"`
	Prefix    []byte `json:"prefix,omitempty"`
	Keep      op.TTL `json:"keep"`
	Step      Step   `json:"step"`
	SteppedAt int64  `json:"stepped_at"`
	// Begin is the revision at which it became ready. Some earlier writes may have gone unrecorded.
	Begin   int64 `json:"begin,omitempty"`
	Dropped bool  `json:"dropped,omitempty"`
}

// IsReady reports whether every process writes the journal.
func (j *Journal) IsReady() bool { return j.Step == Read }

// Covers reports whether a key, or all keys with a prefix, lie under the journal.
func (j *Journal) Covers(key string) bool { return strings.HasPrefix(key, string(j.Prefix)) }

// Reply returns the journal as callers see it, less its revision.
func (j *Journal) Reply() *op.Journal {
	out := &op.Journal{State: op.JournalStarting, JournalCreate: op.JournalCreate{Name: j.Name, Prefix: string(j.Prefix), Keep: j.Keep}}
	if j.IsReady() {
		out.State = op.JournalReady
	}
	return out
}

// FindJournal returns the first journal that matches and has not been dropped, or nil.
func (c *Catalog) FindJournal(match func(*Journal) bool) *Journal {
	if i := slices.IndexFunc(c.Journals, func(j Journal) bool { return !j.Dropped && match(&j) }); i >= 0 {
		return &c.Journals[i]
	}
	return nil
}

// AddJournal declares a journal, unless it stands already. Where the store is not
// shared there is nobody to wait for, and it is ready at once.
func (c *Catalog) AddJournal(o op.JournalCreate, now int64, shared bool) (*Journal, error) {
	o.Keep = cmp.Or(o.Keep, defaultKeep)
	old := c.FindJournal(func(j *Journal) bool { return j.Name == o.Name })
	if old != nil && old.Reply().JournalCreate == o {
		return old, nil
	}
	if old != nil {
		return nil, op.Errorf(op.ErrExists, "a journal named %q exists with another definition; drop it or choose another name", o.Name)
	}
	overlaps := func(j *Journal) bool { return j.Covers(o.Prefix) || strings.HasPrefix(string(j.Prefix), o.Prefix) }
	if other := c.FindJournal(overlaps); other != nil {
		return nil, op.Errorf(op.ErrExists, "the prefix overlaps %q, that of journal %q; a key can be under one journal", other.Prefix, other.Name)
	}
	standing := slices.DeleteFunc(slices.Clone(c.Journals), func(j Journal) bool { return j.Dropped })
	if len(standing) >= op.MaxJournals {
		return nil, op.Errorf(op.ErrTooLarge, "the limit is %d journals; drop one first", op.MaxJournals)
	}
	c.RaiseFormat(Format2)
	c.LastJournalID++
	j := Journal{ID: c.LastJournalID, Name: o.Name, Prefix: []byte(o.Prefix), Keep: o.Keep, Step: Read, SteppedAt: now}
	if shared {
		j.Step = Write
	}
	c.Journals = append(c.Journals, j)
	return &j, c.checkWeights()
}

// Drop starts the journal's removal. On a shared store it is written for one more
// step, since other processes may still be reading it.
func (j *Journal) Drop(now int64, shared bool) {
	j.Dropped = true
	j.SteppedAt = now
	j.Step = Sweep
	if shared {
		j.Step = Write
	}
}

// Advance takes the journal's next step. revision is its newest.
func (j *Journal) Advance(now, revision int64) {
	j.SteppedAt = now
	if j.Dropped {
		j.Step = removalSteps(j.Step).after(j.Step, NoStep)
		return
	}
	j.Step = Read
	j.Begin = revision
}
