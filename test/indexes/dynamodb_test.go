package indexes

import (
	"testing"

	"github.com/ringkv/ringkv/test/engines"
)

func TestQueries(t *testing.T) { Queries.Run(t, engines.Emulated) }

func TestUniqueness(t *testing.T) { Uniqueness.Run(t, engines.Emulated) }

// A failed or dropped index leaves no entry and no cost, and a failed one names the keys at fault.
func TestLifeOfAnIndex(t *testing.T) { LifeOfAnIndex.Run(t, engines.Emulated) }

func TestEveryWriteKeepsTheIndexes(t *testing.T) { EveryWriteKeepsTheIndexes.Run(t, engines.Emulated) }

func TestSeveralFields(t *testing.T) { SeveralFields.Run(t, engines.Emulated) }

func TestArrays(t *testing.T) { Arrays.Run(t, engines.Emulated) }

func TestHeavyRecords(t *testing.T) { HeavyRecords.Run(t, engines.Emulated) }

func TestPatterns(t *testing.T) { Patterns.Run(t, engines.Emulated) }
