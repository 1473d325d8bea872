package dynamo

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/store"
)

// After a send whose outcome is unknown, a read can sometimes settle the doubt: no version is
// ever used twice, so finding a write's new version proves that it applied. Nothing can prove
// that it did not, since it may still be on its way.

// makesVersion reports whether only w can have put its entry's version at its address.
func makesVersion(w store.Write) bool {
	return w.Action == store.Put && !w.Kept && !slices.Contains(w.If.Versions, w.Entry.Version)
}

// hasApplied reports whether an atomic commit is known to have applied. It reads all its addresses
// as a snapshot, since a plain read could show one item of a transaction before the others are there.
func (s *Store) hasApplied(ctx context.Context, c store.Commit) bool {
	if !slices.ContainsFunc(c.Writes, makesVersion) {
		return false
	}
	read := store.Read{Call: c.Call, NoValues: true, Snapshot: true}
	return len(s.provenApplied(ctx, read, c.Writes)) > 0
}

// withoutApplied returns the writes of a non-atomic commit that are not known to have applied.
func (s *Store) withoutApplied(ctx context.Context, call store.Call, writes []store.Write) []store.Write {
	provable := slices.DeleteFunc(slices.Clone(writes), func(w store.Write) bool { return !makesVersion(w) })
	applied := s.provenApplied(ctx, store.Read{Call: call, NoValues: true}, provable)
	return slices.DeleteFunc(slices.Clone(writes), func(w store.Write) bool { return applied[w.Address] })
}

// provenApplied reads the writes' addresses, and returns those that hold their write's new version.
func (s *Store) provenApplied(ctx context.Context, read store.Read, writes []store.Write) map[store.Address]bool {
	for _, w := range writes {
		read.Addresses = append(read.Addresses, w.Address)
	}
	found, _ := s.Get(ctx, read) // a failure proves nothing
	applied := map[store.Address]bool{}
	for i, e := range found {
		w := writes[i]
		if e != nil && makesVersion(w) && e.Version == w.Entry.Version {
			applied[w.Address] = true
		}
	}
	return applied
}
