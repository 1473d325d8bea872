package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringkv/ringkv/client"
)

const (
	defaultURL = "http://127.0.0.1:8085"
	// maxTokenFile is more than any token takes.
	maxTokenFile = 64 << 10
)

// An app is what the commands share: the process's streams and the global flags.
type app struct {
	getenv         func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer

	url, token setting
	json       bool
}

// A setting is a flag that overrides a variable, even with an empty value. The
// variable is not the flag's default, because --help would then show the token.
type setting struct {
	text  string
	given bool
}

func (s *setting) Set(text string) error { s.text, s.given = text, true; return nil }
func (s *setting) String() string        { return "" }
func (s *setting) Type() string          { return "string" }

func (s *setting) or(fallback string) string {
	if s.given {
		return s.text
	}
	return fallback
}

func (a *app) baseURL() string {
	return strings.TrimSpace(a.url.or(cmp.Or(a.getenv("KV_URL"), defaultURL)))
}

// tokenFile returns KV_TOKEN_FILE, unless the flag gives a token.
func (a *app) tokenFile() string {
	if a.token.given {
		return ""
	}
	return a.getenv("KV_TOKEN_FILE")
}

// secret returns the token that the flag, the file or the variable gives now.
func (a *app) secret(ctx context.Context) (string, error) {
	fixed := strings.TrimSpace(a.token.or(a.getenv("KV_TOKEN")))
	if a.tokenFile() == "" {
		return fixed, nil
	}
	if fixed != "" {
		return "", usagef("both KV_TOKEN and KV_TOKEN_FILE are set; unset one")
	}
	data, err := a.readInput(ctx, a.tokenFile(), maxTokenFile)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // a value that is no path may be the token itself, so it is not echoed
	}
	if err != nil {
		return "", usagef("cannot read the file that KV_TOKEN_FILE names: %v", err)
	}
	token, err := decodeText(data)
	return strings.TrimSpace(token), err
}

// client returns a client for the store that the flags or the variables name.
func (a *app) client(ctx context.Context) (*client.Client, error) {
	return a.clientWith(ctx, client.Options{})
}

// clientWith adds the token to options.
func (a *app) clientWith(ctx context.Context, options client.Options) (*client.Client, error) {
	token, err := a.secret(ctx)
	if err != nil {
		return nil, err
	}
	if a.tokenFile() == "" {
		options.Token = token
	} else {
		options.TokenSource = client.TokenFunc(a.secret)
	}
	c, err := client.New(a.baseURL(), options)
	if err != nil {
		return nil, usagef("%w", err)
	}
	return c, nil
}

// connected gives a command its client.
func (a *app) connected(run func(*cobra.Command, *client.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.client(cmd.Context())
		if err != nil {
			return err
		}
		return a.blameURL(cmd.Context(), c, run(cmd, c, args))
	}
}
