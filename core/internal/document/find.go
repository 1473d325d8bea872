package document

import (
	"iter"
	"strings"
)

// Find returns the JSON at each path, or "" where there is none, in one pass over the
// document. A path is the names along it. Of members with one name, the last counts.
func Find(text string, paths [][]string) ([]string, error) {
	found := make([]string, len(paths))
	root := &branch{}
	for i, path := range paths {
		b := root
		for _, name := range path {
			b.below = append(b.below, i)
			if b.children[name] == nil {
				if b.children == nil {
					b.children = map[string]*branch{}
				}
				b.children[name] = &branch{}
			}
			b = b.children[name]
		}
		b.ending = append(b.ending, i)
	}
	if err := readObject(text, func(r reader) error { return root.search(r, found) }); err != nil {
		return make([]string, len(paths)), err
	}
	return found, nil
}

// A branch is the paths that begin alike, by their places in Find's list.
type branch struct {
	ending, below []int
	children      map[string]*branch
}

func (b *branch) search(r reader, found []string) error {
	return r.members(func(name, _ string) (err error) {
		child := b.children[name]
		if child == nil {
			_, err = r.ReadValue()
			return err
		}
		for _, i := range child.below {
			found[i] = ""
		}
		start := int(r.InputOffset()) + len(r.gap())
		if len(child.below) > 0 && r.PeekKind() == '{' {
			err = child.search(r, found)
		} else {
			_, err = r.ReadValue()
		}
		if err != nil {
			return err
		}
		for _, i := range child.ending {
			found[i] = r.text[start:r.InputOffset()]
		}
		return nil
	})
}

// Elements yields each element of an array that Find has returned. Any other value is an array of one.
func Elements(spelled string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.HasPrefix(spelled, "[") {
			yield(spelled)
			return
		}
		r := newReader(spelled)
		for _, err := r.ReadToken(); err == nil && r.PeekKind() != ']'; {
			var element string
			if element, err = r.value(); err == nil && !yield(element) {
				return
			}
		}
	}
}
