package write

import (
	"context"
	"slices"

	"github.com/ringkv/ringkv/core/internal/catalog"
	"github.com/ringkv/ringkv/core/internal/routed"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/store"
)

// A Member is one step on one key, and all that the runner must know to fit it into a commit.
type Member struct {
	Key string
	// Writes is set if Apply may write.
	Writes bool
	// If must hold on the key, or else the member is refused.
	If op.Condition
	// NeedsEntry is set if Apply looks at Target.Live.
	NeedsEntry bool
	// Items is the member's own other items, which Apply finds by Draft.Cell. They are read with
	// the record and must be unchanged at the commit. Each counts 1 toward op.MaxTxn.
	Items []catalog.Item
	// ReadsShared is set if Apply may read a follower's shared item. This process's other writers
	// must then wait from before the read, or they would change that item every time.
	ReadsShared bool

	// Apply changes the key's cell, and is called again for each attempt. If the result is to show
	// a whole entry, it returns that entry too, perhaps without its value.
	Apply func(context.Context, *Target) (*op.Result, *store.Entry, error)
	// InPlace, if set, returns an update by which an engine can do the same with no read.
	// The result is then the new entry, and the count if the update adds.
	InPlace func(now int64) store.Update

	// Detail is how much of its value that entry has in the result.
	Detail routed.Detail

	// MayMiss makes its result null in a txn, rather than a failure, if the key is absent.
	MayMiss bool
	// Frees is set if it frees space, so that a full store should take it.
	Frees bool
}

func (m Member) record() catalog.Item { return catalog.Record(m.Key) }

func (m Member) isConditional() bool { return !m.If.IsZero() }

// condition returns If as an engine takes it.
func (m Member) condition() store.Condition {
	switch {
	case m.If.Absent:
		return store.Condition{Kind: store.Absent}
	case m.isConditional():
		return store.Condition{Kind: store.Present, Versions: m.If.Versions}
	}
	return store.Condition{}
}

// conditionFitsAnEngine reports whether If is small enough to send. A larger one is judged here, after a read.
func (m Member) conditionFitsAnEngine() bool {
	const (
		maxVersions      = 8
		maxVersionLength = 64
	)
	isLong := func(version string) bool { return len(version) > maxVersionLength }
	return len(m.If.Versions) <= maxVersions && !slices.ContainsFunc(m.If.Versions, isLong)
}

// needsRead reports whether the member cannot run until its record has been read.
func (m Member) needsRead() bool {
	return m.NeedsEntry || len(m.Items) > 0 || !m.conditionFitsAnEngine()
}

func (m Member) conditionFailed() *op.Error {
	reason := "the key does not exist"
	if m.If.Absent {
		reason = "the key already exists"
	} else if len(m.If.Versions) > 0 {
		reason = "the key does not have that version; read it again"
	}
	return op.Errorf(op.ErrConditionFailed, "condition failed: %s", reason)
}

// A Target is a member's key in a draft.
type Target struct {
	*routed.Cell
	Draft *routed.Draft
	// Live is the key's live entry, or nil. Its value may have been left out.
	Live *store.Entry

	sender *Sender
}

// Identity returns the sender's.
func (t *Target) Identity() string { return t.sender.Name }

// Result returns a result that only names the key.
func (t *Target) Result() *op.Result { return &op.Result{Entry: op.Entry{Key: t.Key}} }

// Expiry returns when a time to live from now ends. One that is not set is the token's default.
func (t *Target) Expiry(ttl op.TTL) int64 {
	if ttl == 0 || ttl == op.Keep {
		ttl = t.sender.DefaultTTL
	}
	return routed.Expiry(t.Draft.Now, ttl)
}
