package op

import (
	"cmp"
	"time"
)

var journalOps = []Op{&JournalCreate{}, &JournalList{}, &JournalDrop{}, &JournalErase{}}

// JournalCreate starts recording every change of the keys under a prefix. Its reply is a *Journal. The same
// definition again succeeds. Another definition under the same name, or a prefix that overlaps another journal's,
// gets exists.
type JournalCreate struct {
	Name string `op:"name,required" json:"name" schema:"Name"`
	// Prefix selects the keys to record. The default is all keys.
	Prefix string `op:"prefix,bytes,notnull" json:"prefix"`
	// Keep is how long a change is kept: an hour or more, or "never" for ever. It is 30 days by default.
	Keep TTL `op:"keep,notnull" json:"keep"`
}

// Kind implements Op.
func (*JournalCreate) Kind() string { return "journal.create" }

// Validate implements Op.
func (o *JournalCreate) Validate() error {
	if o.Keep != 0 && o.Keep != Never && (o.Keep < TTL(time.Hour) || o.Keep > TTL(maxTTL)) {
		return Errorf(ErrInvalid, `"keep" must be an hour or more, such as "30d", or "never"`)
	}
	return cmp.Or(ValidateName("the journal", o.Name), within(`"prefix"`, len(o.Prefix), MaxKey))
}

func (*JournalCreate) describe() description {
	return description{reply: Journal{}, access: AccessAdmin, writes: true}
}

// JournalList lists the journals. Its reply is a *Journals.
type JournalList struct{}

// Kind implements Op.
func (*JournalList) Kind() string { return "journal.list" }

// Validate implements Op.
func (*JournalList) Validate() error { return nil }

func (*JournalList) describe() description {
	return description{reply: Journals{}, access: AccessAdmin}
}

// JournalDrop removes a journal and all its changes, and returns it as it was. Its reply is a *Journal.
//
// On DynamoDB the recording stops after one or two minutes. Maintenance removes the changes afterwards.
type JournalDrop struct {
	Name string `op:"name,required" schema:"Name"`
}

// Kind implements Op.
func (*JournalDrop) Kind() string { return "journal.drop" }

// Validate implements Op.
func (o *JournalDrop) Validate() error { return ValidateName("the journal", o.Name) }

func (*JournalDrop) describe() description {
	return description{reply: Journal{}, access: AccessAdmin, writes: true}
}

// JournalErase removes the values, types and metas from a key's changes, which
// stay. It is for a leaked secret: replace the value first. Its reply is an *Erased.
type JournalErase struct {
	Key string `op:"key,bytes,required"`
	// Cursor is the previous reply's.
	Cursor string `op:"cursor"`
}

// Kind implements Op.
func (*JournalErase) Kind() string { return "journal.erase" }

// Validate implements Op.
func (o *JournalErase) Validate() error { return validateKey(o.Key) }

func (*JournalErase) describe() description {
	return description{reply: Erased{}, access: AccessAdmin, writes: true, repeatable: true}
}

// Erased is the reply to JournalErase.
type Erased struct {
	Key string `json:"key" op:",bytes"`
	// Cursor is set if changes may remain, because time ran out or the store failed midway.
	Cursor string `json:"cursor,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (e Erased) MarshalJSON() ([]byte, error) { return marshalReply(&e) }

// UnmarshalJSON implements json.Unmarshaler.
func (e *Erased) UnmarshalJSON(data []byte) error { return unmarshalReply(data, e) }

// Journals is the reply to JournalList.
type Journals struct {
	Journals []Journal `json:"journals"`
}

// The states of a journal. It begins, and can be read, at JournalReady.
const (
	JournalStarting = "starting"
	JournalReady    = "ready"
)

// A Journal is a definition and its state.
type Journal struct {
	JournalCreate
	State string `json:"state" jsonschema:"enum=starting,enum=ready"`
	// Revision is the newest.
	Revision int64 `json:"revision"`
}

// MarshalJSON implements json.Marshaler.
func (j Journal) MarshalJSON() ([]byte, error) { return marshalReply(&j) }

// UnmarshalJSON implements json.Unmarshaler.
func (j *Journal) UnmarshalJSON(data []byte) error { return unmarshalReply(data, j) }
