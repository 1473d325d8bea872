// Package check tries a live store through its real front, for ringkv check and ringkv deploy.
//
// The table in probes.go lists what is tried, in order. A probe sends plain HTTP as curl
// would (front.go), and prepares and verifies through the client, whose JSON no front alters.
// So a difference between the two is the front's doing. All keys lie under one random
// prefix and expire, and the last probe removes them.
package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
)

const (
	// keyLife is how long the keys outlast a check that was killed.
	keyLife = op.TTL(10 * time.Minute)
	// requestTimeout leaves a slow uplink time for 4 MiB.
	requestTimeout = time.Minute
	cleanUpTimeout = 15 * time.Second
)

// A Status is how a probe ended.
type Status string

// Only Failed fails the check. A Noted probe found something that is worth knowing and breaks no promise.
const (
	Passed Status = "ok"
	Noted  Status = "note"
	Failed Status = "FAIL"
)

// A Result is one line of the report.
type Result struct {
	Name   string `json:"check"`
	Status Status `json:"status"`
	// Detail is what was seen. It may hold text that the front chose.
	Detail string `json:"detail,omitempty"`
	// Advice is what to do about a failure or a note.
	Advice string `json:"advice,omitempty"`
}

// String returns the result as a line, with its advice on a second one. It is safe on a terminal.
func (r Result) String() string {
	detail := strings.Map(func(c rune) rune {
		if !strconv.IsPrint(c) {
			return '?'
		}
		return c
	}, r.Detail)
	text := strings.TrimSpace(fmt.Sprintf("%-4s  %-22s %s", r.Status, r.Name, detail))
	if r.Advice != "" {
		text += "\n      " + r.Advice
	}
	return text
}

// A Check is the trial of one front.
type Check struct {
	URL, Token string
	// Transport, if set, replaces net/http's default.
	Transport http.RoundTripper
	// MayRaiseFormat lets an admin's check make a token that can mint, though earlier releases then refuse the store.
	MayRaiseFormat bool
}

// A session is what the probes of one run share.
type session struct {
	front  front
	client *client.Client
	// prefix is set once the token's own is known. No probe writes before that.
	prefix string
	// scratch is set for a Lambda on memory, whose containers each have keys of their own.
	scratch bool
	// self is the token, once that is known.
	self           op.Token
	mayRaiseFormat bool
}

// Run reports each probe as it ends, and returns an error if one failed or ctx ended.
func (c Check) Run(ctx context.Context, report func(Result)) error {
	web := &http.Client{
		Transport: c.Transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	s := &session{
		front:          front{web: web, base: strings.TrimRight(c.URL, "/"), token: strings.TrimSpace(c.Token)},
		mayRaiseFormat: c.MayRaiseFormat,
	}
	var err error
	if s.client, err = s.connect(c.Token); err != nil {
		return err
	}
	var failed []string
	try := func(ctx context.Context, p probe) (goOn bool) {
		detail, err := p.run(s, ctx)
		if errors.Is(ctx.Err(), context.Canceled) {
			return false
		}
		result := p.result(detail, err)
		if report(result); result.Status != Failed {
			return true
		}
		failed = append(failed, p.name)
		// Against a front that hangs, each further probe would take as long.
		return !p.essential && !errors.Is(err, context.DeadlineExceeded)
	}
	for _, p := range probes {
		if !try(ctx, p) {
			break
		}
	}
	if s.prefix != "" {
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		try(ending, cleanUp)
	}
	if len(failed) > 0 {
		return fmt.Errorf("the check failed: %s", strings.Join(failed, ", "))
	}
	return ctx.Err()
}

// connect returns a client of the same front, under a token.
func (s *session) connect(token string) (*client.Client, error) {
	return client.New(s.front.base, client.Options{Token: token, HTTPClient: s.front.web, Attempts: 3})
}

// newPrefix holds only characters that no front alters. It ends with a slash, so that
// a front that resolves ".." in a key under it still stays under it.
func newPrefix() string { return "ringkv-check-" + strings.ToLower(rand.Text()[:16]) + "/" }
