package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/transfer"
)

// An exporter is the command export with its flags.
type exporter struct {
	*app
	prefix, format string
	definitions    bool
}

func (a *app) exportCommand() *cobra.Command {
	ex := &exporter{app: a}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write entries to stdout, in a form that import restores",
		Long: `Write entries to stdout in the order of their keys, with their expiry, type and meta.
An export is not a snapshot: it holds each key that exists throughout it.

If the store is busy, it waits up to a minute for each page. A CSV export stops with exit code 4
at a value above 4 MiB.`,
		Example: `  ringkv export --definitions | gzip > all.jsonl.gz
  ringkv export --prefix users: --format csv > users.csv
  ringkv export | ringkv import --url http://127.0.0.1:9000`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, _ []string) error { return ex.run(cmd.Context(), c) }),
	}
	cmd.Flags().StringVar(&ex.prefix, "prefix", "", "export only the keys that start with this")
	cmd.Flags().StringVar(&ex.format, "format", "ringkv", "ringkv (JSON Lines) or csv")
	cmd.Flags().BoolVar(&ex.definitions, "definitions", false, "also write the definitions of the indexes and journals; needs the admin token")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"ringkv", "csv"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (ex *exporter) run(ctx context.Context, c *client.Client) error {
	out := bufio.NewWriter(ex.stdout)
	w, err := ex.writer(ctx, c, out)
	if err != nil {
		return err
	}
	t := ex.tally("exporting", true)
	count, err := transfer.Export(ctx, c, ex.prefix, w, transfer.Progress{Wrote: t.add, Passing: t.showLarge})
	t.clear()
	if err := cmp.Or(err, out.Flush()); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	ex.note("%d exported", count)
	if !ex.definitions {
		ex.noteDefinitions(ctx, c)
	}
	return nil
}

func (ex *exporter) writer(ctx context.Context, c *client.Client, out *bufio.Writer) (transfer.Writer, error) {
	switch {
	case ex.format == "csv" && ex.definitions:
		return nil, usagef("a CSV file has no place for --definitions; leave out --format")
	case ex.format == "csv":
		return transfer.NewCSV(out, time.Now), nil
	case ex.format != "ringkv":
		return nil, usagef("--format is %q; expected ringkv (JSON Lines) or csv", ex.format)
	case !ex.definitions:
		return transfer.JSONLines{To: out}, nil
	}
	definitions, failed, err := transfer.Definitions(ctx, c, ex.prefix)
	if err != nil {
		return nil, fmt.Errorf("cannot read the definitions: %w", err)
	}
	if len(failed) > 0 {
		ex.note("warning: indexes that failed are left out: %s", strings.Join(failed, ", "))
	}
	return transfer.JSONLines{To: out, WithDefinitions: true, Definitions: definitions}, nil
}

// noteDefinitions tells what a whole export leaves out. A failure to find that out is not the export's.
func (ex *exporter) noteDefinitions(ctx context.Context, c *client.Client) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if token, err := c.WhoAmI(ctx); err == nil && token.Access != op.AccessAdmin {
		ex.note("if the store has indexes or journals, the export leaves out their definitions; --definitions writes them, with the admin token")
	} else if definitions, _, _ := transfer.Definitions(ctx, c, ex.prefix); len(definitions) > 0 {
		ex.note("the export leaves out the definitions of indexes and journals (%d); --definitions writes them, as JSON Lines", len(definitions))
	}
}
