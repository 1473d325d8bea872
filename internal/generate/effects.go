//go:build derive

package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// An effect is what a request with no idempotency key can do if it arrives twice.
type effect string

const (
	reads      effect = "reads"
	writesOnce effect = "writes once"
	writes     effect = "writes"
	// asMembers reads if all its members do, and otherwise writes.
	asMembers effect = "as its members"
)

func empty(o op.Operation) op.Op { return reflect.New(o.Type).Interface().(op.Op) }

func takesIdempotencyKey(o op.Operation) bool { return op.IdempotencyKey(empty(o)) != nil }

func effectOf(o op.Operation) effect {
	holdsMembers := func(f op.Field) bool { return f.Declared.Type == reflect.TypeFor[[]op.Member]() }
	profile := op.Describe(empty(o))
	switch {
	case slices.ContainsFunc(o.Request.Fields, holdsMembers):
		return asMembers
	case !profile.Writes:
		return reads
	case profile.Repeatable:
		return writesOnce
	}
	return writes
}

// switchesThat returns the boolean fields that give an operation a profile which it lacks without them.
func switchesThat(o op.Operation, has func(op.Profile) bool) (names []string) {
	if has(op.Describe(empty(o))) {
		return nil
	}
	for _, f := range o.Request.Fields {
		if f.Declared.Type.Kind() != reflect.Bool {
			continue
		}
		switched := empty(o)
		reflect.ValueOf(switched).Elem().FieldByIndex(f.Declared.Index).SetBool(true)
		if has(op.Describe(switched)) {
			names = append(names, f.Name)
		}
	}
	return names
}

// readingSwitches returns the fields, such as dry_run, that make a write only read.
func readingSwitches(o op.Operation) []string {
	return switchesThat(o, func(p op.Profile) bool { return !p.Writes })
}

func quotedList(names []string) string { return `["` + strings.Join(names, `", "`) + `"]` }

// javaScriptRows returns the table of effects as an object literal.
func javaScriptRows(operations []op.Operation) string {
	var b strings.Builder
	for _, o := range operations {
		fmt.Fprintf(&b, "  %q: { effect: %q", o.Name, effectOf(o))
		if switches := readingSwitches(o); switches != nil {
			fmt.Fprintf(&b, ", readsWith: %s", quotedList(switches))
		}
		b.WriteString(" },\n")
	}
	return "{\n" + b.String() + "}"
}

const (
	javaScriptComment = "What each operation can do if it arrives twice. A field in `readsWith` makes it only read."
	javaScriptRow     = `{ effect: "reads" | "writes once" | "writes" | "as its members"; readsWith?: string[] }`
)

func typeScriptEffects(operations []op.Operation) string {
	return fmt.Sprintf("// %s\n\ntype Row = %s;\n\n/** %s */\nexport const effects: Record<string, Row> = %s;\n",
		notice, javaScriptRow, javaScriptComment, javaScriptRows(operations))
}

func consoleEffects(operations []op.Operation) string {
	return fmt.Sprintf("// %s\n\n/**\n * %s\n * @type {Record<string, %s>}\n */\nexport const effects = %s;\n",
		notice, javaScriptComment, javaScriptRow, javaScriptRows(operations))
}

// pythonOperations returns a constant for each operation, which carries its effect and the type of its reply.
func pythonOperations(operations []op.Operation) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\nfrom __future__ import annotations\n\nfrom typing import TYPE_CHECKING\n\n", notice)
	b.WriteString("from .._operation import Effect, Operation\n\nif TYPE_CHECKING:\n    from . import wire\n\n")
	constant := func(name string) string {
		return strings.ToUpper(strings.NewReplacer(".", "_", " ", "_").Replace(name))
	}
	for _, o := range operations {
		fmt.Fprintf(&b, "%s: Operation[wire.%s] = ", constant(o.Name), schemaName(o.Reply.Name))
		fmt.Fprintf(&b, "Operation(%q, Effect.%s", o.Name, constant(string(effectOf(o))))
		if switches := readingSwitches(o); switches != nil {
			fmt.Fprintf(&b, ", reads_with=%s", quotedList(switches))
		}
		b.WriteString(")\n")
	}
	b.WriteString("\nMEMBERS: dict[str, Operation[object]] = {\n")
	for _, o := range operations {
		if isMember(o) {
			fmt.Fprintf(&b, "    %q: %s,\n", o.Name, constant(o.Name))
		}
	}
	return b.String() + "}\n"
}
