package site

import (
	"encoding/json"

	"github.com/ringkv/ringkv/internal/base/keyspace"
	"github.com/ringkv/ringkv/store"
)

// Format returns the format of the catalog as the engine holds it, or 0 if there is none yet.
func (s *Site) Format() int {
	s.Helper()
	var catalog struct{ Format int }
	for _, e := range s.Stored(store.Shard{Space: keyspace.System}) {
		if e.Key == "catalog" {
			s.Must(json.Unmarshal([]byte(e.Value), &catalog))
		}
	}
	return catalog.Format
}
