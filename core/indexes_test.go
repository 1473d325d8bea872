package core_test

import (
	"testing"

	"github.com/ringkv/ringkv/test/engines"
	"github.com/ringkv/ringkv/test/indexes"
)

func TestQueries(t *testing.T) { indexes.Queries.Run(t, engines.Local) }

func TestUniqueness(t *testing.T) { indexes.Uniqueness.Run(t, engines.Local) }

func TestLifeOfAnIndex(t *testing.T) { indexes.LifeOfAnIndex.Run(t, engines.Local) }

func TestEveryWriteKeepsTheIndexes(t *testing.T) {
	indexes.EveryWriteKeepsTheIndexes.Run(t, engines.Local)
}

func TestSeveralFields(t *testing.T) { indexes.SeveralFields.Run(t, engines.Local) }

func TestArrays(t *testing.T) { indexes.Arrays.Run(t, engines.Local) }

func TestHeavyRecords(t *testing.T) { indexes.HeavyRecords.Run(t, engines.Local) }

func TestPatterns(t *testing.T) { indexes.Patterns.Run(t, engines.Local) }
