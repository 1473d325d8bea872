//go:build derive

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/ringkv/ringkv/core/op"
)

// fieldTables writes the manual's tables of fields, from the same schemas as the OpenAPI file has.
type fieldTables struct {
	schemas *schemaSet
	// namedTypes holds the schemas of base.yaml that the tables have named so far.
	namedTypes map[string]bool
}

// ofFields returns the table of a shape's fields, or "" if it has none.
func (t fieldTables) ofFields(shape op.Shape, object *jsonschema.Schema) string {
	if len(shape.Fields) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("\n| Field | Type | Meaning |\n|---|---|---|\n")
	for _, f := range shape.Fields {
		property := object.Properties.Value(f.Name)
		fmt.Fprintf(&b, "| %s | %s | %s |\n", markedName(f), t.typeOf(property), property.Description)
	}
	return b.String()
}

// ofTypes returns the table that explains the types which the tables of fields have named.
func (t fieldTables) ofTypes(base *document) (string, error) {
	var b strings.Builder
	b.WriteString("\n| Type | Meaning |\n|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(t.namedTypes)) {
		var schema struct{ Description string }
		if err := base.at("components", "schemas", name).Decode(&schema); err != nil {
			return "", err
		}
		if schema.Description == "" {
			return "", fmt.Errorf("the schema %s in base.yaml needs a description, for the manual", name)
		}
		fmt.Fprintf(&b, "| %s | %s |\n", name, schema.Description)
	}
	return b.String(), nil
}

func (t fieldTables) typeOf(schema *jsonschema.Schema) string {
	switch {
	case schema.Ref != "":
		return t.typeNamed(strings.TrimPrefix(schema.Ref, ref("").Ref))
	case len(schema.AllOf) > 0:
		return t.typeOf(schema.AllOf[0])
	case schema.Items != nil:
		return "list of " + t.typeOf(schema.Items)
	case len(schema.Enum) > 0:
		var words []string
		for _, word := range schema.Enum {
			words = append(words, fmt.Sprintf("`%v`", word))
		}
		return strings.Join(words, ", ")
	}
	return schema.Type
}

func (t fieldTables) typeNamed(name string) string {
	switch {
	case name == "Member":
		return "[members](operations.md#transactions-and-batches)"
	case name == "Code":
		return "[Code](errors.md)"
	case slices.Contains(t.schemas.handwritten, name):
		t.namedTypes[name] = true
		return name
	}
	return objectLink(name)
}

// markedName returns a field's name, marked as the page's introduction says.
func markedName(f op.Field) string {
	name := "`" + f.Name + "`"
	if f.Required {
		name = "**" + name + "**"
	} else if f.Choice {
		name = "*" + name + "*"
	}
	if f.Bytes {
		name += "†"
	}
	return name
}
