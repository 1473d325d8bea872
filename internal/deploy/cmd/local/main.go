//go:build unix

// Command local is the program behind make local-dynamodb. Its arguments go to sam local start-api.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/ringkv/ringkv/internal/deploy"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := deploy.Local{Env: os.Environ(), Flags: os.Args[1:], Out: os.Stdout, Progress: os.Stderr}.Run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "local:", err)
		os.Exit(1)
	}
}
