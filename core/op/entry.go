package op

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/ringkv/ringkv/internal/base/wire"
)

// An Entry is a key and what it holds.
type Entry struct {
	Key, Value string
	// ValueOmitted tells a value that was left out from an empty one.
	ValueOmitted bool
	Version      string
	Size         int
	Modified     time.Time
	// Expires is zero for never.
	Expires time.Time
	Type    string
	Meta    json.RawMessage
	// URL stands in for a large value, if the request asked for that. It is a secret.
	URL string
}

// A Result is the reply to a Member. A put's has only Key, Stored and Version,
// a delete's only Key and Deleted, a check's only Key.
type Result struct {
	Entry
	Stored, Deleted bool
	// Count is the value as a number, after an incr.
	Count *int64
	// Age is how old the answer to a get with MaxAge is.
	Age time.Duration
}

// A resultJSON is what a reply tells of one key.
//
// In Go it spells out its base64 forms, since it is written too often to go through marshalReply.
type resultJSON struct {
	Key     *string `json:"key,omitempty"`
	Key64   *string `json:"key64,omitempty"`
	Stored  bool    `json:"stored,omitempty"`
	Deleted bool    `json:"deleted,omitempty"`
	// Value is left out of a listing or a change that did not ask for values, above 32 KiB
	// out of a change, and above 1 KiB out of an error and of a repeated answer.
	Value   *string `json:"value,omitempty"`
	Value64 *string `json:"value64,omitempty"`
	// URL stands in for a value above 4 MiB, if the request has urls. Fetch it with no token, within 5 minutes.
	// One that starts with a slash is under the store's own URL.
	URL string `json:"url,omitempty"`
	// Count is the value as a number, after an incr.
	Count   *int64 `json:"count,omitempty"`
	Version string `json:"version,omitempty" schema:"Version"`
	// Size is the value's length in bytes.
	Size     *int            `json:"size,omitempty"`
	Modified time.Time       `json:"modified,omitzero"`
	Expires  time.Time       `json:"expires,omitzero"`
	Type     string          `json:"type,omitempty"`
	Meta     json.RawMessage `json:"meta,omitempty"`
}

// What each member tells of its key.
var (
	resultView  = &view{name: "Result", of: resultJSON{}, always: []string{"key"}}
	keyedView   = &view{name: "Keyed", of: resultJSON{}, always: []string{"key"}, only: []string{"key"}}
	storedView  = &view{name: "Stored", of: resultJSON{}, always: []string{"key", "stored"}, only: []string{"key", "stored", "version"}}
	deletedView = &view{name: "Deleted", of: resultJSON{}, always: []string{"key", "deleted"}, only: []string{"key", "deleted"}}
	summaryView = &view{
		name:   "Summary",
		of:     resultJSON{},
		always: []string{"key", "version", "size", "modified"},
		never:  []string{"stored", "deleted", "count"},
	}
	entryView = &view{
		name:   "Entry",
		of:     resultJSON{},
		always: []string{"key", "version", "size", "modified"},
		never:  []string{"stored", "deleted", "count"},
	}
	counterView = &view{
		name:   "Counter",
		of:     resultJSON{},
		always: []string{"key", "value", "count", "version", "size", "modified"},
		never:  []string{"stored", "deleted", "url"},
	}
)

// json spells the value as text only if that takes at most maxText.
func (r *Result) json(maxText int) *resultJSON {
	j := &resultJSON{Stored: r.Stored, Deleted: r.Deleted, Count: r.Count, Version: r.Version}
	j.Key, j.Key64 = wire.Split(r.Key, wire.ValueRoom)
	if r.Stored || r.Version == "" {
		return j
	}
	if !r.ValueOmitted {
		j.Value, j.Value64 = wire.Split(r.Value, maxText)
	}
	j.URL = r.URL
	j.Size = &r.Size
	j.Modified = r.Modified
	j.Expires = r.Expires
	j.Type = r.Type
	j.Meta = r.Meta
	return j
}

// MarshalJSON implements json.Marshaler.
func (r Result) MarshalJSON() ([]byte, error) { return wire.Marshal(r.json(wire.ValueRoom)) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *Result) UnmarshalJSON(data []byte) error {
	var j resultJSON
	if err := wire.Unmarshal(data, &j); err != nil {
		return err
	}
	key, _, keyErr := wire.Join(j.Key, j.Key64)
	text, hasValue, valueErr := wire.Join(j.Value, j.Value64)
	*r = Result{Stored: j.Stored, Deleted: j.Deleted, Count: j.Count, Entry: Entry{
		Key: key, Value: text, Version: j.Version, Modified: j.Modified, Expires: j.Expires, Type: j.Type, Meta: j.Meta, URL: j.URL,
	}}
	if j.Size != nil {
		r.Size = *j.Size
		r.ValueOmitted = !hasValue
	}
	return cmp.Or(keyErr, valueErr)
}

// MarshalJSON implements json.Marshaler.
func (e Entry) MarshalJSON() ([]byte, error) { return Result{Entry: e}.MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var r Result
	err := r.UnmarshalJSON(data)
	*e = r.Entry
	return err
}
