package main

import (
	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

// subjectIn returns the field for a command's argument, which is optional.
func subjectIn(args []string) fields {
	if len(args) == 0 {
		return nil
	}
	return fields{"subject": args[0]}
}

func (a *app) tokenMintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mint [SUBJECT] --ttl TIME --grant GRANT", Short: "Make a short-lived token with some of your rights, and print it",
		Long: "Make a short-lived token with some of your rights, and print it.\n\n" +
			"Your own token or trust rule needs --mint. If you send a JWT, give no subject.\n\n" + grantHelp,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  ringkv token mint 42 --ttl 1h --grant write:user:42: --grant read:flags:",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.TokenMint
			if err := fill(cmd, &o, subjectIn(args)); err != nil {
				return err
			}
			token, err := c.MintToken(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(token, quoteIfNeeded(token.Token))
		}),
	}
	grantFlag(cmd)
	textField(cmd, "ttl", "the `time` that the token lives")
	rateField(cmd)
	base64Flag(cmd)
	return cmd
}

func (a *app) tokenEndCommand() *cobra.Command {
	return &cobra.Command{
		Use: "end [SUBJECT]", Short: "End all tokens that you have minted for a subject, or your own minted token",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: "  ringkv token end 42",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.TokenEnd
			if err := fill(cmd, &o, subjectIn(args)); err != nil {
				return err
			}
			ended, err := c.EndToken(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(ended, "")
		}),
	}
}
