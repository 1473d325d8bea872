package routed

import (
	"slices"
	"strings"

	"github.com/ringkv/ringkv/store"
)

// scanAfterFolder is how many entries a node is asked for after a large folder,
// since the next may be one too.
const scanAfterFolder = 4

// Folders divides the keys under Prefix at the next Delimiter. The zero value makes no folders.
type Folders struct{ Prefix, Delimiter string }

// Of returns a key's beginning up to and including the delimiter, or "" if it lies in no folder.
func (f Folders) Of(key string) string {
	if i := strings.Index(key[len(f.Prefix):], f.Delimiter); i >= 0 && f.Delimiter != "" {
		return key[:len(f.Prefix)+i+len(f.Delimiter)]
	}
	return ""
}

// IsFolder reports whether what a walk has yielded stands for a folder.
func IsFolder(e *store.Entry) bool { return e.Version == "" }

// PastFolder returns what remains of a range once a folder has been seen.
func PastFolder(r store.Range, folder string) store.Range {
	end := store.PrefixEnd(folder)
	switch {
	case r.Reverse:
		return Narrow(r, "", folder)
	case end == "": // no key comes after it
		return Narrow(r, folder, folder)
	}
	return Narrow(r, end, "")
}

// skip moves the walk past a folder without reading through it, and returns what stands for the folder.
func (w *Walk) skip(folder string) *store.Entry {
	for _, f := range w.feeds {
		held := len(f.entries)
		f.entries = slices.DeleteFunc(f.entries, func(e *store.Entry) bool { return strings.HasPrefix(e.Key, folder) })
		f.rest = PastFolder(f.rest, folder)
		f.more = f.more && f.rest.Holds(f.rest.Start)
		if f.more && held > 0 && len(f.entries) == 0 { // the folder took all that the node had sent
			w.perNode = scanAfterFolder
		}
	}
	w.Last = folder
	return &store.Entry{Key: folder}
}
