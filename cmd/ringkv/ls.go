package main

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

// A listing is how ls and query show entries.
type listing struct {
	limit decimal
	long  bool
}

func (l *listing) addFlags(cmd *cobra.Command) {
	cmd.Flags().VarP(&l.limit, "limit", "n", "stop after this many entries (default all)")
	cmd.Flags().BoolVarP(&l.long, "long", "l", false, "also show size, time of the write, expiry and type")
	switchField(cmd, "reverse", "in descending order")
}

func pageSize(limit decimal) int { return int(min(cmp.Or(limit, op.MaxPage), op.MaxPage)) }

// show writes a line for each entry as it comes, with tabs between the columns.
func (a *app) show(cmd *cobra.Command, l listing, entries iter.Seq2[op.Entry, error]) error {
	// Lines that reach the terminal, perhaps through a pager, would run into a bar.
	count := func() {}
	if isFile(a.stdout) {
		bar := a.progress("listing", -1)
		defer erase(bar)
		count = func() { _ = bar.Add(1) }
	}
	var n decimal
	for e, err := range entries {
		if err != nil {
			return err
		}
		if err := a.showEntry(cmd, l, e); err != nil {
			return err
		}
		count()
		if n++; n == l.limit {
			break
		}
	}
	return nil
}

func (a *app) showEntry(cmd *cobra.Command, l listing, e op.Entry) error {
	cells := []string{keyText(cmd, e.Key)}
	if isFolder := e.Version == ""; isFolder {
		var folder struct {
			Prefix   *string `json:"prefix,omitempty"`
			Prefix64 *string `json:"prefix64,omitempty"`
		}
		folder.Prefix, folder.Prefix64 = wire.Split(e.Key, wire.ValueRoom)
		return a.reply(folder, quoteIfNeeded(cells[0]))
	}
	if l.long {
		cells = append(cells, strconv.Itoa(e.Size), timeText(e.Modified), timeText(e.Expires), cmp.Or(e.Type, "-"))
	}
	if !e.ValueOmitted {
		cells = append(cells, e.Value)
	}
	return a.reply(e, strings.Join(shownAll(cells), "\t"))
}

// entriesAndFolders yields a whole listing in order. A folder is an entry with only a Key.
func entriesAndFolders(ctx context.Context, c *client.Client, o op.List) iter.Seq2[op.Entry, error] {
	return func(yield func(op.Entry, error) bool) {
		o.URLs = true // so that only one large value is held at a time
		for more := true; more; more = o.Cursor != "" {
			page, err := c.List(ctx, o)
			if err != nil {
				yield(op.Entry{}, err)
				return
			}
			for _, prefix := range page.Prefixes {
				page.Entries = append(page.Entries, op.Entry{Key: prefix})
			}
			slices.SortFunc(page.Entries, func(a, b op.Entry) int { return strings.Compare(a.Key, b.Key) })
			if o.Reverse {
				slices.Reverse(page.Entries)
			}
			for _, e := range page.Entries {
				if err := c.Fetch(ctx, &e); !yield(e, err) || err != nil {
					return
				}
			}
			o.Cursor = page.Cursor
		}
	}
}

func (a *app) lsCommand() *cobra.Command {
	var l listing
	cmd := &cobra.Command{
		Use: "ls [PREFIX]", Short: "List keys in byte order", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Long: `List all the keys under a prefix in byte order, one on each line.

A key or value is quoted and escaped if it has control characters, is not UTF-8, or starts with a
quote. With --json, each line is an entry, or {"prefix":...} for a folder.
--values holds one value at a time in memory, and refuses one above 64 MiB.`,
		Example: `  ringkv ls users:
  ringkv ls log: --reverse --limit 10 --values
  ringkv ls photos/ --delimiter /
  ringkv ls --start a --end n --json`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			o := op.List{Limit: pageSize(l.limit)}
			if err := fill(cmd, &o, fields{"prefix": strings.Join(args, "")}); err != nil {
				return err
			}
			return a.show(cmd, l, entriesAndFolders(cmd.Context(), c, o))
		}),
	}
	l.addFlags(cmd)
	textField(cmd, "start", "the first `key` of the range")
	textField(cmd, "end", "the `key` that the range stops before")
	textField(cmd, "delimiter", "show each folder once, in place of its keys; this `text` ends a folder's name", ":", "/")
	switchField(cmd, "values", "also show the values")
	base64Flag(cmd)
	return cmd
}
