package catalog

import "slices"

// A Step is how far a copy of the data has come: an index, or the new homes of
// the keys that change owner. Only neighbouring steps are ever live together,
// and neighbours are compatible. The names are part of the stored format.
type Step string

const (
	// NoStep is before a change and after it.
	NoStep Step = ""
	// DeleteOnly deletes from the copy whatever is written.
	// Without this step, an index would keep the entry of a deleted record.
	DeleteOnly Step = "delete-only"
	// Write writes the copy too.
	// Without this step, a put would be lost if the backfill had already passed its key.
	Write Step = "write"
	// Backfill is Write while maintenance copies what came before.
	Backfill Step = "backfill"
	// Read reads from the copy and still writes both. A ready index stays here.
	// Without this step, a process that is one step behind would read stale data.
	Read Step = "read"
	// NewOnly leaves the old homes alone.
	// Without this step, an old copy could be written after the sweep.
	NewOnly Step = "new-only"
	// Sweep has maintenance empty the old homes, or an index that is being removed.
	Sweep Step = "sweep"
)

// A sequence is the steps of one kind of change, in order.
type sequence []Step

// moveSteps change the nodes.
func moveSteps() sequence {
	return sequence{NoStep, DeleteOnly, Write, Backfill, Read, NewOnly, Sweep, NoStep}
}

// buildSteps build an index.
func buildSteps() sequence { return sequence{NoStep, DeleteOnly, Write, Backfill, Read} }

// removalSteps remove an index or a journal that has been dropped or has failed, from whatever step it had reached.
func removalSteps(from Step) sequence {
	rest := sequence{Write, DeleteOnly, Sweep, NoStep}
	if from == Backfill || from == Read {
		return append(sequence{from}, rest...)
	}
	return rest
}

// after returns the step that follows another. It passes over skip, unless that is the last.
func (s sequence) after(step, skip Step) Step {
	next := s[slices.Index(s, step)+1]
	if next == skip && next != s[len(s)-1] {
		return s.after(next, skip)
	}
	return next
}
