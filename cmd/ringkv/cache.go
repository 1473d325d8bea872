package main

import (
	"context"
	"errors"
	"net/http"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/cli/buildcache"
	"github.com/ringkv/ringkv/internal/cli/child"
)

// cacheAttempts is few, since a build does better to go on than to wait for its cache.
const cacheAttempts = 2

// A cacher is the command cache with its flags.
type cacher struct {
	*app
	prefix, ttl, timeout string
}

func (a *app) cacheCommand() *cobra.Command {
	ca := &cacher{app: a}
	cmd := &cobra.Command{
		Use: "cache -- COMMAND [ARGUMENT...]", Short: "Run a build with the store as its remote cache",
		Long: `Run a command with the store as the remote cache of its build tools. ringkv passes signals on to the
command, and exits with its code. It serves the cache on 127.0.0.1 under a random secret, adds that
address to NO_PROXY, and sets these variables:

  Tool        Keys, after --prefix   Variables
  Turborepo   turbo:HASH             TURBO_API, TURBO_TOKEN, TURBO_TEAM
  Nx          nx:HASH                NX_SELF_HOSTED_REMOTE_CACHE_SERVER,
                                     NX_SELF_HOSTED_REMOTE_CACHE_ACCESS_TOKEN
  ccache      files:PATH             CCACHE_REMOTE_STORAGE
  Others      files:PATH             KV_CACHE_URL, for plain GET, HEAD and PUT, as in Bazel and Gradle

A store that fails gives misses and one warning, and never fails the build. A read that times out
is retried once. If the store does not answer, the build goes without it for a minute.
On a slow connection, raise --timeout, so that 4 MiB can be sent in that time.`,
		Example: `  ringkv cache -- npx turbo run build
  ringkv cache --prefix cache:shop: --ttl 30d -- npx nx run-many -t test
  ringkv cache -- make CC='ccache cc'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 0 || len(args) == 0 {
				return errors.New("give --, then the command")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return ca.run(cmd.Context(), args) },
	}
	cmd.Flags().StringVar(&ca.prefix, "prefix", "cache:", "put this before each key")
	cmd.Flags().StringVar(&ca.ttl, "ttl", "7d", "the `time` that an artifact lives")
	cmd.Flags().StringVar(&ca.timeout, "timeout", "10s", "the `time` for which a request to the store may hang")
	return cmd
}

func (ca *cacher) run(ctx context.Context, args []string) error {
	if _, err := exec.LookPath(args[0]); err != nil {
		return err
	}
	cache, err := ca.start(ctx)
	if err != nil {
		return err
	}
	command := exec.Command(args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = ca.stdin, ca.stdout, ca.stderr
	command.Env = append(command.Environ(), cache.Variables(ca.getenv)...)
	// An interrupt is the command's to handle.
	status, err := child.Run(context.WithoutCancel(ctx), command, child.Options{SharesTerminal: isTerminal(ca.stdin)})
	totals := cache.Close()
	if err != nil {
		return err
	}
	ca.note("ringkv cache: hits %d, misses %d, uploads %d; %d bytes down, %d bytes up",
		totals.Hits, totals.Misses, totals.Uploads, totals.Downloaded, totals.Uploaded)
	if status != 0 {
		return passedStatus(status)
	}
	return nil
}

func (ca *cacher) start(ctx context.Context) (*buildcache.Cache, error) {
	ttl, err := duration("--ttl", ca.ttl)
	if err != nil {
		return nil, err
	}
	timeout, err := duration("--timeout", ca.timeout)
	if err != nil {
		return nil, err
	}
	c, err := ca.clientWith(ctx, client.Options{Attempts: cacheAttempts, HTTPClient: &http.Client{Timeout: timeout}})
	if err != nil {
		return nil, err
	}
	say := func(text string) { ca.note("ringkv cache: %s", text) }
	return buildcache.Start(c, buildcache.Options{Prefix: ca.prefix, TTL: op.TTL(ttl), Say: say})
}
