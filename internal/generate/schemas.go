//go:build derive

package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/ringkv/ringkv/core/op"
)

// Three rules keep stock generators right, and make test-clients runs two of those.
//   - Beside allOf stands only a description: generators drop fields and constraints there.
//   - A choice between fields is a oneOf written out inside an allOf. Generators of classes skip
//     it and make one class; generators of types make a union.
//   - Defaults are told in words, because `default` makes a field required in TypeScript.

// A schemaSet collects the named schemas that operations refer to.
type schemaSet struct {
	comments comments
	// handwritten holds the names of the schemas in base.yaml.
	handwritten []string
	// withChoices is set if a schema is to say which of its fields exclude each other.
	withChoices bool

	schemas map[string]*jsonschema.Schema
	shapes  map[string]op.Shape
	// err holds what is wrong with the descriptions.
	err error
}

func newSchemaSet(base *document, c comments) *schemaSet {
	return &schemaSet{
		comments:    c,
		handwritten: base.namesUnder("components", "schemas"),
		schemas:     map[string]*jsonschema.Schema{},
		shapes:      map[string]op.Shape{},
	}
}

func ref(name string) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

func objectOf(name string, property *jsonschema.Schema) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Required: []string{name}, Properties: jsonschema.NewProperties()}
	object.Properties.Set(name, property)
	return object
}

// request adds the schema of an operation's request, and returns its name.
func (s *schemaSet) request(o op.Operation) string {
	name := schemaName(o.Type.Name() + "Request")
	s.add(name, o.Request, true, "")
	return name
}

// reply adds the schema of a reply's data, or of a part of that, and returns its name.
func (s *schemaSet) reply(shape op.Shape) string {
	name := schemaName(shape.Name)
	s.add(name, shape, false, s.comments.ofShape(shape))
	return name
}

// envelope adds the schema of a whole reply, and returns its name.
func (s *schemaSet) envelope(shape op.Shape) string {
	data := s.reply(shape)
	s.schemas[data+"Reply"] = objectOf("data", ref(data))
	return data + "Reply"
}

// addShared adds the schemas that no one operation brings: members, errors and health.
func (s *schemaSet) addShared(operations []op.Operation) {
	member := &jsonschema.Schema{}
	for _, o := range operations {
		if isMember(o) {
			name := o.Type.Name() + "Member"
			s.add(name, memberShape(o), true, "")
			member.OneOf = append(member.OneOf, ref(name))
		}
	}
	s.schemas["Member"] = member
	s.schemas["Code"] = &jsonschema.Schema{Type: "string", Pattern: "^[a-z_]+$", Description: codesAndStatuses()}
	s.reply(op.ReplyShape(reflect.TypeFor[op.Error]()))
	s.reply(op.ReplyShape(reflect.TypeFor[op.Health]()))
	s.reply(op.ReplyShape(reflect.TypeFor[op.Result]()))
}

func isMember(o op.Operation) bool {
	return reflect.PointerTo(o.Type).Implements(reflect.TypeFor[op.Member]())
}

// memberShape is an operation's request as it stands in a txn or batch.
func memberShape(o op.Operation) op.Shape {
	tag := reflect.StructTag(`jsonschema:"enum=` + o.Name + `"`)
	kind := reflect.StructField{Name: "Op", Type: reflect.TypeFor[string](), Tag: tag}
	shape := op.Shape{Type: o.Type, Fields: []op.Field{{Name: "op", Declared: kind, Owner: o.Type, Required: true}}}
	for _, f := range o.Request.Fields {
		if !f.NotInMember {
			shape.Fields = append(shape.Fields, f)
		}
	}
	return shape
}

func codesAndStatuses() string {
	var codes []string
	statuses := op.Statuses()
	for _, code := range slices.SortedFunc(maps.Keys(statuses), func(a, b op.Code) int {
		return cmp.Or(statuses[a]-statuses[b], cmp.Compare(a, b))
	}) {
		codes = append(codes, fmt.Sprintf("%s (%d)", code, statuses[code]))
	}
	return strings.Join(codes, ", ") + "."
}

// add makes a shape's schema, unless that name has one.
func (s *schemaSet) add(name string, shape op.Shape, inRequest bool, description string) {
	if earlier, taken := s.shapes[name]; taken {
		if !slices.EqualFunc(earlier.Fields, shape.Fields, lookAlike) {
			s.fail("%s and %s differ, but share the schema %s; give one another name in names.go", earlier.Type, shape.Type, name)
		}
		return
	}
	s.shapes[name] = shape
	object := s.reflectObject(shape, inRequest)
	if choices := choicesIn(shape, object); s.withChoices && len(choices) > 0 {
		object = &jsonschema.Schema{AllOf: append([]*jsonschema.Schema{object}, choices...)}
	}
	object.Description = description
	s.schemas[name] = object
}

func lookAlike(a, b op.Field) bool { return markedName(a) == markedName(b) }

func (s *schemaSet) fail(format string, args ...any) {
	s.err = errors.Join(s.err, fmt.Errorf(format, args...))
}

// reflectObject has the reflector describe a struct that holds just the shape's fields.
func (s *schemaSet) reflectObject(shape op.Shape, inRequest bool) *jsonschema.Schema {
	reflector := jsonschema.Reflector{
		Anonymous:                 true,
		DoNotReference:            true,
		AllowAdditionalProperties: true,
		Mapper:                    func(t reflect.Type) *jsonschema.Schema { return s.schemaOfType(t, inRequest) },
	}
	object := reflector.ReflectFromType(structOf(shape))
	object.Version = ""
	for _, f := range shape.Fields {
		property := object.Properties.Value(f.Name)
		if name := cmp.Or(f.Declared.Tag.Get("schema"), schemaOfField[f.Name]); name != "" {
			property = ref(name)
			if !slices.Contains(s.handwritten, name) {
				s.fail("%s.%s names the schema %s, which base.yaml lacks", f.Owner, f.Declared.Name, name)
			}
		}
		object.Properties.Set(f.Name, described(property, s.comments.ofField(shape, f)))
	}
	return object
}

// base64 is the type of a field's base64 form, and is named for its schema.
type base64 string

// structOf returns a struct that encoding/json would spell as the shape, with a field for each base64 form.
func structOf(shape op.Shape) reflect.Type {
	var fields []reflect.StructField
	add := func(t reflect.Type, jsonTag, keywords string) {
		tag := fmt.Sprintf("json:%q jsonschema:%q", jsonTag, keywords)
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: t, Tag: reflect.StructTag(tag)})
	}
	for _, f := range shape.Fields {
		t := f.Declared.Type
		if f.InSeconds {
			t = reflect.TypeFor[float64]()
		}
		if f.Required && !f.Bytes {
			add(t, f.Name, f.Declared.Tag.Get("jsonschema"))
		} else {
			add(t, f.Name+",omitempty", f.Declared.Tag.Get("jsonschema"))
		}
		if f.Bytes && t.Kind() == reflect.Slice {
			add(reflect.TypeFor[[]base64](), f.Name+"64,omitempty", "")
		} else if f.Bytes {
			add(reflect.TypeFor[base64](), f.Name+"64,omitempty", "")
		}
	}
	return reflect.StructOf(fields)
}

// schemaOfType returns nil for the types that the reflector can describe by itself.
func (s *schemaSet) schemaOfType(t reflect.Type, inRequest bool) *jsonschema.Schema {
	name := schemaName(t.Name())
	switch {
	case t == reflect.TypeFor[base64]():
		return ref("Base64")
	case t == reflect.TypeFor[op.TTL]() && !inRequest:
		return &jsonschema.Schema{Type: "string"}
	case t == reflect.TypeFor[op.Member](), t == reflect.TypeFor[op.Code](), slices.Contains(s.handwritten, name):
		return ref(name)
	case t.Kind() == reflect.Int64, t.Kind() == reflect.Uint32:
		return &jsonschema.Schema{Type: "integer", Format: "int64"}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Pointer:
		element := s.schemaOfType(t.Elem().Elem(), inRequest)
		nullable := &jsonschema.Schema{AllOf: []*jsonschema.Schema{element}, Extras: map[string]any{"nullable": true}}
		return &jsonschema.Schema{Type: "array", Items: nullable}
	case t.Kind() != reflect.Struct || t.Name() == "":
		return nil
	case inRequest:
		shape := op.RequestShape(t)
		s.add(name, shape, true, s.comments.ofShape(shape))
		return ref(name)
	}
	return ref(s.reply(op.ReplyShape(t)))
}

// described adds a description, which OpenAPI 3.0 does not allow beside a $ref.
func described(schema *jsonschema.Schema, description string) *jsonschema.Schema {
	if schema.Ref != "" && description != "" {
		schema = &jsonschema.Schema{AllOf: []*jsonschema.Schema{schema}}
	}
	schema.Description = description
	return schema
}

// choicesIn returns a oneOf for each required field of any bytes, and one for the fields marked as a choice.
func choicesIn(shape op.Shape, object *jsonschema.Schema) (choices []*jsonschema.Schema) {
	marked := &jsonschema.Schema{}
	for _, f := range shape.Fields {
		switch {
		case f.Choice:
			marked.OneOf = append(marked.OneOf, spellingsOf(f, object)...)
		case f.Required && f.Bytes:
			choices = append(choices, &jsonschema.Schema{OneOf: spellingsOf(f, object)})
		}
	}
	if len(marked.OneOf) > 0 {
		choices = append(choices, marked)
	}
	return choices
}

// spellingsOf returns an object for each way in which a field can be given.
func spellingsOf(f op.Field, object *jsonschema.Schema) []*jsonschema.Schema {
	property := *object.Properties.Value(f.Name)
	property.Description = ""
	if property.Type == "boolean" {
		property.Enum = []any{true}
	}
	spellings := []*jsonschema.Schema{objectOf(f.Name, &property)}
	if f.Bytes {
		spellings = append(spellings, objectOf(f.Name+"64", object.Properties.Value(f.Name+"64")))
	}
	return spellings
}
