// Package fieldpath reads and writes the dotted paths that name a field of a JSON value.
//
// A dot separates two names. In a path with escapes, \. is a dot in a name and \\ a backslash.
// In one without, a backslash is a character like any other.
package fieldpath

import "strings"

// Split returns the names along a path. ok is false if a backslash escapes neither a dot nor a backslash.
func Split(path string, escapes bool) (names []string, ok bool) {
	if !escapes {
		return strings.Split(path, "."), true
	}
	var name []byte
	escaped := false
	for _, c := range []byte(path) {
		switch {
		case escaped && c != '.' && c != '\\':
			return nil, false
		case escaped:
			name = append(name, c)
			escaped = false
		case c == '\\':
			escaped = true
		case c == '.':
			names = append(names, string(name))
			name = name[:0]
		default:
			name = append(name, c)
		}
	}
	return append(names, string(name)), !escaped
}

// Escape returns a name as it stands in a path with escapes.
func Escape(name string) string {
	return strings.NewReplacer(`\`, `\\`, `.`, `\.`).Replace(name)
}
