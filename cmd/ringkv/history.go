package main

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// keyOrPrefixFlags lets a command name many keys in place of its one argument.
func keyOrPrefixFlags(cmd *cobra.Command) {
	textField(cmd, "prefix", "take every key that starts with this `text`")
	cmd.Flags().Bool("all", false, "take every key that the token reaches")
	cmd.MarkFlagsMutuallyExclusive("prefix", "all")
	base64Flag(cmd)
}

func keyOrPrefix(cmd *cobra.Command, args []string) (fields, error) {
	all, _ := cmd.Flags().GetBool("all") // keyOrPrefixFlags defined it
	switch {
	case (all || cmd.Flags().Changed("prefix")) == (len(args) == 1):
		return nil, usagef("give one of KEY, --prefix and --all")
	case all:
		return fields{"prefix": ""}, nil
	case len(args) == 1:
		return fields{"key": args[0]}, nil
	}
	return fields{}, nil
}

const pointHelp = `A point is a revision (41), a time (2030-01-31T12:00:00Z), or an age by this machine's clock (10m, 2d).`

// addPoint turns a flag that names a place in a journal into the field of that name.
func (f fields) addPoint(cmd *cobra.Command, name string) error {
	flag := cmd.Flag(name)
	if !flag.Changed {
		return nil
	}
	var point op.Point
	text := flag.Value.String()
	if revision, err := strconv.ParseUint(text, 10, 63); err == nil {
		point = op.AtRevision(int64(revision))
	} else if moment, err := time.Parse(time.RFC3339, text); err == nil {
		point = op.AtTime(moment)
	} else if age, err := op.ParseTTL(text); err == nil && age > 0 && strings.ContainsAny(text, "smhd") {
		point = op.AtTime(time.Now().UTC().Add(-time.Duration(age)))
	} else {
		return usagef("--%s must be a revision (42), a time (2030-01-31T12:00:00Z) or an age (10m, 2d)", name)
	}
	spelled, err := json.Marshal(point)
	f[name] = string(spelled)
	return err
}

const changeListingHelp = `--diff compares text by line and JSON by field, and names any change of expiry, type or meta.
Of values above 4 MiB it gives only the sizes. With --json, each line is a change.`

// A changeListing is how history and watch show changes.
type changeListing struct {
	limit        decimal
	values, diff bool
}

func (l *changeListing) addFlags(cmd *cobra.Command) {
	cmd.Flags().VarP(&l.limit, "limit", "n", "stop after this many changes (default all)")
	cmd.Flags().BoolVar(&l.values, "values", false, "also show each new value")
	cmd.Flags().BoolVar(&l.diff, "diff", false, "show how each change altered the value")
	cmd.MarkFlagsMutuallyExclusive("values", "diff")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if asJSON, _ := cmd.Flags().GetBool("json"); asJSON && l.diff {
			return errors.New("--diff is for people; with --json, --values gives both values")
		}
		return nil
	}
}

// showChange writes a line for a change, with tabs between the columns. With --json it writes data instead.
func (a *app) showChange(cmd *cobra.Command, c *client.Client, l changeListing, change op.KeyChange, data any) error {
	cells := []string{strconv.FormatInt(change.Revision, 10), timeText(change.At), change.By, change.Kind, keyText(cmd, change.Key)}
	if l.values && change.Entry != nil && !change.Entry.ValueOmitted && !change.Erased {
		cells = append(cells, change.Entry.Value)
	}
	text := strings.Join(shownAll(cells), "\t")
	if l.diff {
		diff, err := changeDiff(cmd.Context(), c, change)
		if err != nil {
			return err
		}
		text += "\n" + diff
	}
	return a.reply(data, text)
}

// showHistory writes each change as it comes, and counts them.
func (a *app) showHistory(cmd *cobra.Command, c *client.Client, l changeListing, o op.History) (shown decimal, _ error) {
	for change, err := range c.PastChanges(cmd.Context(), o) {
		if err != nil {
			return shown, err
		}
		if err := a.showChange(cmd, c, l, change, change); err != nil {
			return shown, err
		}
		shown++
		if shown == l.limit {
			break
		}
	}
	return shown, nil
}

func (a *app) historyCommand() *cobra.Command {
	var l changeListing
	cmd := &cobra.Command{
		Use: "history (KEY | --prefix PREFIX | --all)", Short: "Show who changed a key and when, newest first",
		Long: `Show revision, time, author, kind and key of each change, newest first.
The keys must lie inside one journal; ringkv journal create makes one.
--values leaves out the values above 32 KiB.

` + changeListingHelp,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeKey(),
		Example: `  ringkv history flags:beta --diff
  ringkv history --prefix flags: --limit 20 --values`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			given, err := keyOrPrefix(cmd, args)
			if err != nil {
				return err
			}
			o := op.History{Limit: pageSize(l.limit), Values: l.values || l.diff}
			if err := fill(cmd, &o, given); err != nil {
				return err
			}
			count, err := a.showHistory(cmd, c, l, o)
			if err == nil && count == 0 && o.Key != "" && isTerminal(a.stderr) {
				a.note("The journal keeps no change of that key. For the keys that start with it, give --prefix.")
			}
			return err
		}),
	}
	l.addFlags(cmd)
	keyOrPrefixFlags(cmd)
	return cmd
}
