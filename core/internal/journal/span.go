package journal

import "strings"

// A Scope is one key, or the keys with a prefix.
type Scope struct {
	Key      string
	IsPrefix bool
}

// Holds reports whether a key lies in the scope.
func (s Scope) Holds(key string) bool {
	if s.IsPrefix {
		return strings.HasPrefix(key, s.Key)
	}
	return key == s.Key
}

// A Span is the revisions above After, up to and including UpTo, and the direction in which to read them.
type Span struct {
	After, UpTo int64
	Reverse     bool
}

// IsEmpty reports whether the span holds no revision.
func (s Span) IsEmpty() bool { return s.After >= s.UpTo }

// Holds reports whether a revision lies in the span.
func (s Span) Holds(revision int64) bool { return s.After < revision && revision <= s.UpTo }

// Past returns what remains of the span once a revision has been read.
func (s Span) Past(revision int64) Span {
	if s.Reverse {
		s.UpTo = revision - 1
	} else {
		s.After = revision
	}
	return s
}

// From returns what remains of the span if a revision is the next to be read.
func (s Span) From(revision int64) Span {
	if s.Reverse {
		return s.Past(revision + 1)
	}
	return s.Past(revision - 1)
}

// first returns the revision that is read first.
func (s Span) first() int64 {
	if s.Reverse {
		return s.UpTo
	}
	return s.After + 1
}

// A Place names one change, by its revision and its position in that. Later changes have higher places.
type Place int64

// placesPerRevision is how many positions a log row's key can spell.
const placesPerRevision = 256

// EndOf returns a place at or above every change of a revision, and below those of the next.
func EndOf(revision int64) Place { return Place((revision+1)*placesPerRevision - 1) }

// Revision returns the revision that the place lies in.
func (p Place) Revision() int64 { return int64(p) / placesPerRevision }
