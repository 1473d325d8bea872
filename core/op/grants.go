package op

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Grant is the right to the keys that start with a prefix.
type Grant struct {
	// Prefix is "" for every key. In a trust rule it is a pattern, which the caller's claims fill.
	Prefix string `op:"prefix,required,bytes" json:"prefix"`
	// Access is read or write. With read it allows get, check, list, count and query. With write it also allows put,
	// delete, incr, touch, patch and the purge of a prefix.
	Access Access `op:"access,required" json:"access"`
	// History also allows history, changes and a get with a revision, and with write, revert.
	History bool `op:"history" json:"history,omitempty"`
	// MaxSize is the most bytes that any operation may store in a value, 4 MiB by default. A larger value gets
	// too_large. Only a grant with write access can have it.
	MaxSize int64 `op:"max_size,notnull,notempty" json:"max_size,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (g Grant) MarshalJSON() ([]byte, error) { return marshalReply(&g) }

// UnmarshalJSON implements json.Unmarshaler.
func (g *Grant) UnmarshalJSON(data []byte) error { return unmarshalReply(data, g) }

func (g Grant) validate() error {
	switch {
	case g.Access != AccessRead && g.Access != AccessWrite:
		return Errorf(ErrInvalid, `"access" must be "read" or "write"`)
	case g.MaxSize != 0 && g.Access != AccessWrite:
		return Errorf(ErrInvalid, `"max_size" needs "access":"write"`)
	case g.MaxSize < 0 || g.MaxSize > MaxLargeValue:
		return Errorf(ErrInvalid, `"max_size" must be from 1 to %d bytes`, MaxLargeValue)
	}
	return within(`"prefix"`, len(g.Prefix), MaxKey)
}

// Grants is a list of 1 to MaxGrants grants. Structs hold a pointer to it, and so stay comparable.
type Grants []Grant

// All returns the list, which is empty if g is nil.
func (g *Grants) All() []Grant {
	if g == nil {
		return nil
	}
	return *g
}

func (g *Grants) validate() error {
	if count := len(g.All()); count < 1 || count > MaxGrants {
		return errGrantCount
	}
	for i, grant := range *g {
		if err := grant.validate(); err != nil {
			return inGrant(i, err)
		}
	}
	return nil
}

var errGrantCount = Errorf(ErrInvalid, `"grants" must be a list of 1 to %d, such as [{"prefix":"flags:","access":"read"}]`, MaxGrants)

func inGrant(place int, err error) error {
	e := *AsError(err)
	e.Message = fmt.Sprintf("grant %d: %s", place, e.Message)
	return &e
}

// decodeGrants reads a request's grants as strictly as its own fields.
func decodeGrants(raw json.RawMessage) (*Grants, error) {
	list := newDecoder(raw)
	if start, err := list.ReadToken(); err != nil || start.Kind() != '[' {
		return nil, errGrantCount
	}
	grants := Grants{}
	for list.PeekKind() != ']' {
		if len(grants) == MaxGrants {
			return nil, errGrantCount
		}
		text, err := list.ReadValue()
		if err != nil {
			return nil, err
		}
		grant, err := decodeGrant(text)
		if err != nil {
			return nil, inGrant(len(grants), err)
		}
		grants = append(grants, grant)
	}
	return &grants, nil
}

func decodeGrant(text []byte) (grant Grant, err error) {
	if !bytes.HasPrefix(text, []byte("{")) {
		return grant, Errorf(ErrInvalid, `it must be an object with "prefix" and "access"`)
	}
	form, err := ParseForm(text)
	if err != nil {
		return grant, err
	}
	err = fill("a grant", "field", requestFields(&grant), form, setFromJSON)
	return grant, err
}

func validateRate(rate int) error {
	if rate < 0 {
		return Errorf(ErrInvalid, `"rate" must be a number of writes a minute, above zero`)
	}
	return nil
}

// validateLife checks a time to live that must end, if it is set.
func validateLife(name string, life TTL) error {
	if life == Never {
		return Errorf(ErrInvalid, `%q cannot be "never": a minted token must expire`, name)
	}
	return life.validate(name, false)
}

// ValidateSubject checks the subject of a minted token or of a JWT.
func ValidateSubject(subject string) error {
	if subject == "" || len(subject) > MaxSubject || !utf8.ValidString(subject) || strings.ContainsFunc(subject, unicode.IsControl) {
		return Errorf(ErrInvalid, "a subject must be 1 to %d bytes of UTF-8, with no control character", MaxSubject)
	}
	return nil
}

// validateLimits checks the fields that a token and a trust rule share.
func validateLimits(rate int, mint, defaultTTL TTL) error {
	return cmp.Or(validateRate(rate), validateLife("mint", mint), defaultTTL.validate("default_ttl", false))
}
