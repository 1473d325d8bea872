package transfer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/pattern"
)

// This file fits the keys that a definition covers to the prefixes of an export or an import.

// errOutside is a definition that covers none of an import's records, which can do without it.
var errOutside = errors.New("covers no key")

// overlap reports whether a key can start with both prefixes.
func overlap(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// coversAnyUnder reports whether an index can hold a key that starts with a prefix.
func coversAnyUnder(x *op.IndexCreate, prefix string) bool {
	if x.Pattern == "" {
		return overlap(x.Prefix, prefix)
	}
	parsed, err := pattern.Parse(x.Pattern)
	if err != nil { // it is a later release's, and must not be left out unseen
		return true
	}
	_, covers := parsed.Under(prefix)
	return covers
}

// moveDefinition moves a definition to where the records go, and returns what to call it.
func (im *Import) moveDefinition(definition op.Op) (title string, err error) {
	switch o := definition.(type) {
	case *op.IndexCreate:
		title = "the index " + o.Name
		if o.Pattern == "" {
			o.Prefix, err = im.movePrefix(o.Prefix)
		} else {
			err = im.movePattern(o)
		}
	case *op.JournalCreate:
		title = "the journal " + o.Name
		o.Prefix, err = im.movePrefix(o.Prefix)
	}
	if err != nil {
		return "", fmt.Errorf("%s %w", title, err)
	}
	return title, nil
}

// The errors of the functions below read on from the definition's title.

func (im *Import) outsideError() error {
	return fmt.Errorf("%w that starts with --strip-prefix %.64q", errOutside, im.StripPrefix)
}

func (im *Import) movePrefix(prefix string) (string, error) {
	switch {
	case strings.HasPrefix(prefix, im.StripPrefix):
		return im.Prefix + strings.TrimPrefix(prefix, im.StripPrefix), nil
	case strings.HasPrefix(im.StripPrefix, prefix): // it covers all the records
		return im.Prefix, nil
	}
	return "", im.outsideError()
}

// movePattern moves an index by pattern. If all the records lie in one group, it becomes an index of that prefix.
func (im *Import) movePattern(o *op.IndexCreate) error {
	parsed, err := pattern.Parse(o.Pattern)
	if err != nil {
		return fmt.Errorf("has a pattern that %w", err)
	}
	if strings.HasPrefix(parsed.Literal(), im.StripPrefix) {
		o.Pattern = pattern.Quote(im.Prefix) + strings.TrimPrefix(o.Pattern, pattern.Quote(im.StripPrefix))
		return nil
	}
	narrowed, covers := parsed.Under(im.StripPrefix)
	switch {
	case !covers:
		return im.outsideError()
	case narrowed.HasPlaceholders():
		return fmt.Errorf("has the pattern %.64q, and --strip-prefix %.64q must end before its first placeholder or after its last",
			o.Pattern, im.StripPrefix)
	}
	o.Pattern = ""
	o.Prefix, err = im.movePrefix(narrowed.Literal())
	return err
}
