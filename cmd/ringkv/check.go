package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/internal/cli/check"
)

func (a *app) checkCommand() *cobra.Command {
	var mint bool
	cmd := &cobra.Command{
		Use: "check", Short: "Try a live store through its front, and say what to do about a failure", Args: cobra.NoArgs,
		Long: `Try a live store through its front, and say what to do about a failure.

It takes seconds, and needs a token that may write. Its keys lie under a random
prefix, expire, and are removed at the end. It exits with 1 if a line failed.
A note is a harmless difference, such as a proxy that resolves ".." in a path.
With --json, each line has "check", "status", "detail" and "advice".`,
		Example: "  KV_URL=https://kv.example.com ringkv check",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.client(cmd.Context()); err != nil { // a bad URL or token is bad usage, as in every command
				return err
			}
			token, err := a.secret(cmd.Context())
			if err != nil {
				return err
			}
			var unwritten error
			trial := check.Check{URL: a.baseURL(), Token: token, MayRaiseFormat: mint}
			err = trial.Run(cmd.Context(), func(r check.Result) { unwritten = cmp.Or(unwritten, a.reply(r, r.String())) })
			return cmp.Or(err, unwritten)
		},
	}
	cmd.Flags().BoolVar(&mint, "mint", false, "as the admin, try a minted token even if earlier releases can then not open the store")
	return cmd
}
