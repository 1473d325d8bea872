package op

var purgeOps = []Op{&Purge{}}

// Purge deletes the keys under a prefix, or all keys. It is not atomic, so a key that is written meanwhile may
// stay. Its reply is a *Purged.
type Purge struct {
	// Prefix selects the keys that start with it, and may not be empty.
	Prefix string `op:"prefix,bytes,notnull,notempty,choice"`
	// All deletes every key.
	All bool `op:"all,choice"`
	// Cursor is the previous reply's.
	Cursor string `op:"cursor"`
	// Receipts, given alone, forgets all idempotency keys and deletes no keys. Repeated requests and messages then
	// apply again.
	Receipts bool `op:"receipts,choice"`
}

// Kind implements Op.
func (*Purge) Kind() string { return "purge" }

// Validate implements Op.
func (o *Purge) Validate() error {
	if o.Receipts && (o.All || o.Prefix != "") {
		return Errorf(ErrInvalid, `"receipts" forgets those of all keys, so it takes neither "prefix" nor "all"`)
	}
	if !o.Receipts && o.All == (o.Prefix != "") {
		return Errorf(ErrInvalid, `purge needs either a "prefix" that is not empty, or "all":true`)
	}
	return within(`"prefix"`, len(o.Prefix), MaxKey)
}

func (o *Purge) describe() description {
	d := description{reply: Purged{}, access: AccessWrite, writes: true}
	if o.All || o.Receipts {
		d.access = AccessAdmin
	}
	return d
}

// Purged is the reply to Purge.
type Purged struct {
	Deleted int `json:"deleted"`
	// Cursor is set if keys may remain. Repeat the request with it.
	Cursor string `json:"cursor,omitempty"`
}
