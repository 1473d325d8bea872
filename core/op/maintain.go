package op

var maintainOps = []Op{&Maintain{}}

// Maintain does one bounded slice of pending work. If three calls in a row make no progress, it fails and says
// why. Its reply is a *Progress.
type Maintain struct{}

// Kind implements Op.
func (*Maintain) Kind() string { return "maintain" }

// Validate implements Op.
func (*Maintain) Validate() error { return nil }

func (*Maintain) describe() description {
	return description{reply: Progress{}, access: AccessAdmin, writes: true, repeatable: true}
}

// Progress is the reply to Maintain.
type Progress struct {
	Done bool `json:"done"`
	// Progress describes the work that is left.
	Progress string `json:"progress,omitempty"`
}
