package catalog

import (
	"strings"

	"github.com/ringkv/ringkv/core/op"
)

// A commit's weight counts the items that it may touch, and is limited to op.MaxTxn.
// That keeps it within an engine's 100 items, even while each has two homes.

// WeightRule tells callers how a commit is weighed.
const WeightRule = `each key counts 1, each journal that is written 1, and an idempotency key 1; ` +
	`a written key adds 2 for its journal, 2 for each index, and 32 for an index with "each"`

// A journal takes two rows for each key, and its head once in a commit.
const (
	rowsPerChange = 2
	headWeight    = 1
)

// weight is the record's old entries and its new ones.
func (x *Index) weight() int { return 2 * x.MaxEntries() }

// IndexWeight returns what the indexes add to a commit that writes these distinct keys.
// A pattern weighs on all keys under its leading literal, as it does in checkWeights.
func (l *Layout) IndexWeight(keys []string) (weight int) {
	for _, key := range keys {
		for _, x := range l.indexes {
			if x.isUnderPrefix(key) {
				weight += x.weight()
			}
		}
	}
	return weight
}

// JournalWeight returns what the journals add to a commit that writes these distinct keys.
func (l *Layout) JournalWeight(keys []string) (weight int) {
	for _, key := range keys {
		weight += rowsPerChange * len(l.JournalsOf(key))
	}
	return weight + headWeight*len(l.JournalsOfAll(keys...))
}

// checkWeights refuses definitions under which one key, with an idempotency key,
// could not be written. It counts those that are still to be built, or still being removed.
func (c *Catalog) checkWeights() error {
	weights := map[string]int{}
	for _, x := range c.Indexes {
		isRemoved := x.IsBeingRemoved() && x.Step == NoStep // a failed one stays listed
		if !isRemoved {
			weights[string(x.Prefix)] += x.weight()
		}
	}
	for _, j := range c.Journals {
		weights[string(j.Prefix)] += rowsPerChange + headWeight
	}
	for key := range weights { // a heaviest key is one that equals a prefix
		total := 2 // the record and its receipt
		for prefix, weight := range weights {
			if strings.HasPrefix(key, prefix) {
				total += weight
			}
		}
		if total > op.MaxTxn {
			return op.Errorf(op.ErrTooLarge, "the write of one key under %q would then count %d, and the limit is %d: %s. "+
				"Drop an index there, and wait until maintenance has removed it", key, total, op.MaxTxn, WeightRule)
		}
	}
	return nil
}
