package main

import (
	"fmt"

	"github.com/schollz/progressbar/v3"
)

// A tally shows a growing count of records. A terminal that cannot be written to does not stop
// the work.
type tally struct {
	bar         *progressbar.ProgressBar
	description string
}

// tally shows nothing where the bar would mix with records on the same terminal.
func (a *app) tally(description string, printsRecords bool) tally {
	if !isTerminal(a.stderr) || printsRecords && isTerminal(a.stdout) {
		return tally{}
	}
	return tally{a.progress(description, -1), description}
}

func (t tally) add() {
	if t.bar != nil {
		_ = t.bar.Add(1)
	}
}

// showLarge tells how far a large value has come, while the count stands still.
func (t tally) showLarge(done, size int64) {
	switch {
	case t.bar == nil:
	case done == size:
		t.bar.Describe(t.description)
	default:
		t.bar.Describe(fmt.Sprintf("%s, %d of a value's %d MiB", t.description, done>>20, size>>20))
	}
}

// clear frees the line for a message. The next add draws the bar again.
func (t tally) clear() {
	if t.bar != nil {
		_ = t.bar.Clear()
	}
}
