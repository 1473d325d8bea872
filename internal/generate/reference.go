//go:build derive

package main

import (
	"fmt"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

const referenceIntroduction = `# Table of operations

Each operation is ~POST /_/NAME~ with its fields in a JSON object. [Operations](operations.md) says how they behave.

- A field in **bold** is always there. Of those in *italics*, exactly one is.
- A field with † holds any bytes, and has a base64 form under its name plus ~64~.
- "Send again" says whether a request may be repeated after its reply was lost.
`

// referenceTable returns the manual's page, with a table for each family.
func referenceTable(operations []op.Operation, c comments) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<!-- %s -->\n%s", notice, strings.ReplaceAll(referenceIntroduction, "~", "`"))
	family := ""
	for _, o := range operations {
		if o.Family != family {
			family = o.Family
			fmt.Fprintf(&b, "\n## %s\n\n", capitalized(family))
			b.WriteString("| Operation | What it does | Fields | `data` | Access | Send again |\n|---|---|---|---|---|---|\n")
		}
		summary, _ := c.ofOperation(o)
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s | %s | %s |\n",
			o.Name, summary, fieldList(o.Request), fieldList(o.Reply), accessRule(o), retryRule(o))
	}
	return b.String()
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// fieldList returns a shape's fields, marked as the introduction says.
func fieldList(shape op.Shape) string {
	var names []string
	for _, f := range shape.Fields {
		name := "`" + f.Name + "`"
		if f.Required {
			name = "**" + name + "**"
		} else if f.Choice {
			name = "*" + name + "*"
		}
		if f.Bytes {
			name += "†"
		}
		names = append(names, name)
	}
	if names == nil {
		return "None"
	}
	return strings.Join(names, ", ")
}

func withAnyOf(fields []string) string { return "with `" + strings.Join(fields, "` or `") + "`" }

func accessRule(o op.Operation) string {
	if effectOf(o) == asMembers {
		return "As its members"
	}
	rule := "`" + string(op.Describe(empty(o)).Access) + "`"
	if switches := switchesThat(o, func(p op.Profile) bool { return p.Access == op.AccessAdmin }); switches != nil {
		rule += "; `admin` " + withAnyOf(switches)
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
		return "Yes"
	case switches == nil:
		return "No"
	case effect == asMembers:
		return "If it only reads, or " + withAnyOf(switches)
	}
	return "Only " + withAnyOf(switches)
}
