package store

import "context"

// An Updater is an engine that can change an entry without reading it first.
type Updater interface {
	// Update returns the changed entry. Its errors are those of a commit of one write.
	Update(ctx context.Context, u Update) (*Entry, error)
}

// An Update adds to a count if Add is set, and otherwise replaces the expiry alone.
// On a large value its condition fails.
type Update struct {
	Call
	Address
	// If is of the kind Present.
	If      Condition
	Now     func() int64
	Add     *Addition
	Expires int64
}

// An Addition fails its condition unless the value is a count, by ParseCount,
// and the sum lies from Min to Max.
type Addition struct {
	By, Min, Max int64
	// Version is the entry's new version.
	Version string
}
