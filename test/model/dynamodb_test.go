package model

import (
	"testing"

	"github.com/ringkv/ringkv/test/engines"
)

func TestMain(m *testing.M) { Main(m, 10) }

// Every operation on keys, alone or in a txn or batch, acts as on a sorted map, with any number of nodes. A
// key never has a version twice, and is absent from the millisecond that it expires.
func TestManagerEqualsAMap(t *testing.T) {
	t.Parallel()
	engines.Emulated(t, ManagerEqualsAMap)
}

func TestEveryPageSizeGivesTheSameListing(t *testing.T) {
	t.Parallel()
	engines.Emulated(t, EveryPageSizeGivesTheSameListing)
}
