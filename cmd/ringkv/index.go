package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) indexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "index", Short: "Create, list and drop indexes",
		Example: "  ringkv index create by-email --prefix users: --field email --unique --wait",
	}
	cmd.AddCommand(a.indexCreateCommand(), &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the indexes and their states", Args: cobra.NoArgs,
		Example: "  ringkv index list",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
			indexes, err := c.Indexes(cmd.Context())
			if err != nil {
				return err
			}
			return a.reply(op.Indexes{Indexes: indexes}, indexTable(indexes))
		}),
	}, &cobra.Command{
		Use: "drop NAME", Short: "Remove an index; its records stay", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeIndex(),
		Example: "  ringkv index drop by-email",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			index, err := c.DropIndex(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.reply(index, "")
		}),
	})
	return cmd
}

func (a *app) indexCreateCommand() *cobra.Command {
	var wait bool
	var paths []string
	cmd := &cobra.Command{
		Use: "create NAME --field PATH...", Short: "Declare an index, and print its state", Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  ringkv index create by-email --prefix users: --field email --unique --ignore-case
  ringkv index create by-city --prefix users: --field address.city --wait
  ringkv index create orders --prefix orders: --field user --field placed
  ringkv index create by-tag --prefix posts: --field tags --each
  ringkv index create emails --pattern 't:{tenant}:user:' --field email --unique
  ringkv index create by-hits --prefix sites: --field 'hits.example\.com' --escapes`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.IndexCreate
			if len(paths) > len(o.Fields) || len(paths) == 0 || slices.Contains(paths, "") {
				return usagef("give --field 1 to %d times, each with a path", len(o.Fields))
			} else if len(paths) == 1 {
				o.Field = paths[0]
			} else {
				copy(o.Fields[:], paths)
			}
			if err := fill(cmd, &o, fields{"name": args[0]}); err != nil {
				return err
			}
			if strings.Contains(o.Field, ",") {
				a.note("warning: %q is taken as the name of one field; for an index of several, repeat --field", o.Field)
			}
			index, err := c.CreateIndex(cmd.Context(), o)
			if err == nil && wait {
				index, err = a.awaitIndex(cmd.Context(), c, o.Name)
			}
			if err != nil {
				return err
			}
			if index.State == op.IndexFailed {
				return refused(fmt.Errorf("the index could not be built: %s", index.Error))
			}
			return a.reply(index, quoteIfNeeded(index.State))
		}),
	}
	cmd.Flags().StringArrayVar(&paths, "field", nil, "a dotted `path` into the JSON value; repeat it to sort by several")
	switchField(cmd, "each", "index each element of the array at the path")
	escapesField(cmd)
	textField(cmd, "prefix", "index the keys that start with this `text` (default all)")
	textField(cmd, "pattern", "in place of --prefix, a `text` with {placeholders}; each match is a group, indexed apart")
	switchField(cmd, "unique", "refuse a second record with the same field")
	switchField(cmd, "clustered", "keep a copy of each record in the index")
	switchField(cmd, "ignore-case", "compare strings without their case")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until the index is ready or has failed")
	base64Flag(cmd)
	return cmd
}

func escapesField(cmd *cobra.Command) {
	switchField(cmd, "escapes", `in a path, \. is a dot in a name and \\ a backslash`)
}

func (a *app) awaitIndex(ctx context.Context, c *client.Client, name string) (*op.Index, error) {
	bar := a.progress("building "+name, -1)
	defer erase(bar)
	for {
		indexes, err := c.Indexes(ctx)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(indexes, func(x op.Index) bool { return x.Name == name })
		if i < 0 {
			return nil, op.Errorf(op.ErrNotFound, "the index %s was dropped meanwhile", name)
		}
		if indexes[i].State != op.IndexBuilding {
			return &indexes[i], nil
		}
		if err := awaitPoll(ctx, bar); err != nil {
			return nil, err
		}
	}
}

func indexTable(indexes []op.Index) string {
	rows := [][]string{{"NAME", "PREFIX", "FIELD", "OPTIONS", "STATE"}}
	for _, x := range indexes {
		if x.Error != "" {
			x.State += ": " + x.Error
		}
		rows = append(rows, []string{x.Name, cmp.Or(x.Pattern, x.Prefix), strings.Join(x.Paths(), ","), strings.Join(optionsOf(x), ","), x.State})
	}
	return table(rows)
}

// optionsOf returns the names of an index's options, as its flags have them.
func optionsOf(x op.Index) (options []string) {
	isSet := map[string]bool{
		"clustered":   x.Clustered,
		"each":        x.Each,
		"escapes":     x.Escapes,
		"ignore-case": x.IgnoreCase,
		"pattern":     x.Pattern != "",
		"unique":      x.Unique,
	}
	for option, on := range isSet {
		if on {
			options = append(options, option)
		}
	}
	slices.Sort(options)
	return options
}
