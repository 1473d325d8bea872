package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/wire"
)

func (a *app) trustCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "trust", Short: "Let in an issuer's JWTs, or requests with no token",
		Example: "  ringkv trust create flags --public --grant read:flags:",
	}
	cmd.AddCommand(a.trustCreateCommand(), a.trustListCommand(), a.trustDropCommand())
	return cmd
}

func (a *app) trustCreateCommand() *cobra.Command {
	var claims []string
	var keysFile string
	cmd := &cobra.Command{
		Use: "create NAME --grant GRANT", Short: "Make a trust rule",
		Long: "Make a trust rule.\n\n" + grantHelp + "\n\nHere a prefix may hold a claim of the JWT, as in write:user:{sub}:",
		Args: cobra.ExactArgs(1), ValidArgsFunction: cobra.NoFileCompletions,
		Example: `  ringkv trust create users --issuer https://id.example.com --claim aud=shop --any-subject --grant 'write:user:{sub}:'
  ringkv trust create flags --public --grant read:flags:`,
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			given := fields{"name": args[0]}
			if err := addClaims(given, claims); err != nil {
				return err
			}
			if cmd.Flags().Changed("jwks") {
				keys, err := a.readKeySet(cmd.Context(), keysFile)
				if err != nil {
					return err
				}
				given["jwks"] = keys
			}
			var o op.TrustCreate
			if err := fill(cmd, &o, given); err != nil {
				return err
			}
			rule, err := c.CreateTrust(cmd.Context(), o)
			if err != nil {
				return err
			}
			return a.reply(rule, "")
		}),
	}
	textField(cmd, "issuer", "the `URL` that a JWT's iss must equal")
	cmd.Flags().StringArrayVar(&claims, "claim", nil, "a claim that must match, as `NAME=VALUE`; repeat a name to allow several values")
	switchField(cmd, "any-subject", "let in every subject of the issuer")
	cmd.Flags().StringVar(&keysFile, "jwks", "", "a `file` with the issuer's public keys, so that none are fetched; - is stdin")
	switchField(cmd, "public", "let requests with no token get and list")
	grantFlag(cmd)
	limitFields(cmd)
	base64Flag(cmd)
	return cmd
}

func addClaims(given fields, pairs []string) error {
	if len(pairs) == 0 {
		return nil
	}
	claims := op.Claims{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return usagef("--claim %q must be NAME=VALUE, as in aud=shop", pair)
		}
		claims[name] = append(claims[name], value)
	}
	text, err := wire.Marshal(claims)
	given["claims"] = string(text)
	return err
}

func (a *app) readKeySet(ctx context.Context, path string) (string, error) {
	data, err := a.readInput(ctx, path, op.MaxKeySet)
	if err != nil {
		return "", err
	}
	text, err := decodeText(data)
	if err != nil || !json.Valid([]byte(text)) {
		return "", usagef(`--jwks must name a JSON Web Key Set, which is {"keys":[...]}`)
	}
	return text, nil
}

func (a *app) trustListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the trust rules", Args: cobra.NoArgs,
		Example: "  ringkv trust list",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
			rules, err := c.Trusts(cmd.Context())
			if err != nil {
				return err
			}
			rows := [][]string{{"NAME", "ISSUER", "CLAIMS", "GRANTS", "RATE", "MINT"}}
			for _, r := range rules {
				issuer := r.Issuer
				if r.Public {
					issuer = "(public)"
				}
				grants := strings.Join(grantTexts(r.Grants), " ")
				rows = append(rows, []string{r.Name, issuer, claimsText(r.Claims), grants, ifSet(r.Rate), ifSet(r.Mint)})
			}
			return a.reply(op.TrustRules{Rules: rules}, table(rows))
		}),
	}
}

func claimsText(claims op.Claims) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		for _, value := range claims[name] {
			pairs = append(pairs, name+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

func (a *app) trustDropCommand() *cobra.Command {
	names := func(ctx context.Context, c *client.Client, _ string) ([]op.TrustRule, error) { return c.Trusts(ctx) }
	return &cobra.Command{
		Use: "drop NAME", Short: "End a trust rule and the tokens minted under it, everywhere within 10 s", Args: cobra.ExactArgs(1),
		ValidArgsFunction: complete(a, names, func(r op.TrustRule) string { return r.Name }),
		Example:           "  ringkv trust drop users",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, args []string) error {
			rule, err := c.DropTrust(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.reply(rule, "")
		}),
	}
}
