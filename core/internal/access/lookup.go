package access

import (
	"context"
	"encoding/json"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Prefetch is a record that was read in the same call as its caller's credential.
type Prefetch struct {
	// Entry is nil if the key is missing.
	Entry *store.Entry
}

// A lookup is how a credential reads the store. Once it is known whom to expect, it also
// brings along the record that the request will get, so that the get waits for no call of its own.
type lookup struct {
	*Authority
	// op is the request's first operation, or nil.
	op op.Op
	// key is the record's, or "" for none.
	key      string
	prefetch *Prefetch
}

func (a *Authority) newLookup(o op.Op) *lookup { return &lookup{Authority: a, op: o} }

// expect says whom the credential is likely to stand for. If that principal may run the request,
// and that is a plain get, the reads that follow include its record. It gives nobody any rights.
func (l *lookup) expect(p *Principal) {
	get, isGet := l.op.(*op.Get)
	if !isGet || get.MaxAge > 0 || get.Revision != nil || !l.Store.Traits.Shared {
		return
	}
	if get.Validate() == nil && p.Authorize(get) == nil {
		l.key = get.Key
	}
}

// expectNobody leaves the record out of the reads that follow.
func (l *lookup) expectNobody() { l.key = "" }

// read gives use the items' live entries, or nil for the missing ones. Their values may be left out.
func (l *lookup) read(ctx context.Context, items []catalog.Item, use func(*routed.View, []*store.Entry) error) error {
	ctx, cancel := l.Store.Bounded(ctx)
	defer cancel()
	all := items
	if l.key != "" {
		all = append(all, catalog.Record(l.key))
	}
	return l.Store.Read(ctx, all, func(v *routed.View, entries []*store.Entry) error {
		if l.key != "" {
			l.prefetch = &Prefetch{Entry: entries[len(items)]}
		}
		return use(v, entries[:len(items)])
	})
}

// decode reads the JSON of one of this package's entries.
func decode(ctx context.Context, v *routed.View, item catalog.Item, e *store.Entry, into any) error {
	e, err := v.WithValue(ctx, item, e)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(e.Value), into); err != nil {
		return &op.Error{Code: op.ErrInternal, Message: "a stored token or trust rule is damaged", Cause: err}
	}
	return nil
}

// encode returns a new entry with the JSON of one of this package's stored types.
func encode(d *routed.Draft, stored any) *store.Entry {
	text, _ := json.Marshal(stored) // they all marshal
	return d.NewEntry(string(text))
}
