package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ringkv/ringkv/internal/base/fieldpath"
)

// A path can look as if it named a member that it does not: a.b beside a member named "a.b",
// or l[0] beside an array l. An addition to a field that exists is taken at its word. One
// that would create its field beside such a lookalike is refused, since it was plainly not meant.

// ErrLookalike refuses such an addition. It comes wrapped, with its path and what to do.
var ErrLookalike = errors.New("would create a new field")

// A lookalike is a member of the document that an addition may have been meant for.
type lookalike struct {
	name string
	// subscripted is set if the member is an array, and the path seems to name an element.
	subscripted bool
}

// noteSubscript files a new member of e, if it has a name such as l[0], under the array's name.
func (e *edit) noteSubscript(name string, member *edit) {
	for strings.HasSuffix(name, "]") {
		open := strings.LastIndexByte(name, '[')
		if open < 0 || strings.Trim(name[open+1:len(name)-1], "-0123456789") != "" {
			return
		}
		name = name[:open]
		if e.subscripts == nil {
			e.subscripts = map[string][]*edit{}
		}
		e.subscripts[name] = append(e.subscripts[name], member)
	}
}

// noteLookalikes records the additions that may have been meant for a member of e's object.
func (e *edit) noteLookalikes(name string, isArray bool) {
	parent := e
	last := name
	for strings.Contains(last, ".") {
		var first string
		first, last, _ = strings.Cut(last, ".")
		parent = parent.members[first]
		if parent == nil {
			return
		}
	}
	if nested := parent.members[last]; nested != nil && parent != e {
		e.lookalikes[nested] = lookalike{name: name}
	}
	if isArray {
		for _, element := range parent.subscripts[last] {
			e.lookalikes[element] = lookalike{name: name, subscripted: true}
		}
	}
}

// refuseLookalikes is for when e's object has been rewritten. Of several faults it returns
// that of the least path, so that a request always gets the same answer.
func (e *edit) refuseLookalikes() error {
	var mistaken *edit
	for addition := range e.lookalikes {
		if addition.created && (mistaken == nil || addition.number < mistaken.number) {
			mistaken = addition
		}
	}
	if mistaken == nil {
		return nil
	}
	const otherwise = `if the new field is meant, create it with "merge"`
	meant := e.lookalikes[mistaken]
	if meant.subscripted {
		return fmt.Errorf(`adding to %q %w beside the array %q; a path cannot reach into an array, so replace the array with "merge", or %s`,
			mistaken.path, ErrLookalike, meant.name, otherwise)
	}
	return fmt.Errorf(`adding to %q %w beside the member named %q; to reach that member, set "escapes" and write its name as %s, or %s`,
		mistaken.path, ErrLookalike, meant.name, fieldpath.Escape(meant.name), otherwise)
}
