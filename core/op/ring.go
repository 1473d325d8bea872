package op

var ringOps = []Op{&Ring{}}

// Ring describes the nodes. Its reply is a *RingState.
type Ring struct {
	// Key, if set, asks for its owner.
	Key string `op:"key,bytes"`
	// Arcs asks which node owns which positions of the ring. Positions run from 0 to 2³²−1.
	Arcs bool `op:"arcs"`
}

// Kind implements Op.
func (*Ring) Kind() string { return "ring" }

// Validate implements Op.
func (o *Ring) Validate() error { return within("the key", len(o.Key), MaxKey) }

func (*Ring) describe() description {
	return description{reply: RingState{}, access: AccessRead}
}

// RingState is the reply to Ring.
type RingState struct {
	Nodes []Node `json:"nodes" jsonschema:"minItems=1"`
	// Owner is the node of the key that was given.
	Owner string `json:"owner,omitempty"`
	// Position is where the key lies.
	Position *uint32 `json:"position,omitempty"`
	// Arcs are in ascending order. The first also has the positions after the last end.
	Arcs []Arc `json:"arcs,omitempty"`
	// Wanted is the answering process's KV_NODES, where that differs from Nodes.
	Wanted []string `json:"wanted,omitempty"`
	// Change is set while the nodes are changing. Nodes are those that reads use meanwhile.
	Change *Change `json:"change,omitempty"`
}

// A Change is a change of nodes under way.
type Change struct {
	From []string `json:"from"`
	To   []string `json:"to"`
	// Step is delete-only, write, backfill, read, new-only or sweep, in that order.
	Step string `json:"step"`
	// Scanned counts the entries that this step has looked at, and Moved those
	// that it has copied to their new node or swept from their old one.
	Scanned int64 `json:"scanned"`
	Moved   int64 `json:"moved"`
}

// A Node is one node of the ring.
type Node struct {
	Name string `json:"name"`
	// Share is the fraction of all keys that the node can expect.
	Share float64 `json:"share" jsonschema:"minimum=0,maximum=1"`
}

// An Arc is the positions after the previous arc's end, up to and including its own.
type Arc struct {
	End  uint32 `json:"end"`
	Node string `json:"node"`
}
