// Package op defines ringkv's operations, replies, errors and limits, and their
// one JSON form, for server and client alike.
//
// Keys and values are strings of any bytes. A field left at zero is not set.
//
// # How an operation is described
//
// An operation is a struct, whose tags and comments describe its fields, and a describe method,
// which names its reply, the access that it needs, whether it may be sent again, and how a server
// admits it. Requests are read and written by those tags. From the same source, make generate
// derives the OpenAPI file, the other clients' wire types and retry tables, and the manual's table.
// The comments are thus the reference for callers in every language, and give each field's meaning and default.
//
//   - The op tag holds a request's name for the field, and then its traits, which field.go explains.
//   - The json tag holds a reply's name for it. With no omit option, every reply has it.
//   - The schema tag names a schema in internal/generate/base.yaml, where the Go type says too little.
//   - The jsonschema tag adds bounds or an enum to the schema.
//
// Receipts store a hash of a request's JSON, so the order of a released operation's fields must stay.
package op

import "strings"

// An Op is a pointer to one of the operations in this package.
type Op interface {
	// Kind returns the operation's name in JSON.
	Kind() string
	// Validate checks the fields against each other and against the limits.
	Validate() error

	describe() description
}

// A Member is an operation on one key. Its reply is a *Result.
type Member interface {
	Op
	// Target returns the key.
	Target() string
}

// ValidateName checks the name of a node, an index or a token.
func ValidateName(what, name string) error {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._:-"
	if name == "" || len(name) > MaxName || strings.Trim(name, allowed) != "" {
		return Errorf(ErrInvalid, "%s name %.80q must be 1 to %d of A-Z a-z 0-9 . _ : -", what, name, MaxName)
	}
	return nil
}

func validateKey(key string) error {
	if key == "" {
		return Errorf(ErrInvalid, "the key must not be empty")
	}
	return within("the key", len(key), MaxKey)
}
