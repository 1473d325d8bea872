package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/internal/base/buildinfo"
	"github.com/ringkv/ringkv/internal/deploy"
	"github.com/ringkv/ringkv/internal/deploy/bundle"
)

func (a *app) deployCommand() *cobra.Command {
	d := deploy.Deployment{Version: buildinfo.Name(), Token: a.getenv("KV_TOKEN")}
	cmd := &cobra.Command{
		Use: "deploy [NAME=VALUE...]", Short: "Deploy a store to your AWS account, or upgrade it",
		Long: `Deploy a store to your AWS account, or upgrade it, and then check it.

The arguments set stack parameters. A stack keeps its data, its admin token and
the parameters that you do not give. NAME= empties one.

A new admin token is saved in ~/.config/ringkv on Linux, in
~/Library/Application Support/ringkv on macOS, and in %AppData%\ringkv on Windows.
AWS gets only its SHA-256. The check needs the token there, or in KV_TOKEN.
If the check fails, so does the command, but the stack stays.

To deploy to an emulator, set AWS_ENDPOINT_URL and give --check-url. If your
profile assumes a role, also set AWS_ENDPOINT_URL_STS.`,
		Example: `  ringkv deploy
  ringkv deploy --stack dev MemorySize=1024 Architecture=arm64`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if d.Bundle, err = bundleOf(cmd); err != nil {
				return err
			}
			if d.Target, err = a.target(cmd); err != nil {
				return err
			}
			configuration, err := os.UserConfigDir()
			if err != nil {
				return fmt.Errorf("find a folder for the admin token: %w", err)
			}
			d.TokenDir = filepath.Join(configuration, "ringkv")
			d.Parameters = args
			return withExitCode(d.Run(cmd.Context()))
		},
	}
	targetFlags(cmd)
	sourceFlag(cmd)
	cmd.Flags().BoolVar(&d.NewToken, "new-token", false, "replace the admin token")
	cmd.Flags().StringVar(&d.OldTokens, "old-token", "", "keep the old admin token beside the new one, or drop it")
	cmd.Flags().StringVar(&d.CheckURL, "check-url", "", "check this `URL` in place of the stack's own")
	cmd.Flags().BoolVar(&d.NoCheck, "no-check", false, "do not end with ringkv check")
	cmd.Flags().BoolVar(&d.AllowDowngrade, "allow-downgrade", false, "deploy even if the stack runs a newer version")
	return cmd
}

func (a *app) destroyCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "destroy", Short: "Delete a deployed stack, and keep its data", Args: cobra.NoArgs,
		Long: `Delete a deployed stack: its URL, functions, logs, and queues with their messages.

The table and the bucket are kept. The command says how to use or remove them.`,
		Example: "  ringkv destroy --stack dev",
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := a.target(cmd)
			if err != nil {
				return err
			}
			return withExitCode(target.Destroy(cmd.Context(), func() error {
				const nothing = "nothing was deleted"
				if yes {
					return nil
				}
				if err := a.needTerminal(nothing); err != nil {
					return err
				}
				question := fmt.Sprintf("Delete the stack %s in %s, with its logs and queued messages, and keep its data", target.Stack, target.AWS.Region)
				return a.confirm(cmd.Context(), question, nothing)
			}))
		},
	}
	targetFlags(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func bundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bundle FOLDER [NAME=VALUE...]", Short: "Write the template and the functions' zips, for Terraform or the like",
		Long: `Write template.yaml, kv.zip and changes.zip to a folder, for another tool to deploy.

Upload the zips to a bucket, and give the template CodeBucket, KVFunctionKey and
ChangesFunctionKey. The arguments set the defaults of other parameters.
Architecture and EnableFunctionUrl can be set only here.`,
		Example: "  ringkv bundle ringkv-bundle Architecture=arm64",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := bundleOf(cmd)
			if err != nil {
				return err
			}
			return withExitCode(deploy.Write(cmd.Context(), b, buildinfo.Name(), args[1:], args[0]))
		},
	}
	sourceFlag(cmd)
	return cmd
}

func sourceFlag(cmd *cobra.Command) {
	cmd.Flags().String("source", "", "build the functions from the clone in this `folder`, with Go")
}

func bundleOf(cmd *cobra.Command) (bundle.Bundle, error) {
	if clone := cmd.Flag("source").Value.String(); clone != "" {
		return bundle.Source{Dir: clone, Version: buildinfo.Name()}, nil
	}
	return bundle.Embedded()
}

func targetFlags(cmd *cobra.Command) {
	cmd.Flags().String("stack", "ringkv", "the stack's `name`")
	cmd.Flags().String("region", "", "the AWS region [AWS_REGION]")
	cmd.Flags().String("profile", "", "the AWS profile [AWS_PROFILE]")
}

// target returns the stack that targetFlags name, with the user's AWS credentials.
func (a *app) target(cmd *cobra.Command) (deploy.Target, error) {
	flag := func(name string) string { return cmd.Flag(name).Value.String() }
	target := deploy.Target{Stack: flag("stack"), Out: a.stdout, Progress: a.stderr}
	err := target.SignIn(cmd.Context(), flag("profile"), flag("region"), a.stdin)
	return target, err
}

// withExitCode gives package deploy's errors their codes. A failed check's own code would mislead, so it is 1.
func withExitCode(err error) error {
	switch {
	case err == nil || errors.As(err, new(exitError)):
		return err
	case errors.As(err, new(deploy.Mistake)):
		return exitError{err, exitUsage}
	case errors.As(err, new(deploy.Refusal)):
		return refused(err)
	case errors.Is(err, deploy.ErrNoStack):
		return exitError{err, exitMissing}
	}
	return exitError{err, exitFailed}
}
