package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringkv/ringkv/core/op"
)

const (
	exitFailed  = 1
	exitUsage   = 2
	exitMissing = 3
	exitRefused = 4
)

// An exitError ends the process with a code of its own choosing.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// refused marks err as a refusal: the same command would be refused again.
func refused(err error) error { return exitError{err, exitRefused} }

func usagef(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func exitCode(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	switch code := op.AsError(err).Code; {
	case code == op.ErrNotFound:
		return exitMissing
	case code == op.ErrInvalid:
		return exitUsage
	case code.Status() < 500 && code.Status() != http.StatusTooManyRequests:
		return exitRefused
	}
	return exitFailed
}

// explain returns err as one harmless line, with what to do next where the command line knows better than the store.
func explain(err error) string {
	text := printable(err.Error())
	switch {
	case errors.Is(err, op.ErrOutcomeUnknown):
	case errors.Is(err, context.Canceled):
		text = "interrupted: " + text
	case errors.Is(err, op.ErrUnauthorized):
		text += " (set KV_TOKEN, KV_TOKEN_FILE or --token)"
	case errors.Is(err, op.ErrUnavailable):
		text += " (check KV_URL or --url; `ringkv serve` starts a store here)"
	case errors.Is(err, op.ErrLargeValue):
		text += " (`ringkv get KEY > FILE` and `ringkv export` read a value of any size)"
	case errors.Is(err, op.ErrNotFound) && strings.Contains(text, "journal.create"):
		text += " (`ringkv journal create NAME --prefix PREFIX` does that)"
	}
	return text + currentText(op.AsError(err))
}

// currentText tells what a refusal found at its key. Of values it shows only a count, since others may be secrets.
func currentText(refusal *op.Error) string {
	e := refusal.Current
	if e == nil {
		return ""
	}
	text := fmt.Sprintf("version %s, expires %s", printable(e.Version), timeText(e.Expires))
	if _, err := strconv.ParseInt(e.Value, 10, 64); err == nil && refusal.Code == op.ErrOutOfRange {
		text = "count " + e.Value + ", " + text
	}
	return " (now: " + text + ")"
}

// execute runs the command line. Whatever fails before a command has begun is bad usage.
func execute(ctx context.Context, root *cobra.Command) error {
	began := false
	var watch func(*cobra.Command)
	watch = func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				began = true
				return run(cmd, args)
			}
		}
		for _, child := range cmd.Commands() {
			watch(child)
		}
	}
	watch(root)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		text := strings.Join(strings.Fields(err.Error()), " ") // cobra puts its suggestions on lines of their own
		if takenForFlag(err) && cmd.Use != cmd.Name() {
			text += "; write -- before an argument that starts with a dash, after all flags"
		}
		return usagef("%s; see `%s --help`", text, cmd.CommandPath())
	}
	return err
}

// takenForFlag reports whether err is of a word that starts with a dash and is no flag.
func takenForFlag(err error) bool {
	return errors.As(err, new(*pflag.NotExistError)) || errors.As(err, new(*pflag.InvalidSyntaxError))
}
