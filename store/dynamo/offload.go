package dynamo

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/store"
)

// inlineLimit keeps a transaction of 100 items under DynamoDB's 4 MB.
const inlineLimit = 32 << 10

// offload uploads the large values of a commit that have no object yet, and returns writes
// that refer to them. Copies of an entry share the object of the first.
func (s *Store) offload(ctx context.Context, c store.Commit) ([]store.Write, error) {
	type content struct{ version, value string }
	uploaded := map[content]store.Object{}
	writes := slices.Clone(c.Writes)
	for i, w := range writes {
		if w.Action != store.Put || w.Entry.Object.Name != "" || len(w.Entry.Value) <= inlineLimit {
			continue
		}
		id := content{w.Entry.Version, w.Entry.Value}
		if _, done := uploaded[id]; !done {
			object, err := s.Upload(ctx, c.Call, w.Address, w.Entry.Value)
			if err != nil {
				return nil, err
			}
			uploaded[id] = object
		}
		referring := *w.Entry
		referring.Object = uploaded[id]
		referring.Size = len(referring.Value)
		writes[i].Entry = &referring
	}
	return writes, nil
}
