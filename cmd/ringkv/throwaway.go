package main

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/internal/server"
)

func (a *app) throwawayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "throwaway", Short: "Run an empty store for a test, until stdin ends", Args: cobra.NoArgs,
		Long: `Run an empty store for a test, on a free loopback port and in a temporary folder.

Once it is ready, it prints {"url":...,"token":...} on one line. It stops and removes
its folder when stdin ends or gets a line. So give it a pipe, and it ends with its
parent, however that ends. It ignores the KV_ variables.`,
		Example: "  sleep 60 | ringkv throwaway",
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Either can follow the parent's end, and would leave the folder behind.
			signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP)
			return server.Throwaway(cmd.Context(), a.stdin, a.stdout, a.stderr, exit)
		},
	}
}
