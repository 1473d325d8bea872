package main

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) queryCommand() *cobra.Command {
	var l listing
	var asStrings bool
	var equals []equality
	cmd := &cobra.Command{
		Use: "query INDEX", Short: "Find records by an indexed field", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeIndex(),
		Long: `Find records by an indexed field, and print each key and value in the field's order.
With --json, each line is an entry.

A bound such as 42 is read as a number, and true or false as a boolean. For strings that look like
these, give --strings or --eq-string. On an index of several fields, repeat --eq for the leading
fields. The other bounds then apply to the next field.`,
		Example: `  ringkv query by-email --eq ada@example.com
  ringkv query by-age --start 18 --end 65
  ringkv query by-zip --eq 90210 --strings
  ringkv query orders --eq ada --reverse --limit 10
  ringkv query orders --eq-string 1042 --start 1900000000
  ringkv query emails --within t:acme:user: --eq ada@example.com
  ringkv query by-score --start 1201 --count`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Query
			for name, target := range map[string]*any{"start": &o.Start, "end": &o.End} {
				if f := cmd.Flag(name); f.Changed {
					*target = bound(f.Value.String(), asStrings)
				}
			}
			if len(equals) == 1 && o.Start == nil && o.End == nil && !cmd.Flags().Changed("prefix") {
				o.Eq = bound(equals[0].text, asStrings || equals[0].asString)
			} else if len(equals) > 0 {
				leading := make([]any, len(equals))
				for i, eq := range equals {
					leading[i] = bound(eq.text, asStrings || eq.asString)
				}
				o.Eq = leading
			}
			if err := fill(cmd, &o, fields{"index": args[0]}); err != nil {
				return err
			}
			if o.Count {
				n, err := c.CountMatches(cmd.Context(), o)
				if err != nil {
					return err
				}
				return a.reply(op.Tally{Count: n}, strconv.FormatInt(n, 10))
			}
			o.Limit = pageSize(l.limit)
			return a.show(cmd, l, c.Matches(cmd.Context(), o))
		}),
	}
	l.addFlags(cmd)
	addEquality := func(asString bool) func(string) error {
		return func(text string) error {
			equals = append(equals, equality{text, asString})
			return nil
		}
	}
	cmd.Flags().Func("eq", "the field's `value`; repeat it for an index of several fields", addEquality(false))
	cmd.Flags().Func("eq-string", "an --eq whose `text` is a string, even if it reads as a number", addEquality(true))
	cmd.Flags().String("start", "", "the first `value` of the range")
	cmd.Flags().String("end", "", "the `value` that the range stops before")
	textField(cmd, "prefix", "the `text` that the field starts with")
	textField(cmd, "within", "the `group` to read, in an index with a pattern")
	base64Flag(cmd)
	cmd.Flags().BoolVar(&asStrings, "strings", false, "take every bound as a string")
	switchField(cmd, "count", "print how many records match, in place of them")
	cmd.MarkFlagsMutuallyExclusive("count", "limit")
	cmd.MarkFlagsMutuallyExclusive("count", "long")
	return cmd
}

// An equality is one --eq or --eq-string.
type equality struct {
	text     string
	asString bool
}

func bound(text string, asString bool) any {
	switch {
	case asString:
	case text == "true" || text == "false":
		return text == "true"
	case strings.Trim(text, "0123456789.eE+-") == "" && json.Valid([]byte(text)):
		return json.Number(text)
	}
	return text
}
