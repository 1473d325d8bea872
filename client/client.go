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
package client

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const defaultAttempts = 6

// Options configure a Client.
type Options struct {
	// Token is not needed where the API is open.
	Token string
	// TokenSource, in place of Token, is for one that changes, such as a JWT.
	TokenSource TokenSource
	// HTTPClient replaces the default, which gives each attempt a minute. Redirects are never followed.
	HTTPClient *http.Client
	// Attempts is how often a request may be sent, 6 if zero.
	Attempts int
}

// A Client is safe for concurrent use.
type Client struct {
	base     string
	tokens   *tokenHolder
	http     http.Client
	attempts int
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
	if options.HTTPClient != nil {
		c.http = *options.HTTPClient
	} else {
		c.http = http.Client{Timeout: time.Minute, Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
		}}
	}
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}
