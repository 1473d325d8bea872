//go:build derive

package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

const referenceIntroduction = `# Table of operations

Each operation is ~POST /_/NAME~ with its fields in a JSON object. [Operations](operations.md) has examples, and the rules that span fields.

- A field in **bold** is always there. Of those in *italics*, exactly one is.
- A field with † holds any bytes, and has a base64 form under its name plus ~64~.
- "Send again" says whether a request may be repeated after its reply was lost.
- "Reply" is the [object](#objects) under ~data~. A type that is neither JSON's nor an object is explained under [Types](#types).
`

// referencePage returns the manual's page: each operation with its fields, and then the objects and types that those name.
func referencePage(operations []op.Operation, c comments) (string, error) {
	base, err := readBase()
	if err != nil {
		return "", err
	}
	schemas := newSchemaSet(base, c)
	tables := fieldTables{schemas: schemas, namedTypes: map[string]bool{}}

	var b strings.Builder
	fmt.Fprintf(&b, "<!-- %s -->\n%s", notice, strings.ReplaceAll(referenceIntroduction, "~", "`"))
	family := ""
	for _, o := range operations {
		if o.Family != family {
			family = o.Family
			fmt.Fprintf(&b, "\n## %s\n", capitalized(family))
		}
		fmt.Fprintf(&b, "\n### `%s`\n\n%s\n\n", o.Name, c.ofShape(o.Request))
		fmt.Fprintf(&b, "Access: %s. Send again: %s. Reply: %s.\n", accessRule(o), retryRule(o), objectLink(schemas.reply(o.Reply)))
		b.WriteString(tables.ofFields(o.Request, schemas.reflectObject(o.Request, true)))
	}

	schemas.reply(op.ReplyShape(reflect.TypeFor[op.Error]()))
	b.WriteString("\n## Objects\n")
	for _, name := range slices.Sorted(maps.Keys(schemas.shapes)) {
		object := schemas.schemas[name]
		fmt.Fprintf(&b, "\n### %s object\n", name)
		if object.Description != "" {
			fmt.Fprintf(&b, "\n%s\n", object.Description)
		}
		b.WriteString(tables.ofFields(schemas.shapes[name], object))
	}

	types, err := tables.ofTypes(base)
	fmt.Fprintf(&b, "\n## Types\n%s", types)
	return b.String(), cmp.Or(schemas.err, err)
}

func objectLink(name string) string {
	return fmt.Sprintf("[%s](#%s-object)", name, strings.ToLower(name))
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func withAnyOf(fields []string) string { return "with `" + strings.Join(fields, "` or `") + "`" }

func accessRule(o op.Operation) string {
	if effectOf(o) == asMembers {
		return "as its members"
	}
	rule := "`" + string(op.Describe(empty(o)).Access) + "`"
	if switches := switchesThat(o, func(p op.Profile) bool { return p.Access == op.AccessAdmin }); switches != nil {
		rule += ", or `admin` " + withAnyOf(switches)
	}
	return rule
}

func retryRule(o op.Operation) string {
	switches := readingSwitches(o)
	if takesIdempotencyKey(o) {
		switches = append(switches, "idempotency_key")
	}
	effect := effectOf(o)
	switch {
	case effect == reads || effect == writesOnce:
		return "yes"
	case switches == nil:
		return "no"
	case effect == asMembers:
		return "if it only reads, or " + withAnyOf(switches)
	}
	return "only " + withAnyOf(switches)
}
