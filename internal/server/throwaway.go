package server

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// Throwaway serves an empty store on a free loopback port, and writes its URL and its admin token
// to stdout as a line of JSON. Once ctx ends, or a read of lifeline returns, it stops and removes the store.
// It takes no settings, so a variable that is meant for a real store cannot lead a test there.
func Throwaway(ctx context.Context, lifeline io.Reader, stdout, stderr io.Writer, fatal func(error)) (err error) {
	folder, err := os.MkdirTemp("", "ringkv-throwaway-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	token := rand.Text()
	variables := map[string]string{
		"KV_ADDR":               "127.0.0.1:0",
		"KV_DIR":                folder,
		"KV_ADMIN_TOKEN_SHA256": fmt.Sprintf("%x", sha256.Sum256([]byte(token))),
	}
	get := func(name string) string { return variables[name] }
	return run(ctx, get, stderr, fatal, func(url, _ string) {
		// If nobody reads this, the lifeline has ended too.
		_ = json.NewEncoder(stdout).Encode(map[string]string{"url": url, "token": token})
		// A read cannot be interrupted, so after a signal this one ends with the process.
		go func() {
			_, _ = lifeline.Read(make([]byte, 1))
			stop()
		}()
	})
}
