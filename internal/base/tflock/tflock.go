// Package tflock knows a Terraform state's lock: an ordinary key that ends in ".lock",
// whose value is a JSON object with a string "ID".
package tflock

import (
	"strings"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// Suffix turns a state's key into its lock's.
const Suffix = ".lock"

// IsKey reports whether a key may be a lock's. Its value decides whether it is.
func IsKey(key string) bool { return strings.HasSuffix(key, Suffix) }

// ID returns the holder's ID in a lock's value. ok is false for any other value.
func ID(value string) (id string, ok bool) {
	var lock struct{ ID *string }
	if wire.Unmarshal([]byte(value), &lock) != nil || lock.ID == nil {
		return "", false
	}
	return *lock.ID, true
}
