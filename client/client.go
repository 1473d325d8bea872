// Package client calls a ringkv store over HTTP.
//
// Operations and replies are those of package op. Keys and values are strings
// of any bytes, and are spelled so that every front keeps them. An error from
// the store or the network is an *op.Error, which errors.Is matches against
// codes such as op.ErrNotFound.
//
// The client sends a request again, with back-off, if it is a read or surely
// did not happen. A write that may have happened is sent again only if it has
// an IdempotencyKey; otherwise the error is op.ErrOutcomeUnknown.
//
// A value above 4 MiB is large. Put, Get and List handle one like any other, up to
// Options.MaxFetch. PutFrom and Download pass up to 1 GiB without holding it in memory.
//
// The package links neither the AWS SDK nor an engine.
package client

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	defaultAttempts = 6
	defaultTimeout  = time.Minute
	defaultMaxFetch = 64 << 20
)

// Options configure a Client.
type Options struct {
	// Token is not needed where the API is open.
	Token string
	// TokenSource, in place of Token, is for one that changes, such as a JWT.
	TokenSource TokenSource
	// HTTPClient replaces the default, which gives each attempt a minute. Redirects are never followed.
	// The transfer of a large value may take any time, and Timeout only bounds how long it may stall.
	HTTPClient *http.Client
	// Attempts is how often a request may be sent, 6 if zero.
	Attempts int
	// MaxFetch is the most bytes of a large value that are fetched into memory, 64 MiB if zero.
	// Past it, the error is op.ErrLargeValue.
	MaxFetch int64
}

// A Client is safe for concurrent use.
type Client struct {
	base     string
	tokens   *tokenHolder
	http     http.Client
	attempts int
	maxFetch int64
}

// New returns a client for the store at a base URL, such as a stack's Url output.
func New(baseURL string, options Options) (*Client, error) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(baseURL, "?#") {
		// The URL is not echoed: it may hold a password.
		return nil, fmt.Errorf("the store's URL must look like https://host/stage or http://127.0.0.1:8085, with no user or query")
	}
	tokens, err := newTokenHolder(options)
	if err != nil {
		return nil, err
	}
	c := &Client{base: strings.TrimRight(baseURL, "/"), tokens: tokens, attempts: max(1, cmp.Or(options.Attempts, defaultAttempts))}
	c.maxFetch = max(0, cmp.Or(options.MaxFetch, defaultMaxFetch))
	if options.HTTPClient != nil {
		c.http = *options.HTTPClient
	} else {
		c.http = http.Client{Timeout: defaultTimeout, Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
		}}
	}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}
