package access

import (
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// Narrow returns those parts of a range in which p's grants meet a need.
func (p *Principal) Narrow(r store.Range, need Need) routed.Parts {
	return routed.PartsUnder(r, p.prefixesFor(need))
}

// Clamp returns the one prefix that is left of another, where p's grants meet a need.
// It is for the requests that cannot act on several parts.
func (p *Principal) Clamp(prefix string, need Need) (string, error) {
	if p.allows(prefix, need) {
		return prefix, nil
	}
	inside := slices.DeleteFunc(p.prefixesFor(need), func(granted string) bool { return !strings.HasPrefix(granted, prefix) })
	switch len(inside) {
	case 0:
		return "", p.Reach(prefix, need)
	case 1:
		return inside[0], nil
	}
	return "", op.Errorf(op.ErrInvalid, "several of this token's grants lie under that prefix; give a narrower one, such as %q", inside[0])
}

// prefixesFor returns, in order, the prefixes of the grants that meet a need. None lies under another.
func (p *Principal) prefixesFor(need Need) (outermost []string) {
	var prefixes []string
	for _, g := range p.grantsFor(need) {
		prefixes = append(prefixes, g.Prefix)
	}
	slices.Sort(prefixes)
	for _, prefix := range prefixes {
		if len(outermost) == 0 || !strings.HasPrefix(prefix, outermost[len(outermost)-1]) {
			outermost = append(outermost, prefix)
		}
	}
	return outermost
}
