package op

import "cmp"

var revertOps = []Op{&Revert{}}

// Revert puts keys back as they were at a point in a journal. Each key that has changed since gets the value,
// type, meta and expiry that it had then. It is deleted if it did not exist then, or if that expiry has passed.
// Its reply is a *Reverted.
//
// It is not atomic, and must not be sent again after an unknown outcome.
//
// Under a unique index, it restores keys in an order that frees each value before it is needed. Keys that have
// swapped values must fit one commit, which holds 9 keys under one index.
//
// With Prefix it skips Terraform's locks, and does not list them. A lock is a key that ends in ".lock", whose
// value is a JSON object with a string "ID".
type Revert struct {
	// Key or Prefix, but not both, must be set, and lie inside one journal.
	Key    string  `op:"key,bytes,notnull,notempty,choice"`
	Prefix *string `op:"prefix,bytes,notnull,choice"`
	// To is the point to go back to. It may be left out with Key, which undoes that key's last change.
	To Point `op:"to,notnull"`
	// DryRun gives the same reply, and changes nothing. It cannot foresee a refusal by an index, or a missing object.
	DryRun bool `op:"dry_run,notnull"`
	// Cursor is the previous reply's. It carries the revision that To named.
	Cursor string `op:"cursor"`
}

// Kind implements Op.
func (*Revert) Kind() string { return "revert" }

// Validate implements Op.
func (o *Revert) Validate() error {
	if o.Prefix != nil && o.To.IsZero() && o.Cursor == "" {
		return Errorf(ErrInvalid, `reverting a prefix needs "to": a revision, or a time`)
	}
	return cmp.Or(validateKeyOrPrefix(o, o.Key, o.Prefix), o.To.validate("to"))
}

func (o *Revert) describe() description {
	return description{reply: Reverted{}, access: AccessWrite, history: true, writes: !o.DryRun}
}

// Reverted is the reply to Revert.
type Reverted struct {
	// Reverted is the keys that were put back. If one is not UTF-8, JSON has the whole list in base64.
	Reverted []string  `json:"reverted" op:",bytes"`
	Refused  []Refused `json:"refused"`
	// Revision is the one that the keys were put back to.
	Revision int64 `json:"revision"`
	// Cursor is set if keys may remain.
	Cursor string `json:"cursor,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (r Reverted) MarshalJSON() ([]byte, error) { return marshalReply(&r) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *Reverted) UnmarshalJSON(data []byte) error { return unmarshalReply(data, r) }

// Refused is a key that a revert has left as it is, and why.
type Refused struct {
	Key string `json:"key" op:",bytes"`
	// Code is condition_failed if the key has been written since the revert began. It is duplicate if another key
	// still holds a unique value that it needs, or if it swapped values with more keys than fit one commit. It is
	// too_large if the value is above the caller's max_size, or too large for a newer index, as a whole or in a field.
	// It is gone if the value has been erased, or its object is missing from the bucket. After outcome_unknown the key
	// may have been reverted, so read it.
	Code Code `json:"code"`
}

// MarshalJSON implements json.Marshaler.
func (r Refused) MarshalJSON() ([]byte, error) { return marshalReply(&r) }

// UnmarshalJSON implements json.Unmarshaler.
func (r *Refused) UnmarshalJSON(data []byte) error { return unmarshalReply(data, r) }
