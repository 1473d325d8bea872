package op

var countOps = []Op{&Count{}}

// Count adds up the live keys of a range, and reads every one. It stops after 1,000 folders, after 10 seconds, or
// near the function's deadline, and then returns a cursor. Its reply is a *Totals.
type Count struct {
	// Prefix, Start, End and Delimiter are as in a listing.
	Prefix    string `op:"prefix,bytes,notnull"`
	Start     string `op:"start,bytes"`
	End       string `op:"end,bytes"`
	Delimiter string `op:"delimiter,bytes"`
	// Cursor is the previous reply's.
	Cursor string `op:"cursor"`
}

// Kind implements Op.
func (*Count) Kind() string { return "count" }

// Validate implements Op.
func (o *Count) Validate() error { return validateRange(o.Prefix, o.Start, o.End, o.Delimiter) }

func (*Count) describe() description {
	return description{reply: Totals{}, access: AccessRead}
}

// Totals is the reply to Count.
type Totals struct {
	Keys int64 `json:"keys"`
	// Bytes is the size of the values.
	Bytes int64 `json:"bytes"`
	// Groups is there only with a delimiter. A key that lies in no folder is in none.
	Groups []Group `json:"groups,omitzero"`
	// Cursor is set if these are the figures of a part. The parts add up, and a folder can be in several.
	Cursor string `json:"cursor,omitempty"`
}

// A Group is the totals of one folder.
type Group struct {
	Prefix string `json:"prefix" op:",bytes"`
	Keys   int64  `json:"keys"`
	Bytes  int64  `json:"bytes"`
}

// MarshalJSON implements json.Marshaler.
func (g Group) MarshalJSON() ([]byte, error) { return marshalReply(&g) }

// UnmarshalJSON implements json.Unmarshaler.
func (g *Group) UnmarshalJSON(data []byte) error { return unmarshalReply(data, g) }
