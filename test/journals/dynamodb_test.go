package journals

import (
	"testing"

	"github.com/ringkv/ringkv/test/engines"
)

// Every kind of write is recorded with its author and both entries, and nothing else is.
func TestRecordingChanges(t *testing.T) { Recording.Run(t, engines.Emulated) }

func TestReadingChanges(t *testing.T) { Reading.Run(t, engines.Emulated) }

func TestWaitingForChanges(t *testing.T) { Waiting.Run(t, engines.ItemByItem) }

func TestReverting(t *testing.T) { Reverting.Run(t, engines.Emulated) }

func TestLifeOfAJournal(t *testing.T) { LifeOfAJournal.Run(t, engines.Emulated) }
