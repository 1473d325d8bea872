package store

import "strconv"

// An Entry is what a key holds. Times are Unix milliseconds.
//
// A touch keeps the Version, so code that reads an entry and writes it back must check that its expiry is
// unchanged too.
type Entry struct {
	// Key is set by reads and ignored by commits.
	Key   string
	Value string
	// Size is the value's length, also where the value is left out.
	Size     int
	Version  string
	Modified int64
	// Expires is 0 for never.
	Expires int64
	Type    string
	Meta    string
	// Note is the caller's own, up to MaxKey bytes.
	Note string
	// Object, if set, is where an Offloader keeps the value. A commit takes it
	// back in place of the bytes, so that a copy of the entry shares the object.
	Object Object
}

// MaxLoaded is the longest value that is ever held in memory. A longer one is large: it is always an object.
const MaxLoaded = 4 << 20

// IsLarge reports whether e is an entry, and its value is too long to load.
func (e *Entry) IsLarge() bool { return e != nil && e.Size > MaxLoaded }

// Live reports whether e is an entry, and has not expired at now.
func (e *Entry) Live(now int64) bool {
	return e != nil && (e.Expires == 0 || e.Expires > now)
}

// ParseCount returns the count that a value spells: a 64-bit integer in plain
// decimal, with no plus sign and no leading zeros.
func ParseCount(value string) (count int64, ok bool) {
	const longest = len("-9223372036854775808")
	if value == "" || len(value) > longest {
		return 0, false
	}
	count, err := strconv.ParseInt(value, 10, 64)
	return count, err == nil && strconv.FormatInt(count, 10) == value
}
