package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) incrCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "incr KEY", Short: "Add to a count, and print it", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv incr visits
  ringkv incr stock:42 --by -1 --min 0
  ringkv incr rate:ada --max 100 --ttl 1m`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Incr
			if err := fill(cmd, &o, fields{"key": args[0]}); err != nil {
				return err
			}
			result, err := c.Incr(cmd.Context(), o)
			if errors.Is(err, op.ErrNotANumber) && endsInLineBreak(cmd.Context(), c, o.Key) {
				return fmt.Errorf("%w; this one ends in a line break, as echo adds: put it as an argument, or with printf", err)
			} else if err != nil {
				return err
			}
			return a.reply(result, quoteIfNeeded(result.Value))
		}),
	}
	textField(cmd, "by", "the `number` to add (default 1)")
	textField(cmd, "min", "refuse to go below this `number`")
	textField(cmd, "max", "refuse to go above this `number`")
	textField(cmd, "ttl", "the `time` to live, if this creates the key")
	onceField(cmd)
	base64Flag(cmd)
	return cmd
}

// endsInLineBreak reports whether a key's value would be a count without the end of its line.
func endsInLineBreak(ctx context.Context, c *client.Client, key string) bool {
	entry, err := c.Get(ctx, op.Get{Key: key})
	if err != nil {
		return false
	}
	digits := strings.TrimRight(entry.Value, "\r\n")
	_, err = strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	return err == nil && digits != entry.Value
}

func (a *app) touchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "touch KEY --ttl TIME", Short: "Change a key's expiry, and print it", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv touch cart:ada --ttl 30m
  ringkv touch cart:ada --ttl never`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Touch
			if err := fill(cmd, &o, fields{"key": args[0]}); err != nil {
				return err
			}
			result, err := c.Touch(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(result, timeText(result.Expires))
		}),
	}
	textField(cmd, "ttl", "the `time` to live from now: 90, 15m, 7d or never")
	ifField(cmd)
	onceField(cmd)
	base64Flag(cmd)
	return cmd
}
