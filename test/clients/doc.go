// Package clients holds the Go, JavaScript and Python clients to one behaviour. Its tests have the
// build tag clients, and make test-clients runs them.
//
// cases.json is the one list of cases. TestCases gives each to every client, against a new
// ringkv serve, behind a proxy that can lose replies and answer as a gateway does.
// large_cases.json has those that need a store for large values.
//
// # The driver's protocol
//
// Each language has a driver: a program that reads one JSON object a line from stdin, makes the
// call with its client, and writes one JSON object a line to stdout. It ends when stdin does.
// Retries, paging and locking are the client's work, never the driver's.
//
// A request is an operation as a direct invocation spells it, such as {"op":"get","key":"a"}. The
// driver passes key, value and prefix on as text, their 64 forms as bytes, and a value that is an
// object as JSON. Integers have all 64 bits. The reply is the API's, rebuilt from what the client
// returned: {"data":...}, or {"error":MESSAGE,"code":...} with member, index, current and retry_after
// where the error has them. Bytes may come in either form, and times in any spelling of RFC 3339.
//
//	get                   a missing key is the error not_found
//	list, query, history  walk all pages of limit, and reply with one page and no cursor
//	count, purge, revert  go on while there is a cursor, and reply with the sum of the parts
//
// A driver finds any other operation's method by its name, so a new one needs no code there:
// token.rotate is rotateToken, and token.list is tokens, each in the language's own case.
//
// These requests are the driver's own:
//
//	{"op":"connect","url":U,"token":T,"attempts":N,"timeout":SECONDS}
//	    Makes the client for the requests that follow, and replies {"data":{}}. The time-out is
//	    that of one attempt. With "tokens":[T,...] in place of token, the client gets a function that
//	    gives each of them once, and then fails. It may also have max_fetch, in bytes.
//	{"op":"download","key":K}
//	    Streams the value, and replies as get does. It may also have revision.
//	{"op":"limit","key":K,"max":N,"window":"1m"}
//	    Replies {"data":{"allowed":BOOL,"remaining":N,"reset_at":TIME}}.
//	{"op":"watch","prefix":P,"after":REVISION or "cursor":C,"count":N}
//	    Takes N changes, with their values, and replies {"data":{"changes":[...],"cursor":C}}. The
//	    cursor is the one that the client offers with the last of them.
//	{"op":"lock","key":K,"ttl":SECONDS}
//	    Waits for the lock, replies {"data":{"fence":N}}, and goes on holding and renewing it.
//	{"op":"await_lost"}
//	    Replies {"data":{}} as soon as the client says that the lock is lost.
//	{"op":"unlock"}
//	    Releases the lock, and replies {"data":{}}, or an error if it had been lost.
package clients
