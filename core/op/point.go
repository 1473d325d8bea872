package op

import (
	"encoding/json"
	"errors"
	"time"
)

// A Point is a place in a journal: a revision, or a time for the last revision at or before it.
type Point struct {
	Revision *int64
	Time     time.Time
}

var errPoint = errors.New("must be a revision, which is a whole number from 0, or an RFC 3339 time such as 2030-01-31T12:00:00Z")

// AtRevision returns the point just after a revision.
func AtRevision(revision int64) Point { return Point{Revision: &revision} }

// AtTime returns the point of the last revision at or before t.
func AtTime(t time.Time) Point { return Point{Time: t} }

// IsZero reports whether p is not set.
func (p Point) IsZero() bool { return p.Revision == nil && p.Time.IsZero() }

// MarshalJSON implements json.Marshaler.
func (p Point) MarshalJSON() ([]byte, error) {
	if p.Revision != nil {
		return json.Marshal(p.Revision)
	}
	return json.Marshal(p.Time)
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Point) UnmarshalJSON(raw []byte) error {
	var revision int64
	*p = Point{}
	if json.Unmarshal(raw, &revision) == nil {
		p.Revision = &revision
	} else if json.Unmarshal(raw, &p.Time) != nil || p.Time.IsZero() {
		return errPoint
	}
	return nil
}

func (p Point) validate(name string) error {
	switch {
	case p.Revision != nil && !p.Time.IsZero():
		return Errorf(ErrInvalid, "%q %v", name, errPoint)
	case p.Revision != nil && *p.Revision < 0:
		return Errorf(ErrInvalid, "%q must not be negative", name)
	}
	return nil
}
