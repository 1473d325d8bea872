// Package store is the contract between the shard manager and its engines.
//
// An engine holds named, ordered shards of entries and knows nothing of rings,
// tokens or indexes. Keys and values are strings of any bytes.
//
// Store is all that an engine must be: it reads entries (store.go, entry.go) and
// commits conditional writes (commit.go). The other interfaces are for what only
// some engines can do. Beside it stands ObjectStore (objects.go), which holds bytes
// too large for an entry, and Offloading (offload.go) ties the two together.
//
// # Adding an engine
//
//  1. Implement Store, and state the engine's limits in Traits.
//  2. Implement Updater, Reclaimer or Measurer only where they apply. To keep values apart from their
//     entries, as large ones need, embed an Offloading over an ObjectStore.
//  3. Pass store/storetest, and add the engine to test/engines, which brings it under the model test and
//     the other suites.
//  4. Name it in internal/settings, and open it in the fronts that should have it.
package store

import "context"

// MaxKey is the longest key, in bytes, that every engine takes.
const MaxKey = 512

// A Store is an engine. All its methods are safe for concurrent use, and every
// read sees every commit that returned before the read began.
type Store interface {
	Traits() Traits

	// Get returns one element per address: the entry, expired or not, or nil
	// where there is none. The addresses are distinct. The result is the caller's to change.
	Get(ctx context.Context, read Read) ([]*Entry, error)

	// Scan returns the first entries of a range, expired or not.
	Scan(ctx context.Context, r Range) (Page, error)

	// Commit applies every write or none. After an error that matches
	// ErrOutcomeUnknown they may have been applied, or may yet be; after a
	// *PartialError see its elements; after any other nothing has changed.
	Commit(ctx context.Context, c Commit) error

	// Empty reports whether no shard holds an entry.
	Empty(ctx context.Context) (bool, error)
}

// Traits describe an engine.
type Traits struct {
	Name string
	// Shared is set if several processes may use the same data at once. A store
	// that is not shared belongs to a single manager.
	Shared bool
	// MaxInline is the longest value that a read returns with its entry, or 0 if
	// there is no such limit. An Offloader keeps longer ones apart.
	MaxInline int
	// LooseBatch is how many writes of a loose commit go in one call, or 0 if all do.
	LooseBatch int
}

// A Reclaimer is an engine that has to be asked to remove expired entries.
type Reclaimer interface {
	// Reclaim removes a bounded number of the entries that have expired at now,
	// and reports whether that was all of them.
	Reclaim(ctx context.Context, now int64) (done bool, err error)
}

// A Call holds what every request to an engine may carry.
type Call struct {
	// Gate, if set, is asked before each send to shared storage, and its error
	// stops the call.
	Gate func(context.Context) error
	// Background makes the engine give up at once, with ErrThrottled, where it
	// would otherwise compete with other callers.
	Background bool
}

// A Shard is one node's part of one key space.
type Shard struct{ Space, Node string }

// An Address is where an entry lives.
type Address struct {
	Shard
	Key string
}

// A Read asks for up to 100 entries.
type Read struct {
	Call
	Addresses []Address
	// Snapshot makes the entries those of one instant. Without it, a read of a shared
	// engine can see some writes of a commit that is under way, and not the others.
	Snapshot bool
	// NoValues lets the engine leave the values out.
	NoValues bool
	// MaxBytes, if above zero, lets the engine leave out each value that would
	// take the sum of those that it returns past this many bytes.
	MaxBytes int
}

// A Range is the keys of a shard from Start up to, but not including, End.
// An empty End is no bound. Bounds may be of any length.
type Range struct {
	Call
	Shard
	Start, End string
	Reverse    bool
	// Limit is the most entries to return, at least 1.
	Limit int
	// NoValues lets the engine leave the values out.
	NoValues bool
	// MaxBytes is as in Read.
	MaxBytes int
}

// After returns what remains of the range once key has been seen.
func (r Range) After(key string) Range {
	if r.Reverse {
		r.End = key
	} else {
		r.Start = key + "\x00"
	}
	return r
}

// Holds reports whether key is within the bounds.
func (r Range) Holds(key string) bool {
	return key >= r.Start && (r.End == "" || key < r.End)
}

// PrefixEnd returns the End of the range of all keys that start with prefix.
func PrefixEnd(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xFF {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}

// A Page is the beginning of a range. It can be shorter than the limit.
type Page struct {
	Entries []*Entry
	// More is set if the range may go on. Entries is then not empty.
	More bool
}
