package catalog

import "fmt"

// A Change is the one thing that maintenance is doing to the nodes or the
// indexes, or is to do next.
type Change struct {
	// Index is nil for a change of nodes.
	Index *Index
	Step  Step
}

func (c Change) String() string {
	var what string
	switch {
	case c.Index == nil:
		what = "changing the nodes"
	case c.Index.IsBeingRemoved():
		what = "removing index " + c.Index.Name
	default:
		what = "building index " + c.Index.Name
	}
	if c.Step == NoStep {
		return what
	}
	return fmt.Sprintf("%s, at step %s", what, c.Step)
}

// Pending returns the change under way, or else the next one toward the wanted
// nodes and the defined indexes. A change of nodes always runs to its end.
func (c *Catalog) Pending(wanted []string) (Change, bool) {
	if c.Step != NoStep {
		return Change{Step: c.Step}, true
	}
	isUnderWay := func(x *Index) bool { return x.Step != NoStep && x.Step != Read }
	if change, ok := c.changeOfIndex(isUnderWay); ok {
		return change, true
	}
	awaitsRemoval := func(x *Index) bool { return x.Step != NoStep && x.IsBeingRemoved() }
	if change, ok := c.changeOfIndex(awaitsRemoval); ok {
		return change, true
	}
	if c.Differs(wanted) {
		return Change{}, true
	}
	awaitsBuild := func(x *Index) bool { return x.Step == NoStep && !x.IsBeingRemoved() }
	return c.changeOfIndex(awaitsBuild)
}

// changeOfIndex returns the change of the first index that matches.
func (c *Catalog) changeOfIndex(match func(*Index) bool) (Change, bool) {
	for i := range c.Indexes {
		if x := &c.Indexes[i]; match(x) {
			return Change{Index: x, Step: x.Step}, true
		}
	}
	return Change{}, false
}

// Advance moves c's own pending change on by one step, and returns that step.
// Only tests give a step to skip.
func (c *Catalog) Advance(pending Change, wanted []string, now int64, skip Step) Step {
	c.Epoch++
	c.SteppedAt = now
	if x := pending.Index; x != nil {
		steps := buildSteps()
		if x.IsBeingRemoved() {
			steps = removalSteps(x.Step)
		}
		x.Step = steps.after(x.Step, skip)
		return x.Step
	}
	if c.Step == NoStep {
		c.NextNodes = wanted
	}
	c.Step = moveSteps().after(c.Step, skip)
	if c.Step == NoStep {
		c.Nodes = c.NextNodes
		c.NextNodes = nil
	}
	return c.Step
}
