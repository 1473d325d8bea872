package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) delCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "del (KEY | --prefix PREFIX | --all | --receipts)", Short: "Delete a key, or all keys under a prefix",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Long: `Delete a key. That prints nothing, and succeeds even if the key did not exist.

With --prefix, --all or --receipts, it asks first, and then prints how many it deleted.
Without a terminal to ask on, these need --yes.
An empty --prefix is refused, so an unset shell variable cannot delete every key.`,
		Example: `  ringkv del greeting
  ringkv del --prefix cache:
  ringkv del --prefix cache: --yes`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			many := cmd.Flags().Changed("prefix") || cmd.Flags().Changed("all") || cmd.Flags().Changed("receipts")
			if many == (len(args) == 1) {
				return usagef("give one of KEY, --prefix, --all and --receipts")
			}
			if many {
				return a.purge(cmd, c, yes)
			}
			var o op.Delete
			if err := fill(cmd, &o, fields{"key": args[0]}); err != nil {
				return err
			}
			result, err := c.Delete(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(result, "")
		}),
	}
	textField(cmd, "prefix", "delete every key that starts with this `text`")
	switchField(cmd, "all", "delete every key; needs an admin token")
	switchField(cmd, "receipts", "delete no key, but forget every idempotency key; needs an admin token")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	ifField(cmd)
	onceField(cmd)
	base64Flag(cmd)
	cmd.MarkFlagsMutuallyExclusive("prefix", "all", "receipts", "if")
	cmd.MarkFlagsMutuallyExclusive("prefix", "all", "receipts", "idempotency-key")
	return cmd
}

func (a *app) purge(cmd *cobra.Command, c *client.Client, yes bool) error {
	var o op.Purge
	if err := fill(cmd, &o, nil); err != nil {
		return err
	}
	if !yes {
		if err := a.confirmPurge(cmd.Context(), c, o); err != nil {
			return err
		}
	}
	bar, total := a.progress("deleting", -1), 0
	for more := true; more; more = o.Cursor != "" {
		purged, err := c.Purge(cmd.Context(), o)
		if err != nil {
			erase(bar)
			if total > 0 {
				return fmt.Errorf("stopped after deleting %d keys: %w", total, err)
			}
			return err
		}
		total, o.Cursor = total+purged.Deleted, purged.Cursor
		_ = bar.Add(purged.Deleted) // a bar that cannot be drawn is no reason to stop
	}
	erase(bar)
	return a.reply(op.Purged{Deleted: total}, fmt.Sprintf("deleted %d", total))
}

// confirmPurge says what would go, and returns nil only if a person agrees.
func (a *app) confirmPurge(ctx context.Context, c *client.Client, o op.Purge) error {
	const nothing = "nothing was deleted"
	if err := a.needTerminal(nothing); err != nil {
		return err
	}
	if o.Receipts {
		return a.ask(ctx, "Forget ALL idempotency keys, so that repeats and redeliveries apply again,", nothing)
	}
	page, err := c.List(ctx, op.List{Prefix: o.Prefix, Limit: op.MaxPage})
	if err != nil {
		return err
	}
	count, what := strconv.Itoa(len(page.Entries)), "ALL keys"
	if page.Cursor != "" {
		count = "at least " + count
	}
	if !o.All {
		what = fmt.Sprintf("the keys under %q", o.Prefix)
	}
	return a.ask(ctx, fmt.Sprintf("Delete %s (%s)", what, count), nothing)
}
