package op

import (
	"encoding/json"
	"errors"
	"slices"
)

// A Condition is what an operation demands of its key: to be absent, to be
// present, or to have one of some versions. The zero value demands nothing.
type Condition struct {
	Absent   bool
	Present  bool
	Versions []string
}

var errCondition = errors.New(`must be "absent", "present", a version or a list of versions`)

// IfAbsent demands that the key does not exist.
func IfAbsent() Condition { return Condition{Absent: true} }

// IfPresent demands that the key exists.
func IfPresent() Condition { return Condition{Present: true} }

// IfVersion demands that the key has one of the versions.
func IfVersion(version string, others ...string) Condition {
	return Condition{Versions: append([]string{version}, others...)}
}

// IsZero reports whether c demands nothing.
func (c Condition) IsZero() bool { return !c.Absent && !c.Present && c.Versions == nil }

// MarshalJSON implements json.Marshaler.
func (c Condition) MarshalJSON() ([]byte, error) {
	switch {
	case c.Absent:
		return []byte(`"absent"`), nil
	case c.Present:
		return []byte(`"present"`), nil
	}
	return json.Marshal(c.Versions)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Condition) UnmarshalJSON(raw []byte) error {
	var word string
	if json.Unmarshal(raw, &word) != nil {
		if json.Unmarshal(raw, &c.Versions) != nil {
			return errCondition
		}
		return nil
	}
	switch word {
	case "absent":
		*c = IfAbsent()
	case "present":
		*c = IfPresent()
	default:
		*c = IfVersion(word)
	}
	return nil
}

func (c Condition) validate() error {
	listed := c.Versions != nil
	contradictory := c.Absent && c.Present || listed && (c.Absent || c.Present)
	badList := listed && len(c.Versions) == 0 || slices.Contains(c.Versions, "")
	if contradictory || badList {
		return Errorf(ErrInvalid, `"if" %v`, errCondition)
	}
	return nil
}
