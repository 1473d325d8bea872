package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringkv/ringkv/internal/base/buildinfo"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "ringkv", Short: "A serverless key-value store", Version: buildinfo.Name(),
		Long: `A serverless key-value store.

Write -- before a key or a value that starts with a dash, after all flags.
The file that KV_TOKEN_FILE names is read again before a JWT expires, and after a 401.

Exit codes: 0 done, 1 failed, 2 bad usage, 3 missing, 4 refused.`,
		Example: `  ringkv serve &
  ringkv put greeting 'hello world'
  ringkv get greeting`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	flags := root.PersistentFlags()
	flags.Var(&a.url, "url", "the store's base URL (default "+defaultURL+") [KV_URL]")
	flags.Var(&a.token, "token", "the access token; other users can see a flag, so prefer the variable [KV_TOKEN, or KV_TOKEN_FILE]")
	flags.BoolVar(&a.json, "json", false, "write JSON, one object per line")
	root.AddCommand(withoutGlobalFlags(serveCommand(a.getenv)), a.versionCommand())
	root.AddCommand(a.getCommand(), a.putCommand(), a.delCommand(), a.lsCommand(), a.incrCommand(), a.touchCommand())
	root.AddCommand(a.txnCommand(), a.queryCommand(), a.indexCommand(), a.tokenCommand(), a.ringCommand(), a.lockCommand())
	root.AddCommand(a.patchCommand(), a.duCommand(), a.journalCommand(), a.historyCommand(), a.watchCommand(), a.revertCommand())
	root.AddCommand(a.importCommand(), a.exportCommand(), a.snapshotCommand(), a.cacheCommand())
	root.AddCommand(a.checkCommand(), a.trustCommand(), a.whoAmICommand())
	for _, cmd := range []*cobra.Command{a.throwawayCommand(), a.deployCommand(), a.destroyCommand(), bundleCommand()} {
		root.AddCommand(withoutGlobalFlags(cmd))
	}
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "completion" {
			cmd.Example = "  source <(ringkv completion bash)"
		}
		if !cmd.Runnable() {
			// Left to itself, cobra answers a mistyped subcommand with help and exit code 0.
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				return usagef("%s needs a subcommand; see `%s --help`", cmd.Name(), cmd.CommandPath())
			}
		}
	}
	return root
}

// withoutGlobalFlags makes cmd refuse the flags that it would inherit, so that
// `serve --token` cannot pass for a way to protect the store.
func withoutGlobalFlags(cmd *cobra.Command) *cobra.Command {
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		cmd.InheritedFlags().VisitAll(func(f *pflag.Flag) {
			if f.Changed {
				err = fmt.Errorf("--%s is for the commands that call a store", f.Name)
			}
		})
		return err
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.InheritedFlags().VisitAll(func(f *pflag.Flag) { f.Hidden = true })
		cmd.Root().HelpFunc()(cmd, args)
	})
	return cmd
}
