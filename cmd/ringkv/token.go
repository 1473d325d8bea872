package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

func (a *app) tokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Create, mint, list, rotate and end access tokens",
		Example: "  ringkv token create web --access write --prefix users:",
	}
	cmd.AddCommand(a.tokenCreateCommand(), a.tokenRotateCommand(), a.tokenMintCommand(), a.tokenEndCommand(), &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the tokens, without their secrets", Args: cobra.NoArgs,
		Example: "  ringkv token list",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
			tokens, err := c.Tokens(cmd.Context())
			if err != nil {
				return err
			}
			rows := [][]string{{"NAME", "ACCESS", "PREFIX", "DEFAULT TTL", "EXPIRES", "RATE", "MINT", "GRANTS"}}
			for _, t := range tokens {
				grants := strings.Join(grantTexts(t.Grants), " ")
				rows = append(rows, []string{
					t.Name, string(t.Access), t.Prefix, ifSet(t.DefaultTTL), timeText(t.Expires), ifSet(t.Rate), ifSet(t.Mint), grants,
				})
			}
			return a.reply(op.Tokens{Tokens: tokens}, table(rows))
		}),
	}, &cobra.Command{
		Use: "revoke NAME", Short: "End a token, everywhere within 10 s", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeToken(),
		Example: "  ringkv token revoke web",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			token, err := c.RevokeToken(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.reply(token, "")
		}),
	})
	return cmd
}

func (a *app) tokenCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Make a token, and print its secret this once",
		Long: "Make a token, and print its secret this once.\n\nGive --access and perhaps --prefix, or else one --grant or more. " + grantHelp,
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  ringkv token create reports --access read --ttl 30d
  ringkv token create ci --access write --prefix cache/ --default-ttl 7d > ci.token
  ringkv token create login --grant write:user: --grant read:flags: --mint 12h`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.TokenCreate
			if err := fill(cmd, &o, fields{"name": args[0]}); err != nil {
				return err
			}
			token, err := c.CreateToken(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(token, quoteIfNeeded(token.Token))
		}),
	}
	textField(cmd, "access", "the `level`: read, write or admin", string(op.AccessRead), string(op.AccessWrite), string(op.AccessAdmin))
	textField(cmd, "prefix", "reach only the keys that start with this `text`")
	textField(cmd, "ttl", "the `time` that the token itself lives")
	grantFlag(cmd)
	limitFields(cmd)
	base64Flag(cmd)
	return cmd
}

func (a *app) tokenRotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rotate NAME", Short: "Give a token a new secret, and print it this once", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeToken(),
		Example: `  ringkv token rotate web > web.token
  ringkv token rotate leaked --grace 0`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			var o op.TokenRotate
			if err := fill(cmd, &o, fields{"name": args[0]}); err != nil {
				return err
			}
			token, err := c.RotateToken(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(token, quoteIfNeeded(token.Token))
		}),
	}
	textField(cmd, "grace", "the `time` for which the old secret still works, or 0 (default 1h, or its --mint)")
	return cmd
}
