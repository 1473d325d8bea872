package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/buildinfo"
)

func (a *app) versionCommand() *cobra.Command {
	var server bool
	cmd := &cobra.Command{
		Use: "version", Short: "Print this program's version", Args: cobra.NoArgs,
		Long: `Print this program's version.
With --json it writes {"version":...}, and --server adds the store's health reply as "server".`,
		Example: `  ringkv version
  ringkv version --server`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			versions := struct {
				Version string     `json:"version"`
				Server  *op.Health `json:"server,omitempty"`
			}{Version: buildinfo.Name()}
			text := "ringkv " + versions.Version
			if server {
				c, err := a.client(cmd.Context())
				if err != nil {
					return err
				}
				if versions.Server, err = c.Health(cmd.Context()); refusedAsKey(err) {
					return errWrongPath
				} else if err != nil {
					return err
				}
				text += fmt.Sprintf("\nserver %s, on %s", quoteIfNeeded(versions.Server.Version), quoteIfNeeded(versions.Server.Store))
				if warning := versions.Server.Warning; warning != "" {
					a.note("%s", warning)
				}
			}
			return a.reply(versions, text)
		},
	}
	cmd.Flags().BoolVar(&server, "server", false, "also ask the store for its version and engine")
	return cmd
}
