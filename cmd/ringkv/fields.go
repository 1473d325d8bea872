package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
)

// fieldMark annotates a flag that stands for the operation's field of the same name.
const fieldMark = "field"

func textField(cmd *cobra.Command, name, usage string, suggestions ...string) {
	cmd.Flags().String(name, "", usage)
	cmd.Flags().Lookup(name).Annotations = map[string][]string{fieldMark: nil}
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(suggestions, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
}

func switchField(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Bool(name, false, usage)
	cmd.Flags().Lookup(name).Annotations = map[string][]string{fieldMark: nil}
}

func ifField(cmd *cobra.Command) {
	textField(cmd, "if", "a `condition` on the key: absent, present or a version", "absent", "present")
}

func onceField(cmd *cobra.Command) {
	textField(cmd, "idempotency-key", "apply the write once, however often it is sent with this `text`")
}

func base64Flag(cmd *cobra.Command) {
	cmd.Flags().Bool("base64", false, "keys and prefixes are in base64, so they can hold any bytes")
}

func inBase64(cmd *cobra.Command) bool {
	on, _ := cmd.Flags().GetBool("base64") // false for a command without the flag
	return on
}

// A decimal is a flag's whole number. Unlike pflag's own, it does not take 010 for eight.
type decimal uint64

func (d *decimal) String() string { return strconv.FormatUint(uint64(*d), 10) }
func (d *decimal) Type() string   { return "uint" }

func (d *decimal) Set(text string) error {
	base := 0
	if strings.Trim(text, "0123456789_") == "" {
		base, text = 10, strings.ReplaceAll(text, "_", "")
	}
	n, err := strconv.ParseUint(text, base, 64)
	if err != nil {
		return errors.New("expected a whole number")
	}
	*d = decimal(n)
	return nil
}

// warnOfDate warns of a --ttl that was probably meant as a moment.
func warnOfDate(cmd *cobra.Command) {
	ttl := cmd.Flag("ttl")
	if ttl == nil {
		return
	}
	if date, ok := importfile.ReadsAsDate(ttl.Value.String()); ok {
		advice := "give the seconds that are left"
		if cmd.Flag("expires") != nil {
			advice = "give --expires " + timeText(date)
		}
		cmd.PrintErrf("warning: --ttl %s looks like a date, but counts from now, so it is over 31 years; for that date, %s\n", ttl.Value, advice)
	}
}

// fields holds the text of an operation's fields that come from arguments.
type fields map[string]string

// fill sets o from the arguments and the field flags, by the rules that the server reads them by.
// It refuses a field flag that is given but empty.
func fill(cmd *cobra.Command, o op.Op, arguments fields) (err error) {
	query := map[string][]string{}
	set := func(name, text string) {
		switch name {
		case "key", "prefix", "pattern", "within", "start", "end":
			if inBase64(cmd) {
				name += "64"
			}
		case "if":
			quoted, _ := json.Marshal(text) // a string always has a JSON form
			text = string(quoted)
		}
		query[name] = []string{text}
	}
	for name, text := range arguments {
		set(name, text)
	}
	grants, err := grantsField(cmd)
	if err != nil {
		return err
	}
	if grants != "" {
		set("grants", grants)
	}
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if _, isField := f.Annotations[fieldMark]; !isField {
			return
		}
		// An unset shell variable must not widen a prefix or drop a condition.
		if f.Value.String() == "" {
			err = usagef("--%s is empty; give it a value or leave it out", f.Name)
		}
		set(strings.ReplaceAll(f.Name, "-", "_"), f.Value.String())
	})
	if err != nil {
		return err
	}
	if err := op.FillFromQuery(o, query); err != nil {
		return err
	}
	if err := o.Validate(); err != nil {
		return err
	}
	warnOfDate(cmd)
	return nil
}
