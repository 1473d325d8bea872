package op

import (
	"reflect"
	"strings"
	"sync"
)

// A trait is a word after the name in a field's `op` tag.
type trait int

const (
	// anyBytes is a string of any bytes, which also goes by its name plus "64", in base64.
	anyBytes trait = 1 << iota
	// anyJSON is a put's value: JSON other than a string is stored as its text.
	anyJSON
	// required is in every request or, where the `json` tag has no omit option, in every reply.
	required
	// notNull refuses null, which other fields read as "not set".
	notNull
	// notEmpty refuses "" and 0, which would read as "not set".
	notEmpty
	// notInMember is refused in a member of a txn or batch.
	notInMember
	// choice marks the fields of which exactly one is given. Validate sees to that.
	// One that is also required can be empty, and is required only without the others.
	choice
	// inSeconds is a TTL that a reply spells as a number.
	inSeconds
)

var traitNamed = map[string]trait{
	"bytes":       anyBytes,
	"json":        anyJSON,
	"required":    required,
	"notnull":     notNull,
	"notempty":    notEmpty,
	"notinmember": notInMember,
	"choice":      choice,
	"seconds":     inSeconds,
}

// A direction tells which tag names a struct's fields. IndexCreate, for one, is both a request and part of a reply.
type direction string

const (
	inRequest direction = "op"
	inReply   direction = "json"
)

// A declaration is what a struct's tags say of one of its fields.
type declaration struct {
	name   string
	traits trait
	// index leads to the field, as in reflect.Value.FieldByIndex.
	index []int
}

func (d declaration) is(t trait) bool { return d.traits&t != 0 }

// isNamed reports whether the field goes by a name, and whether that is the name of its base64 form.
func (d declaration) isNamed(name string) (matches, encoded bool) {
	encoded = d.is(anyBytes) && name != d.name && strings.TrimSuffix(name, "64") == d.name
	return encoded || name == d.name, encoded
}

// requestTags and replyTags hold a []declaration for each reflect.Type that has been used. They
// are two maps because a type alone is much quicker to look up than a type and a direction.
var requestTags, replyTags sync.Map

// declarations returns the fields of a struct that go on the wire, in order. The caller must not change them.
func declarations(t reflect.Type, in direction) []declaration {
	parsedTags := &requestTags
	if in == inReply {
		parsedTags = &replyTags
	}
	if parsed, ok := parsedTags.Load(t); ok {
		return parsed.([]declaration)
	}
	var all []declaration
	for _, f := range reflect.VisibleFields(t) {
		if d := declare(f, in); d.name != "" && d.name != "-" {
			all = append(all, d)
		}
	}
	parsedTags.Store(t, all)
	return all
}

func declare(f reflect.StructField, in direction) declaration {
	name, options, _ := strings.Cut(f.Tag.Get(string(in)), ",")
	d := declaration{name: name, index: f.Index}
	for _, word := range strings.Split(f.Tag.Get("op"), ",")[1:] {
		if traitNamed[word] == 0 {
			panic("op: the tag of " + f.Name + " has the unknown trait " + word) // make generate meets every tag
		}
		d.traits |= traitNamed[word]
	}
	if in == inRequest {
		d.traits &^= inSeconds // a request takes any spelling
	}
	if in == inReply {
		d.traits &^= required
		if !strings.HasPrefix(options, "omit") {
			d.traits |= required
		}
	}
	return d
}

// A field is a declaration, with a pointer to that field of one request or reply.
type field struct {
	declaration
	target any
}

// fieldsOf returns the fields of the struct that object points to.
func fieldsOf(object any, in direction) []field {
	v := reflect.ValueOf(object).Elem()
	declared := declarations(v.Type(), in)
	fields := make([]field, len(declared))
	for i, d := range declared {
		fields[i] = field{d, v.FieldByIndex(d.index).Addr().Interface()}
	}
	return fields
}

// value returns what the field holds.
func (f field) value() reflect.Value { return reflect.ValueOf(f.target).Elem() }
