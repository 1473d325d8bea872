package main

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) putCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "put KEY [VALUE]", Short: "Store a value from an argument, a file or stdin, and print its version",
		Args: cobra.RangeArgs(1, 2), ValidArgsFunction: a.completeKey(),
		Long: `Store a value, and print its version. With neither VALUE nor --file, it reads stdin.
To store an empty value, write "".

A value above 4 MiB that comes from a pipe is first copied to a temporary file, under TMPDIR.
A second put of such a value with the same --idempotency-key is refused.`,
		Example: `  ringkv put greeting 'hello world' --ttl 15m
  ringkv put photos/cat.jpg --file cat.jpg --type image/jpeg
  date | ringkv put started --if absent`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.Put
			if err := fill(cmd, &o, fields{"key": args[0], "value": ""}); err != nil {
				return err
			}
			value, done, err := a.valueToPut(cmd, args)
			if err != nil {
				return err
			}
			defer done()
			result, err := a.putFrom(cmd.Context(), c, o, value)
			if err != nil {
				return err
			}
			return a.reply(result, quoteIfNeeded(result.Version))
		}),
	}
	cmd.Flags().StringP("file", "f", "-", "read the value, of up to 1 GiB, from this `path`, where - is stdin")
	textField(cmd, "ttl", "the `time` to live: 90, 15m, 7d, never or keep")
	textField(cmd, "expires", "the `time` of expiry, such as 2030-01-31T12:00:00Z")
	textField(cmd, "type", "the value's media `type`")
	textField(cmd, "meta", "a JSON `object` to keep beside the value")
	ifField(cmd)
	onceField(cmd)
	base64Flag(cmd)
	return cmd
}

func (a *app) valueToPut(cmd *cobra.Command, args []string) (value io.Reader, done func(), err error) {
	file := cmd.Flag("file")
	switch {
	case len(args) == 1 && !file.Changed && isNullDevice(a.stdin):
		return nil, nil, usagef(`there is no VALUE, and stdin is %s; is a variable unset? To store an empty value, write ""`, os.DevNull)
	case len(args) == 1:
		return a.openInput(cmd.Context(), file.Value.String())
	case file.Changed:
		return nil, nil, usagef("give a VALUE or --file, not both")
	case args[1] == "-" && cmd.ArgsLenAtDash() < 0:
		return nil, nil, usagef("to read stdin, leave the value out; to store a dash, write -- before it")
	}
	return strings.NewReader(args[1]), func() {}, nil
}

// putFrom draws a bar if the value turns out to be large.
func (a *app) putFrom(ctx context.Context, c *client.Client, o op.Put, value io.Reader) (*op.Result, error) {
	var bar *progressbar.ProgressBar
	var deciding sync.Once
	result, err := c.PutFrom(ctx, o, value, client.UploadOptions{Progress: func(sent, size int64) {
		deciding.Do(func() { bar = a.byteProgress("uploading", size) })
		if bar != nil {
			_ = bar.Set64(sent)
		}
	}})
	deciding.Do(func() {}) // from now on, no bar begins
	if bar != nil {
		erase(bar)
	}
	return result, err
}
