package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/child"
)

// A passedStatus is the exit code of a command that ringkv ran, and that has spoken for itself.
type passedStatus int

func (s passedStatus) Error() string { return "the command exited with " + strconv.Itoa(int(s)) }

func (a *app) lockCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lock KEY -- COMMAND [ARGUMENT...]", Short: "Run a command while holding a lock", ValidArgsFunction: a.completeKey(),
		Long: `Wait for a lock, run a command while renewing it, and exit with the command's code.
If --wait runs out first, the exit code is 4. The command finds the lock's fencing number in
KV_LOCK_FENCE, and its version in KV_LOCK_VERSION.

If the lock cannot be renewed, the command gets SIGTERM when a fifth of --ttl is left, and SIGKILL
when a tenth is left. The exit code is then 1. If the lock's key is deleted or overwritten, the
command is stopped in the same way at the next renewal.

ringkv passes on SIGINT, SIGTERM, SIGHUP and SIGQUIT, and holds the lock until the command ends.
Signals also reach the command's children, unless stdin is a terminal.

Ctrl-Z in a terminal suspends both programs, so the lock may expire. It also expires if ringkv is
killed. Linux then kills the command too, but not the command's children.`,
		Example: `  ringkv lock locks:migrate -- ./migrate.sh
  ringkv lock locks:nightly --wait 0 --ttl 1m -- make report`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("give a KEY, then --, then the command")
			}
			return nil
		},
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var key op.Get
			if err := fill(cmd, &key, fields{"key": args[0]}); err != nil {
				return err
			}
			options, err := lockOptions(cmd)
			if err != nil {
				return err
			}
			command := exec.Command(args[1], args[2:]...)
			if _, err := exec.LookPath(args[1]); err != nil {
				return err
			}
			command.Stdin, command.Stdout, command.Stderr = a.stdin, a.stdout, a.stderr
			return a.runLocked(cmd.Context(), c, key.Key, options, command)
		}),
	}
	cmd.Flags().String("ttl", "30s", "the `time` for which a holder that died blocks the others")
	cmd.Flags().String("wait", "", "give up after this `time`, or at once with 0 (default for ever)")
	base64Flag(cmd)
	return cmd
}

func lockOptions(cmd *cobra.Command) (options client.LockOptions, err error) {
	if options.TTL, err = duration("--ttl", cmd.Flag("ttl").Value.String()); err != nil {
		return options, err
	}
	switch wait := cmd.Flag("wait"); {
	case !wait.Changed:
	case wait.Value.String() == "0" || wait.Value.String() == "0s":
		options.Wait = -1
	default:
		options.Wait, err = duration("--wait", wait.Value.String())
	}
	return options, err
}

// duration reads a flag's length of time, spelled as a TTL is.
func duration(flag, text string) (time.Duration, error) {
	ttl, err := op.ParseTTL(text)
	if err != nil || ttl < 0 {
		return 0, usagef("%s must be seconds (90) or a duration (15m, 7d), above zero", flag)
	}
	return time.Duration(ttl), nil
}

func (a *app) runLocked(interrupt context.Context, c *client.Client, key string, options client.LockOptions, command *exec.Cmd) error {
	// An interrupt ends the wait. Once the command runs it is the command's to handle, under the lock.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupt))
	defer cancel()
	stopWaiting := context.AfterFunc(interrupt, cancel)
	var status int
	var stopped bool
	err := c.WithLock(ctx, key, options, func(ctx context.Context, lease client.Lease) (err error) {
		if !stopWaiting() {
			return interrupt.Err()
		}
		command.Env = append(command.Environ(), fmt.Sprintf("KV_LOCK_FENCE=%d", lease.Fence), "KV_LOCK_VERSION="+lease.Version)
		// The warning comes a fifth of the lease before its end, and the command gets half of that.
		status, err = child.Run(ctx, command, child.Options{Grace: options.TTL / 10, SharesTerminal: isTerminal(a.stdin)})
		stopped = ctx.Err() != nil
		return err
	})
	switch {
	case errors.Is(err, op.ErrConditionFailed):
		return refused(errors.New(heldMessage(op.AsError(err))))
	case errors.Is(err, client.ErrLockLost) && stopped:
		return fmt.Errorf("stopped the command, because %w", err)
	case err == nil && status != 0:
		return passedStatus(status)
	}
	return err
}

func heldMessage(refusal *op.Error) string {
	if refusal.Current == nil {
		return "the lock is held by another"
	}
	return fmt.Sprintf("the lock has been held since %s, and unless it is renewed it expires: %s", timeText(refusal.Current.Modified), timeText(refusal.Current.Expires))
}
