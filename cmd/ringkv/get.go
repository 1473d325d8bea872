package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) getCommand() *cobra.Command {
	var raw bool
	cmd := &cobra.Command{
		Use: "get KEY", Short: "Write a key's value", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeKey(),
		Long: `Write a key's value, of any size: the exact bytes, with no line break added.
If it fails midway, it has written only a part, so check the exit code.

On a terminal, it shows control characters as escapes and refuses a value above 4 MiB, unless you
give --raw. With --json, it holds the value in memory and refuses one above 64 MiB.`,
		Example: `  ringkv get greeting
  ringkv get photos/cat.jpg > cat.jpg
  ringkv get greeting --json
  ringkv get flags:beta --revision 41`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Get
			if err := fill(cmd, &o, fields{"key": args[0]}); err != nil {
				return err
			}
			if !a.json {
				return a.writeValue(cmd.Context(), c, o, raw || !isTerminal(a.stdout))
			}
			result, err := c.Get(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.writeJSON(result)
		}),
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "write the exact bytes even to a terminal")
	textField(cmd, "revision", "the value just after this `number` in the key's journal")
	base64Flag(cmd)
	return cmd
}

// writeValue streams a value to stdout. Unless exact, it is for a person to read.
func (a *app) writeValue(ctx context.Context, c *client.Client, o op.Get, exact bool) error {
	entry, value, err := c.Download(ctx, o)
	if err != nil {
		return err
	}
	defer value.Close()
	isLarge := entry.Size > op.MaxValue
	if !exact && isLarge {
		return usagef("the value has %d bytes, too many for a terminal; redirect stdout, or give --raw", entry.Size)
	}
	if !exact {
		text, _ := io.ReadAll(value) // it is in memory
		return a.showValue(string(text))
	}
	out := a.stdout
	if isLarge && isFile(a.stdout) { // what reaches the terminal, perhaps through a pager, would run into a bar
		bar := a.byteProgress("downloading", int64(entry.Size))
		defer erase(bar)
		out = io.MultiWriter(out, bar)
	}
	if n, err := io.Copy(out, value); err != nil {
		return fmt.Errorf("only %d of the value's %d bytes were written: %w", n, entry.Size, err)
	}
	return nil
}

// showValue writes a value for a person to read, keeping its lines and tabs.
func (a *app) showValue(value string) error {
	_, err := fmt.Fprintln(a.stdout, strings.TrimSuffix(printableLines(value), "\n"))
	return err
}
