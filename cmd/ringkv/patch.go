package main

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) patchCommand() *cobra.Command {
	var adds []string
	cmd := &cobra.Command{
		Use: "patch KEY [MERGE] [--add PATH=NUMBER]...", Short: "Change part of a JSON object, and print the result",
		Long: `Change part of a JSON object, atomically, and print the result.
MERGE is a JSON merge patch: its members replace those of the value, and null removes one.
With neither MERGE nor --add, the merge patch is read from stdin.`,
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv patch user:1 '{"theme":"dark","nickname":null}'
  ringkv patch player:ada --add stats.wins=1 --add score=30 --upsert
  ringkv patch stats --add 'hits.example\.com=1' --escapes`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) (err error) {
			given, file := fields{"key": args[0]}, cmd.Flag("file")
			if len(adds) > 0 {
				if given["add"], err = additions(adds); err != nil {
					return err
				}
			}
			switch {
			case len(args) == 2 && file.Changed:
				return usagef("give MERGE or --file, not both")
			case len(args) == 2:
				given["merge"] = args[1]
			case file.Changed || len(adds) == 0:
				data, err := a.readInput(cmd.Context(), file.Value.String(), op.MaxValue)
				if err != nil {
					return err
				}
				given["merge"] = string(data)
			}
			if merge, ok := given["merge"]; ok && !strings.HasPrefix(strings.TrimSpace(merge), "{") {
				return usagef(`the merge patch must be a JSON object, such as {"theme":"dark"}`)
			}
			var o op.Patch
			if err := fill(cmd, &o, given); err != nil {
				return err
			}
			result, err := c.Patch(cmd.Context(), o)
			switch {
			case err != nil:
				return err
			case a.json || result.ValueOmitted:
				return a.reply(result, "")
			case isTerminal(a.stdout):
				return a.showValue(result.Value)
			}
			return a.reply(result, strings.TrimSuffix(result.Value, "\n"))
		}),
	}
	cmd.Flags().StringArrayVar(&adds, "add", nil, "add to the integer at a dotted path, given as `PATH=NUMBER`; may be repeated")
	cmd.Flags().StringP("file", "f", "-", "read the merge patch from this `path`, where - is stdin")
	escapesField(cmd)
	switchField(cmd, "upsert", "start a missing key as {}")
	textField(cmd, "ttl", "the new `time` to live: 90, 15m, 7d or never (default as it is)")
	ifField(cmd)
	onceField(cmd)
	base64Flag(cmd)
	return cmd
}

// additions returns the field "add" for the flags --add.
func additions(flags []string) (string, error) {
	all := op.Additions{}
	for _, flag := range flags {
		i := strings.LastIndex(flag, "=")
		n, err := strconv.ParseInt(flag[i+1:], 10, 64)
		if i < 0 || err != nil {
			return "", usagef("--add %q must be a path, = and a whole number, such as stats.wins=1", flag)
		}
		if _, twice := all[flag[:i]]; twice {
			return "", usagef("--add names %q twice", flag[:i])
		}
		all[flag[:i]] = n
	}
	// Checked as given, since JSON would put U+FFFD for bytes that are not UTF-8.
	spelled, err := json.Marshal(all)
	return string(spelled), cmp.Or((&op.Patch{Key: "any", Add: all}).Validate(), err)
}
