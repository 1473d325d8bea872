package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// previewKeys is how many keys the question before a revert names.
const previewKeys = 20

func (a *app) revertCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "revert (KEY | --prefix PREFIX | --all) [--to POINT]", Short: "Undo a key's last change, or bring keys back to an earlier point",
		Long: `Give keys the value, type, meta and expiry that they had at a point in their journal, and print them.
A key that did not exist then is deleted. A revert is a change like any other, so it can be undone.

With --prefix or --all, it asks first. Without a terminal to ask on, these need --yes. It also
reverts the keys that others write while it waits for your answer. If it cannot revert some keys,
it names them and exits with 4.

` + pointHelp,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv revert flags:beta
  ringkv revert flags:beta --to 41
  ringkv revert --prefix flags: --to 10m`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			given, err := keyOrPrefix(cmd, args)
			if err != nil {
				return err
			}
			var o op.Revert
			if err := cmp.Or(given.addPoint(cmd, "to"), fill(cmd, &o, given)); err != nil {
				return err
			}
			if o.Prefix != nil && !o.DryRun && !yes {
				preview, err := a.confirmRevert(cmd.Context(), c, o)
				if err != nil {
					return err
				}
				if len(preview.Reverted) == 0 {
					return a.showReverted(cmd, preview)
				}
				o.To = op.AtRevision(preview.Revision)
			}
			done, err := a.revertAll(cmd.Context(), c, o)
			if err != nil {
				return err
			}
			return a.showReverted(cmd, done)
		}),
	}
	cmd.Flags().String("to", "", "the `point` to go back to: a revision, a time, or an age such as 10m")
	switchField(cmd, "dry-run", "print the keys that would change, and change nothing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	keyOrPrefixFlags(cmd)
	return cmd
}

// revertAll returns the sum of all parts of a revert.
func (a *app) revertAll(ctx context.Context, c *client.Client, o op.Revert) (*op.Reverted, error) {
	sum, doing := &op.Reverted{}, "reverting"
	if o.DryRun {
		doing = "comparing"
	}
	bar := a.progress(doing, -1)
	defer erase(bar)
	for more := true; more; more = o.Cursor != "" {
		part, err := c.Revert(ctx, o)
		if errors.Is(err, op.ErrOutcomeUnknown) {
			err = fmt.Errorf("%w; see `ringkv history` before you try again", err)
		}
		if err != nil && len(sum.Reverted) > 0 && !o.DryRun {
			return nil, fmt.Errorf("stopped after reverting %d keys to revision %d: %w", len(sum.Reverted), sum.Revision, err)
		} else if err != nil {
			return nil, err
		}
		sum.Reverted, sum.Refused = append(sum.Reverted, part.Reverted...), append(sum.Refused, part.Refused...)
		sum.Revision, o.Cursor = part.Revision, part.Cursor
		_ = bar.Add(len(part.Reverted)) // a bar that cannot be drawn is no reason to stop
	}
	slices.Sort(sum.Reverted)
	return sum, nil
}

// confirmRevert says what would change, and returns that only if it is nothing or a person agrees.
func (a *app) confirmRevert(ctx context.Context, c *client.Client, o op.Revert) (*op.Reverted, error) {
	const nothing = "nothing was reverted"
	if err := a.needTerminal(nothing); err != nil {
		return nil, err
	}
	o.DryRun = true
	preview, err := a.revertAll(ctx, c, o)
	if err != nil {
		return nil, err
	}
	count := len(preview.Reverted)
	if count == 0 {
		a.note("No key would change.")
		return preview, nil
	}
	for _, key := range preview.Reverted[:min(count, previewKeys)] {
		a.note("  %s", quoteIfNeeded(key))
	}
	if count > previewKeys {
		a.note("  and %d more, which --dry-run lists", count-previewKeys)
	}
	if len(preview.Refused) > 0 {
		a.note("%s", refusedText(preview.Refused))
	}
	return preview, a.ask(ctx, fmt.Sprintf("Revert these keys (%d) to revision %d", count, preview.Revision), nothing)
}

func (a *app) showReverted(cmd *cobra.Command, r *op.Reverted) error {
	lines := make([]string, len(r.Reverted))
	for i, key := range r.Reverted {
		lines[i] = quoteIfNeeded(keyText(cmd, key))
	}
	if err := a.reply(r, strings.Join(lines, "\n")); err != nil || len(r.Refused) == 0 {
		return err
	}
	return refused(errors.New(refusedText(r.Refused)))
}

func refusedText(keys []op.Refused) string {
	var some []string
	for _, key := range keys[:min(len(keys), previewKeys)] {
		some = append(some, fmt.Sprintf("%q (%s)", key.Key, key.Code))
	}
	if len(keys) > previewKeys {
		some = append(some, "and more, which --json lists")
	}
	return fmt.Sprintf("%d cannot be reverted: %s", len(keys), strings.Join(some, ", "))
}
