// Package keyspace names the key spaces. The names are part of the stored format.
package keyspace

import (
	"strconv"
	"strings"
)

const (
	// Records holds the users' entries. All other spaces are internal.
	Records = "data"
	// Tokens holds each token, and the mark of each trust rule, under its name.
	Tokens = "token"
	// Receipts holds a receipt under the hash of a token's name and an idempotency key.
	Receipts = "receipt"
	// Access holds the trust rules, the minted tokens and the counts of rates. It came with format 3.
	Access = "access"
	// Uploads holds the unfinished uploads of large values, and the collector's marks. It came with format 3.
	Uploads = "upload"
	// System lies outside the ring, and holds the catalog and maintenance's places.
	System = "system"
)

// TokenMark starts every token that a store issues: "rkv_NAME.SECRET", or "rkv_SECRET" if it was minted.
const TokenMark = "rkv_"

// Index returns the space of the index with the given id.
func Index(id int) string { return "index-" + strconv.Itoa(id) }

// The parts of a journal.
const (
	JournalHead = "head"
	JournalLog  = "log"
	JournalKeys = "keys"
)

const journalMark = "journal-"

// Journal returns the space of one part of the journal with the given id.
func Journal(id int, part string) string { return journalMark + strconv.Itoa(id) + "-" + part }

// IsJournals reports whether a space is a journal's, which lies outside the ring.
func IsJournals(space string) bool { return strings.HasPrefix(space, journalMark) }
