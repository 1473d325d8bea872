package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

func (a *app) watchCommand() *cobra.Command {
	var l changeListing
	cmd := &cobra.Command{
		Use: "watch [PREFIX]", Short: "Show each change under a prefix as it happens",
		Long: `Show revision, time, author, kind and key of each change as it happens.
The prefix must lie inside one journal.
--values and --diff hold values in memory, and refuse one above 64 MiB.

It continues after an outage, and misses nothing. It exits with 0 when you interrupt it, and with 4
if the journal no longer has the changes that it needs.

` + changeListingHelp + `
The last change of each page then has a "cursor". Give that to --cursor to continue after it.

` + pointHelp,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv watch flags: --values
  ringkv watch flags: --after 10m --diff
  ringkv watch jobs:done: --limit 1 --json`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			given := fields{"prefix": strings.Join(args, "")}
			o := op.Changes{Limit: pageSize(l.limit), Values: l.values || l.diff}
			if err := cmp.Or(given.addPoint(cmd, "after"), fill(cmd, &o, given)); err != nil {
				return err
			}
			// Watch outlasts a store that cannot be reached, which at the start is more likely a wrong URL.
			now, err := c.Changes(cmd.Context(), op.Changes{Prefix: o.Prefix})
			if err != nil {
				return err
			}
			if o.After.IsZero() && o.Cursor == "" {
				o.Cursor = now.Cursor
			}
			if isTerminal(a.stderr) {
				a.note("Watching; the journal is at revision %d. End with Ctrl-C.", now.Revision)
			}
			if err := a.watch(cmd, c, l, o); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}),
	}
	l.addFlags(cmd)
	cmd.Flags().String("after", "", "start after this `point`: a revision, a time, or an age such as 10m (default now)")
	textField(cmd, "cursor", "go on from this `cursor`, which --json printed")
	cmd.MarkFlagsMutuallyExclusive("after", "cursor")
	base64Flag(cmd)
	return cmd
}

// watch writes each change as it comes, up to the listing's limit.
func (a *app) watch(cmd *cobra.Command, c *client.Client, l changeListing, o op.Changes) error {
	var shown decimal
	for page, err := range c.WatchPages(cmd.Context(), o) {
		if err != nil {
			return err
		}
		for i, change := range page.Changes {
			var data any = change
			if i == len(page.Changes)-1 {
				data = changeWithCursor{change, page.Cursor}
			}
			if err := a.showChange(cmd, c, l, change, data); err != nil {
				return err
			}
			shown++
			if shown == l.limit {
				return nil
			}
		}
	}
	return nil
}

// A changeWithCursor is written as its change's JSON object, with "cursor" as the last member.
type changeWithCursor struct {
	change op.KeyChange
	cursor string
}

// MarshalJSON implements json.Marshaler.
func (c changeWithCursor) MarshalJSON() ([]byte, error) {
	object, err := wire.Marshal(c.change)
	if err != nil {
		return nil, err
	}
	members := bytes.TrimSuffix(object, []byte("}"))
	return fmt.Appendf(members, `,"cursor":%q}`, c.cursor), nil // a cursor is base64
}
