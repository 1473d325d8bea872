package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
)

func (a *app) whoAmICommand() *cobra.Command {
	return &cobra.Command{
		Use: "whoami", Short: "Tell who your token is and what it may do, or why it is refused", Args: cobra.NoArgs,
		Example: "  KV_TOKEN_FILE=job.jwt ringkv whoami",
		RunE: a.connected(func(cmd *cobra.Command, c *client.Client, _ []string) error {
			self, err := c.WhoAmI(cmd.Context())
			if err != nil {
				return err
			}
			rows := [][]string{{"identity", self.Name}, {"access", string(self.Access)}}
			for _, grant := range grantTexts(self.Grants) {
				rows = append(rows, []string{"grant", grant})
			}
			rows = append(rows,
				[]string{"writes a minute", ifSet(self.Rate)},
				[]string{"mints for up to", ifSet(self.Mint)},
				[]string{"default ttl", ifSet(self.DefaultTTL)})
			return a.reply(self, table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })))
		}),
	}
}
