package op

import (
	"cmp"
	"time"
)

var changeOps = []Op{&History{}, &Changes{}}

// History returns a journal's changes, newest first. It looks for up to 10 seconds before it returns an empty page
// with a cursor. Its reply is a *HistoryPage.
type History struct {
	// Key or Prefix, but not both, must be set, and lie inside one journal.
	Key    string  `op:"key,bytes,notnull,notempty,choice"`
	Prefix *string `op:"prefix,bytes,notnull,choice"`
	// Limit is 100 by default. A page holds whole revisions, so it may have more changes, or none.
	Limit  int    `op:"limit,notempty"`
	Cursor string `op:"cursor"`
	// Values asks for the values of up to 32 KiB.
	Values bool `op:"values"`
}

// Kind implements Op.
func (*History) Kind() string { return "history" }

// Validate implements Op.
func (o *History) Validate() error {
	return cmp.Or(validateKeyOrPrefix(o, o.Key, o.Prefix), validateLimit(o.Limit))
}

func (*History) describe() description {
	return description{reply: HistoryPage{}, access: AccessRead, history: true, largeReply: true}
}

func validateKeyOrPrefix(o Op, key string, prefix *string) error {
	switch {
	case (key == "") == (prefix == nil):
		return Errorf(ErrInvalid, `%s needs either "key" or "prefix"`, o.Kind())
	case prefix != nil:
		return within(`"prefix"`, len(*prefix), MaxKey)
	}
	return validateKey(key)
}

// A HistoryPage is the reply to History.
type HistoryPage struct {
	Changes []KeyChange `json:"changes"`
	// Cursor asks for the next page. The page with the oldest kept change has none.
	Cursor string `json:"cursor,omitempty"`
}

// Changes returns a journal's changes, oldest first. Its reply is a *ChangesPage.
type Changes struct {
	// Key or Prefix, but not both, must be set, and lie inside one journal.
	Key    string  `op:"key,bytes,notnull,notempty,choice"`
	Prefix *string `op:"prefix,bytes,notnull,choice"`
	// Cursor and After exclude each other. With neither it starts from now.
	Cursor string `op:"cursor"`
	// After is the point to start after. A time before the journal began means its beginning.
	After Point `op:"after,notnull"`
	// Limit is 100 by default. A page holds whole revisions, so it may have more changes, or none.
	Limit int `op:"limit,notempty"`
	// Values asks for the values of up to 32 KiB.
	Values bool `op:"values"`
	// Wait is how long a server may hold an empty reply until there is a change. A Lambda ignores it.
	Wait time.Duration `op:"wait"`
}

// Kind implements Op.
func (*Changes) Kind() string { return "changes" }

// Validate implements Op.
func (o *Changes) Validate() error {
	switch {
	case o.Cursor != "" && !o.After.IsZero():
		return Errorf(ErrInvalid, `give "cursor" or "after", not both`)
	case o.Wait < 0 || o.Wait > MaxWait:
		return Errorf(ErrInvalid, `"wait" must be from 0 to %v`, MaxWait)
	}
	return cmp.Or(validateKeyOrPrefix(o, o.Key, o.Prefix), validateLimit(o.Limit), o.After.validate("after"))
}

func (*Changes) describe() description {
	return description{reply: ChangesPage{}, access: AccessRead, history: true, largeReply: true, waits: true}
}

// A ChangesPage is the reply to Changes.
type ChangesPage struct {
	Changes []KeyChange `json:"changes"`
	// Cursor asks for what comes after Revision, which is how far the journal has been read.
	Cursor   string `json:"cursor"`
	Revision int64  `json:"revision"`
	// More is set if later revisions are ready.
	More bool `json:"more,omitempty"`
}

// The kinds of change.
const (
	// ChangePut is any new value.
	ChangePut    = "put"
	ChangeTouch  = "touch"
	ChangeDelete = "delete"
)

// A KeyChange is what one revision did to one key. A key has at most one change in a revision.
type KeyChange struct {
	Revision int64  `json:"revision"`
	Key      string `json:"key" op:",bytes"`
	// Kind is put for any new value.
	Kind string `json:"kind" jsonschema:"enum=put,enum=touch,enum=delete"`
	// By is the author's identity. Without a token it is (local), (invoke), (sqs), (sns), (eventbridge) or (kinesis).
	By string `json:"by"`
	// At is the time, which never goes back from one revision to the next.
	At time.Time `json:"at"`
	// Entry and Previous are the key's entries after and before, where it had one. They have values only if the
	// request asked for them, and only up to 32 KiB.
	Entry    *Entry `json:"entry,omitempty"`
	Previous *Entry `json:"previous,omitempty"`
	// Erased is set if their values, types and metas have been erased.
	Erased bool `json:"erased,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (c KeyChange) MarshalJSON() ([]byte, error) { return marshalReply(&c) }

// UnmarshalJSON implements json.Unmarshaler.
func (c *KeyChange) UnmarshalJSON(data []byte) error { return unmarshalReply(data, c) }
