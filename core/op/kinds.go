package op

import (
	"reflect"
	"slices"
	"strings"
)

// A family is operations that the manual and the OpenAPI file show together.
type family struct {
	name string
	// ops holds an empty operation of each kind, which nothing changes.
	ops []Op
}

// families holds every operation. Each file lists those that it declares.
var families = []family{
	{"entries", slices.Concat(keyOps, uploadOps, updateOps, patchOps, groupOps, listOps, countOps, purgeOps)},
	{"indexes", slices.Concat(queryOps, indexOps)},
	{"journals", slices.Concat(changeOps, revertOps, journalOps)},
	{"tokens", slices.Concat(tokenOps, mintOps, trustOps)},
	{"server", slices.Concat(ringOps, maintainOps)},
}

// findKind returns the first empty operation that matches, or nil.
func findKind(matches func(Op) bool) Op {
	for _, f := range families {
		if i := slices.IndexFunc(f.ops, matches); i >= 0 {
			return f.ops[i]
		}
	}
	return nil
}

// Kinds returns the name of every operation.
func Kinds() (names []string) {
	for _, f := range families {
		for _, o := range f.ops {
			names = append(names, o.Kind())
		}
	}
	return names
}

// New returns an empty operation of the given kind.
func New(name string) (Op, error) {
	empty := findKind(func(o Op) bool { return o.Kind() == name })
	if empty == nil {
		return nil, Errorf(ErrInvalid, "unknown operation %.64q; expected one of %s", name, strings.Join(Kinds(), ", "))
	}
	return reflect.New(reflect.TypeOf(empty).Elem()).Interface().(Op), nil
}

// isListed is false for a type that only embeds an operation.
func isListed(o Op) bool {
	return findKind(func(empty Op) bool { return reflect.TypeOf(empty) == reflect.TypeOf(o) }) != nil
}
