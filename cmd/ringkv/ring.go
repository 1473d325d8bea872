package main

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) ringCommand() *cobra.Command {
	var nodes string
	var follow bool
	cmd := &cobra.Command{
		Use: "ring [KEY]", Short: "Show each node's share of the keys, and who owns KEY",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Long: `Show each node's share of the keys, and who owns KEY.

With --json, --follow writes the ring each time that it changes, and --preview writes
{"from":[...],"to":[...],"moved":0.25}. Each node there has a "name" and a "share".
If you give a KEY, "owner" is its future owner.`,
		Example: `  ringkv ring
  ringkv ring users:ada
  ringkv ring --preview node-a,node-b,node-c,node-d
  ringkv ring --follow`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Ring
			if err := fill(cmd, &o, fields{"key": strings.Join(args, "")}); err != nil {
				return err
			}
			if follow {
				return a.followRing(cmd.Context(), c, o)
			}
			if cmd.Flags().Changed("preview") {
				return a.previewRing(cmd.Context(), c, o, nodes)
			}
			state, err := c.Ring(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(state, ringText(state))
		}),
	}
	cmd.Flags().StringVar(&nodes, "preview", "", "show what these `nodes`, separated by commas, would move; changes nothing")
	cmd.Flags().BoolVar(&follow, "follow", false, "report each step of a change of nodes, until it is over")
	cmd.MarkFlagsMutuallyExclusive("preview", "follow")
	base64Flag(cmd)
	return cmd
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// bars draws each node's share, with the largest at full width.
func bars(nodes []op.Node) string {
	var largest float64
	for _, node := range nodes {
		largest = max(largest, node.Share)
	}
	rows := make([][]string, len(nodes))
	for i, node := range nodes {
		rows[i] = []string{node.Name, fmt.Sprintf("%6s", percent(node.Share)), bar(node.Share, largest, 40)}
	}
	return table(rows)
}

func ringText(state *op.RingState) string {
	text := bars(state.Nodes)
	if state.Owner != "" {
		text += "\nowner: " + quoteIfNeeded(state.Owner)
	}
	if pending := pendingText(state); pending != "" {
		text += "\n" + pending
	}
	if change := state.Change; change != nil {
		text += fmt.Sprintf(" (%d scanned, %d moved)", change.Scanned, change.Moved)
	}
	return text
}

// pendingText names the step that a change of nodes has reached. It is empty for a ring at rest.
func pendingText(state *op.RingState) string {
	switch change := state.Change; {
	case change != nil:
		return printable(fmt.Sprintf("changing from %s to %s: %s", strings.Join(change.From, ","), strings.Join(change.To, ","), change.Step))
	case len(state.Wanted) > 0:
		return printable("waiting for maintenance to start the change to " + strings.Join(state.Wanted, ","))
	}
	return ""
}

// followRing reports each step that it sees, and then the ring at rest. Under
// --json it reports every state that differs from the one before.
func (a *app) followRing(ctx context.Context, c *client.Client, o op.Ring) error {
	bar := a.progress("scanned", -1)
	defer func() { erase(bar) }()
	for last := (&op.RingState{}); ; {
		state, err := c.Ring(ctx, o)
		if err != nil {
			return err
		}
		pending := pendingText(state)
		if pending == "" {
			erase(bar)
			return a.reply(state, ringText(state))
		}
		if pending != pendingText(last) || a.json && !reflect.DeepEqual(state, last) {
			erase(bar)
			if err := a.reply(state, pending); err != nil {
				return err
			}
			bar = a.progress("scanned", -1)
		}
		if state.Change != nil {
			_ = bar.Set64(state.Change.Scanned)
		}
		if err := awaitPoll(ctx, bar); err != nil {
			return err
		}
		last = state
	}
}
