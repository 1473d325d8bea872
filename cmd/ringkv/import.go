package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/importfile"
	"github.com/ringkv/ringkv/internal/cli/transfer"
)

// An importer is the command import with its flags.
type importer struct {
	*app
	reading importfile.Options
	job     transfer.Import
	dryRun  bool
}

func (a *app) importCommand() *cobra.Command {
	im := &importer{app: a, job: transfer.Import{Now: time.Now}}
	cmd := &cobra.Command{
		Use:   "import [FILE]",
		Short: "Store the records of an export, another store's dump, a table or a .env file",
		Long: `Store the records of FILE, or of stdin if it is - or left out. The format, and gzip, are recognized
by the content. It overwrites existing keys, unless you give --if-absent.

It ends by printing its counts, even if it was interrupted. With --json they are
{"stored":998,"skipped":0,"refused":2}. A record that has expired is skipped. A bad record is
refused and named by its line. The others are still stored, and the exit code is 4.
But if a line of a .env file cannot be read, nothing is stored.

The names in --key, --value and --expires match in any case, except in json and dynamodb. If none
of the first 1,000 records has a field that you named, nothing is stored. Without --key or --value,
a record with an unknown field is refused, because that could be an expiry or an encoding.
In csv, tsv and json, a field named ttl or expires gives the expiry. It does not if you give
--expires, or if you give --key without --value.

If the store is busy, records are sent again, for up to a minute without progress. Under
--if-absent, such a record may count as skipped, and a repeated key may miss its last value.
If the store fails in another way, the import stops with exit code 1. The records in flight are
then not counted, though some may be stored. You can run the import again.

Ctrl-C waits for the requests in flight, and a second Ctrl-C ends the import at once.
Values above 4 MiB pass one at a time through a temporary file, under TMPDIR.`,
		Example: `  ringkv import all.jsonl.gz
  consul kv export | ringkv import --prefix config: --if-absent
  ringkv export --prefix cfg:staging: | ringkv import --strip-prefix cfg:staging: --prefix cfg:prod:
  ringkv import users.csv --key id --prefix users: --dry-run --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f := im.reading.Format; f != "" && !slices.Contains(importfile.Names(), f) {
				return usagef("--format is %q; expected one of %s", f, strings.Join(importfile.Names(), ", "))
			}
			if len(args) == 0 || args[0] == "-" {
				if isTerminal(a.stdin) {
					a.note("reading from the terminal; end with Ctrl-D")
				}
				return im.run(cmd.Context(), a.stdin)
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			return im.run(cmd.Context(), file)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&im.reading.Format, "format", "", "the file's format, where its content misleads: "+strings.Join(importfile.Names(), ", "))
	flags.StringVar(&im.reading.Key, "key", "", "the column or field that holds the key; the values of several, as in shelf,slot, are joined by a colon")
	flags.StringVar(&im.reading.Value, "value", "", "the column or field that holds the value; without it, --key stores each record as a JSON object")
	flags.StringVar(&im.reading.Expires, "expires", "", "the column or field that holds the expiry, as seconds since 1970 or an RFC 3339 time with its zone; 0 and -1 mean none")
	flags.StringVar(&im.job.Prefix, "prefix", "", "put this before each key")
	flags.StringVar(&im.job.StripPrefix, "strip-prefix", "", "take this off each key, before --prefix is added, and refuse a key that lacks it")
	flags.BoolVar(&im.job.IfAbsent, "if-absent", false, "skip the keys that the store already has; each record then costs a conditional write")
	flags.BoolVar(&im.dryRun, "dry-run", false, "check the file and call no store; with --json, print each record as export would")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(importfile.Names(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (im *importer) run(ctx context.Context, source io.Reader) error {
	in := readUntilDone(ctx, source)
	defer in.Close()
	t := im.tally("importing", im.dryRun && im.json)
	var printing sync.Mutex // the reader warns while the lanes settle records
	im.job.Settled = func(line int, refusal error) {
		printing.Lock()
		defer printing.Unlock()
		if refusal != nil {
			t.clear()
			im.note("line %d: %v", line, refusal)
		}
		t.add()
	}
	say := func(text string) {
		printing.Lock()
		defer printing.Unlock()
		t.clear()
		im.note("%s", text)
	}
	im.job.Passing = func(done, size int64) {
		printing.Lock()
		defer printing.Unlock()
		t.showLarge(done, size)
	}
	im.reading.Warn = func(text string) { say("warning: " + text) }
	im.job.Defining = func(title string) {
		if im.dryRun {
			say("would create " + title)
		} else {
			say("creating " + title + "; the records wait until it is ready")
		}
	}
	im.reading.Now, im.job.KeyFields = im.job.Now(), im.reading.Key
	counts, err := im.load(ctx, in)
	t.clear()
	im.warnOfRepeats(counts)
	switch err = cmp.Or(err, im.summarize(counts)); {
	case errors.Is(err, context.Canceled), errors.Is(err, op.ErrUnavailable), errors.Is(err, op.ErrOutcomeUnknown):
		return fmt.Errorf("the import is incomplete, and can be run again: %w", err)
	case err == nil && counts.Refused > 0:
		return refused(errors.New("not every record was accepted; each line above names one"))
	}
	return err
}

func (im *importer) load(ctx context.Context, in io.Reader) (transfer.Counts, error) {
	file, err := importfile.Open(in, im.reading)
	if err != nil {
		return transfer.Counts{}, cmp.Or(ctx.Err(), err)
	}
	defer file.Close()
	if im.dryRun {
		out := bufio.NewWriter(im.stdout)
		var show transfer.EntryWriter
		if im.json {
			show = transfer.JSONLines{To: out}
		}
		im.note("dry run, reading the file as %s", file.Format())
		counts, err := im.job.Rehearse(ctx, file.Records(), show)
		return counts, cmp.Or(err, out.Flush())
	}
	c, err := im.client(ctx)
	if err != nil {
		return transfer.Counts{}, err
	}
	counts, err := im.job.Store(ctx, c, file.Records())
	return counts, im.blameURL(ctx, c, err)
}

func (im *importer) warnOfRepeats(c transfer.Counts) {
	switch {
	case c.Repeats > 0 && c.InDoubt:
		im.note("warning: repeated keys: %d; a write had an unknown outcome, so one of them may not have ended with its last value", c.Repeats)
	case c.Repeats > 0:
		im.note("warning: repeated keys: %d; each ends with its last value", c.Repeats)
	}
}

// summarize keeps the counts off stdout where records go there.
func (im *importer) summarize(c transfer.Counts) (err error) {
	switch {
	case im.dryRun:
		im.note("%d would be stored, %d skipped, %d refused", c.Stored, c.Skipped, c.Refused)
	case im.json:
		err = json.NewEncoder(im.stdout).Encode(c)
	default:
		_, err = fmt.Fprintf(im.stdout, "%d stored, %d skipped, %d refused\n", c.Stored, c.Skipped, c.Refused)
	}
	return err
}
