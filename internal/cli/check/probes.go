package check

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/internal/base/newbucket"
)

// A probe tries one thing, and returns what is worth telling of it.
type probe struct {
	name string
	run  func(*session, context.Context) (detail string, err error)
	// essential is set if the later probes could not run, or not safely, after it failed.
	essential bool
	// optional is set if no client depends on the behaviour, and AWS does not promise it.
	// A front that lacks it gets a note.
	optional bool
	advice   string
}

const (
	useBase64 = "Have it pass paths on as they are spelled, or name such keys as /_/b64/{base64url}, as the clients do."
	ourFault  = "The store broke a promise. Make sure that the URL leads to one store, with no cache or retrying proxy in between; if so, report it."
)

var probes = []probe{
	{name: "health", run: (*session).health, essential: true,
		advice: "See that the store is running, and put its base URL in KV_URL. That ends with the port or the stage, as a stack's output Url does."},
	{name: "token", run: (*session).token, essential: true,
		advice: "Put a token with write access in KV_TOKEN. If it is one, have the front pass on the Authorization header."},
	{name: "no token", run: (*session).noToken,
		advice: "Anyone who reaches this URL has the keys. Set KV_ADMIN_TOKEN_SHA256, and let no proxy add a token or cache replies."},
	{name: "put, get, delete", run: (*session).routes, essential: true,
		advice: "Have the front pass on every method, with its path, query and body, and cache nothing."},
	{name: "keys with punctuation", run: spellings("a b", "a+b", "a;b", "a,b", "a&b=c", "a?b", "a#b", "é", "用户:1"),
		advice: "The front decodes paths, or cuts them short. " + useBase64},
	{name: "keys with %", run: spellings("a%41", "a%2Fb", "100%"),
		advice: "Paths are decoded twice: once by the front, and then by the store. " + useBase64},
	{name: "keys with slashes", run: spellings("a/b", "a/", "a//b"),
		advice: "The front cleans paths. " + useBase64},
	{name: "keys with . and ..", run: spellings("a/./b", "a/../b"), optional: true,
		advice: "The front resolves dots in paths. " + useBase64},
	{name: "keys in base64", run: (*session).base64Keys,
		advice: "Have the front pass on paths under /_/b64/ unchanged, up to 700 characters."},
	{name: "binary values", run: (*session).binaryValue,
		advice: "The front damages binary bodies, most likely by treating them as text. A REST API needs the binary media type */*."},
	{name: "4 MiB value", run: (*session).largeValue,
		advice: "Have the front pass binary bodies of 4 MiB + 64 KiB both ways. On DynamoDB, the store also needs its bucket."},
	{name: "type and meta", run: (*session).typeAndMeta,
		advice: "Have the front pass on Content-Type and the KV- headers, both ways."},
	{name: "conditions", run: (*session).conditions,
		advice: "The front drops conditional headers, so a lock or a compare-and-swap would overwrite. Have it pass on If-Match, If-None-Match and ETag."},
	{name: "HEAD", run: (*session).head, advice: "Have the front pass on HEAD, and the reply's headers."},
	{name: "PATCH", run: (*session).patch, advice: "Have the front pass on PATCH, or use POST /_/patch."},
	{name: "expiry", run: (*session).expiry, advice: "Have the front pass on the query and cache nothing, and check the server's clock."},
	{name: "listing", run: (*session).listing, advice: "Have the front pass on GET / with its query, or use POST /_/list."},
	{name: "% in a query", run: (*session).escapedQuery, optional: true,
		advice: "The query is not decoded exactly once. Send such prefixes as prefix64, or use POST /_/list, as the clients do."},
	{name: "txn", run: (*session).txn, advice: ourFault},
	{name: "idempotency key", run: (*session).repeat,
		advice: "A retried write would apply twice. Have the front pass on the Idempotency-Key header."},
	{name: "concurrent incr", run: (*session).concurrentIncr, advice: ourFault},
	{name: "minted token", run: (*session).mintedToken,
		advice: "Have the front pass on each caller's own Authorization header, add none, and cache nothing."},
	{name: "write latency", run: latency(http.MethodPut), advice: ourFault},
	{name: "read latency", run: latency(http.MethodGet), advice: ourFault},
}

var cleanUp = probe{name: "clean-up", run: (*session).removeKeys, advice: "The keys expire by themselves within " + keyLife.String() + "."}

// A note is a probe's error that does not fail it.
type note string

func (n note) Error() string { return string(n) }

func (p probe) result(detail string, err error) Result {
	if err == nil {
		return Result{Name: p.name, Status: Passed, Detail: detail}
	}
	if n, ok := errors.AsType[note](err); ok {
		return Result{Name: p.name, Status: Noted, Detail: string(n)}
	}
	if strings.Contains(err.Error(), newbucket.ErrNotVisible.Error()) {
		return Result{Name: p.name, Status: Noted, Detail: newbucket.ErrNotVisible.Error(), Advice: "Run ringkv check again after that time."}
	}
	status := Failed
	if p.optional && frontAnswered(err) {
		status = Noted
	}
	return Result{Name: p.name, Status: status, Detail: err.Error(), Advice: p.adviceOn(err)}
}

// frontAnswered tells a wrong answer from none, and from that of a busy or failing store.
func frontAnswered(err error) bool {
	_, unreachable := errors.AsType[net.Error](err)
	status := statusOf(err)
	return !unreachable && status < 500 && status != http.StatusTooManyRequests
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*wrongStatus](err); ok {
		return refusal.status
	}
	if e, ok := errors.AsType[*op.Error](err); ok {
		return e.Code.Status()
	}
	return 0
}

// adviceOn keeps a busy or failing store from being blamed on what the probe is about.
func (p probe) adviceOn(err error) string {
	switch status := statusOf(err); {
	case errors.Is(err, op.ErrRateLimited):
		return "The check makes hundreds of writes. Run it with a token that has no rate."
	case status == http.StatusTooManyRequests:
		return "The gateway is throttling. Try again with less other traffic, or raise ThrottleRate and ThrottleBurst."
	case status >= 500 && p.name != "health":
		return "Read the cause in the store's log. A 500 that is not there may be Lambda's throttle: see the account's concurrency and MaxConcurrency. " +
			"If this line alone keeps failing: " + p.advice
	}
	return p.advice
}
