package store

import (
	"cmp"
	"errors"
	"slices"
)

// A Commit is up to 100 writes to distinct addresses.
type Commit struct {
	Call
	Writes []Write
	// Now tells the time by which conditions judge expiry. An engine asks as late
	// as it can, so that a commit that had to wait revives nothing.
	Now func() int64
	// Loose makes the commit non-atomic, which may be cheaper: some writes may apply and
	// others fail. It is only for puts and deletes without conditions.
	Loose bool
	// Frees marks a commit whose small puts serve to free space, such as the
	// receipt of a delete. A full engine takes it out of its reserve. If it only
	// rewrites one entry, as the drop of a journal does, it gets past a used-up reserve too.
	Frees bool
}

// A Write is one action on one address, if its condition holds.
type Write struct {
	Address
	Action Action
	// Entry is what Put stores.
	Entry *Entry
	// Kept is set if Entry's version is older than this commit, as after a touch
	// or a move. Finding a version that is not kept proves that the commit applied.
	Kept bool
	If   Condition
}

// An Action is what a write does.
type Action int

// The actions. Check changes nothing: it only brings its condition.
const (
	Check Action = iota
	Put
	Delete
)

// A Condition is a demand on the entry at an address. The zero value always holds.
type Condition struct {
	Kind Kind
	// Versions narrows Present to these versions, at most 100, if there are any.
	// Unchanged takes exactly one.
	Versions []string
	// Expires is the expiry that Unchanged demands.
	Expires int64
}

// A Kind is a kind of condition.
type Kind int

// The kinds of condition. An expired entry is Absent, and neither Present nor
// Unchanged. Unchanged compares version and expiry both.
const (
	Always Kind = iota
	Absent
	Present
	Unchanged
)

// StillIs returns the condition that an address holds e, or no live entry if e is nil.
func StillIs(e *Entry) Condition {
	if e == nil {
		return Condition{Kind: Absent}
	}
	return Condition{Kind: Unchanged, Versions: []string{e.Version}, Expires: e.Expires}
}

// Holds judges the condition on e, which is nil where there is no entry.
func (c Condition) Holds(e *Entry, now int64) bool {
	switch c.Kind {
	case Absent:
		return !e.Live(now)
	case Present:
		return e.Live(now) && (len(c.Versions) == 0 || slices.Contains(c.Versions, e.Version))
	case Unchanged:
		return e.Live(now) && e.Version == c.Versions[0] && e.Expires == c.Expires
	default:
		return true
	}
}

// Judge returns a *ConditionError if a condition fails on the entries that
// current finds. It serves engines that hold locks while they commit.
func (c Commit) Judge(current func(i int) *Entry) error {
	var failed map[int]*Entry
	for i, w := range c.Writes {
		if w.If.Kind == Always {
			continue
		}
		e := current(i)
		if w.If.Holds(e, c.Now()) {
			continue
		}
		if failed == nil {
			failed = map[int]*Entry{}
		}
		failed[i] = e
	}
	if failed != nil {
		return &ConditionError{Failed: failed}
	}
	return nil
}

var (
	// ErrFull means that the engine has no room for the commit.
	ErrFull = errors.New("the store is full")
	// ErrThrottled means that the engine refused the call to shed load.
	ErrThrottled = errors.New("the store is throttling requests")
	// ErrGone means that an object was removed after its entry was read.
	ErrGone = errors.New("the value's object is gone")
	// ErrDamaged means that one stored entry cannot be read. The others may be sound.
	ErrDamaged = errors.New("a stored entry is damaged")
	// ErrNewerFormat means that a later release wrote the data.
	ErrNewerFormat = errors.New("the data is in a newer format than this ringkv reads; upgrade ringkv")
	// ErrOutcomeUnknown means that a commit may have been applied, or may yet be.
	ErrOutcomeUnknown = errors.New("the outcome of the write is unknown")
)

// A ConditionError means that conditions failed, and nothing has changed.
type ConditionError struct {
	// Failed maps the place of each such write to the entry that it met, or nil.
	Failed map[int]*Entry
}

func (e *ConditionError) Error() string { return "a condition failed" }

// A PartialError is the failure of some writes of a loose commit.
type PartialError struct {
	// Errs has an element per write, nil if it was applied.
	Errs []error
}

func (e *PartialError) Error() string { return "some writes failed: " + cmp.Or(e.Errs...).Error() }
