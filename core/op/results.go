package op

import "github.com/ringkv/ringkv/internal/base/wire"

// Results is the reply to Txn.
type Results struct {
	// Results has one for each member. A get of a missing key has none, which is null in JSON.
	Results []*Result `json:"results"`
}

// MarshalJSON implements json.Marshaler.
func (r Results) MarshalJSON() ([]byte, error) {
	maxText := maxTextPerValue(r.Results)
	list := make([]*resultJSON, len(r.Results))
	for i, result := range r.Results {
		if result != nil {
			list[i] = result.json(maxText)
		}
	}
	return wire.Marshal(map[string]any{"results": list})
}

// Outcomes is the reply to Batch.
type Outcomes struct {
	Results []Outcome `json:"results"`
}

// An Outcome is a batch member's result or its error.
type Outcome struct {
	Result *Result
	Err    *Error
}

type outcomeJSON[R any] struct {
	Data *R `json:"data,omitempty"`
	*Error
}

// MarshalJSON implements json.Marshaler.
func (o Outcomes) MarshalJSON() ([]byte, error) {
	spelled := make([]*Result, 0, len(o.Results)) // all that have a value to spell
	for _, outcome := range o.Results {
		spelled = append(spelled, outcome.Result)
		if outcome.Err != nil && outcome.Err.Current != nil {
			spelled = append(spelled, &Result{Entry: *outcome.Err.Current})
		}
	}
	maxText := maxTextPerValue(spelled)
	list := make([]outcomeJSON[resultJSON], len(o.Results))
	for i, outcome := range o.Results {
		list[i].Error = outcome.Err
		if outcome.Result != nil {
			list[i].Data = outcome.Result.json(maxText)
		}
	}
	return wire.Marshal(map[string]any{"results": list})
}

// UnmarshalJSON implements json.Unmarshaler.
func (o *Outcome) UnmarshalJSON(data []byte) error {
	var j outcomeJSON[Result]
	err := wire.Unmarshal(data, &j)
	o.Result = j.Data
	o.Err = j.Error
	return err
}

// maxTextPerValue keeps values as text if they then all fit the reply. Otherwise
// each takes its shorter spelling.
func maxTextPerValue(results []*Result) int {
	total := 0
	for _, r := range results {
		total += wire.Frame
		if r != nil {
			total += wire.Sizes(wire.ValueRoom, r.Key, r.Type, string(r.Meta))
		}
		if r != nil && !r.Stored {
			total += wire.Sizes(wire.ValueRoom, r.Value)
		}
	}
	if total > wire.ValueRoom {
		return 0
	}
	return wire.ValueRoom
}
