package catalog

import (
	"encoding/json"
	"fmt"

	"github.com/ringkv/ringkv/internal/base/pattern"
)

// A Pattern selects an index's keys, and parts them into groups. The catalog holds its text
// in base64, like a prefix. It is parsed once, when the catalog is read.
type Pattern struct {
	text   string
	parsed pattern.Pattern
}

func (p *Pattern) set(text string) error {
	parsed, err := pattern.Parse(text)
	if err != nil {
		return fmt.Errorf("an index's pattern %w", err)
	}
	*p = Pattern{text: text, parsed: parsed}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (p *Pattern) MarshalJSON() ([]byte, error) { return json.Marshal([]byte(p.text)) }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Pattern) UnmarshalJSON(data []byte) error {
	var text []byte
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	return p.set(string(text))
}
