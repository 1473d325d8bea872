package bench

import (
	"math"
	"testing"
)

// A bound is the range in which a result passes.
type bound struct{ least, most float64 }

func atMost(limit float64) bound  { return bound{math.Inf(-1), limit} }
func atLeast(limit float64) bound { return bound{limit, math.Inf(1)} }

// unbounded is for a result that is only reported.
var unbounded = bound{math.Inf(-1), math.Inf(1)}

func (b bound) holds(value float64) bool { return b.least <= value && value <= b.most }

// bounds has the one bound of each result. It applies to the ratio, or to the figure in its own
// unit where there is no comparison.
var bounds = map[string]bound{
	"GET, cold":                           atMost(1.3),
	"GET, idle":                           atMost(1.25),
	"GET, warm":                           atMost(1.1),
	"An SQS batch of ten keys, on a stub": atMost(2),
	"An SQS batch of ten keys, on the emulator": unbounded,

	"Cold start, memory":                      atMost(1.6),
	"Cold start, DynamoDB":                    atMost(1.3),
	"Cold start, DynamoDB, roots in one file": atMost(1.3),
	"CPU per warm GET, memory":                atMost(1.1),
	"CPU per warm PUT, memory":                atMost(1.1),
	"CPU per warm GET, DynamoDB":              atMost(1.15),
	"The zip":                                 atMost(5.5),
	"Resident after a cold GET, memory":       atMost(20),
	"Resident after a cold GET, DynamoDB":     atMost(20),
	"Peak with 4 MiB values, memory":          atMost(128),
	"Peak with 4 MiB values, DynamoDB":        atMost(128),

	"GET, memory":                      atLeast(0.55),
	"PUT, memory":                      atLeast(0.53),
	"GET, memory, beside Redis":        unbounded,
	"PUT, memory, beside Redis":        unbounded,
	"GET, disk":                        atLeast(5),
	"Synced PUT, disk":                 atLeast(1.9),
	"GET, disk, a million keys":        atLeast(0.7),
	"Synced PUT, disk, a million keys": atLeast(0.7),

	"TypeScript, 64 gets":               atLeast(10),
	"TypeScript, 64 gets, beside Redis": atLeast(0.4),
	"TypeScript, 64 puts":               atLeast(10),
	"TypeScript, a lone get":            atLeast(0.95),
	"asyncio, 64 gets":                  atLeast(10),
	"asyncio, a lone get":               atLeast(0.95),

	"PUT of 1 GiB, disk":                       atLeast(0.7),
	"GET of 1 GiB, disk":                       atLeast(0.7),
	"Memory added by eight transfers of 1 GiB": atMost(100),

	"A page of 100 among a million keys, memory":           atMost(2),
	"A page of 100 among a million keys, disk":             atMost(2),
	"A page of 100, 30 s after a million keys are purged":  atMost(3),
	"The folder, 30 s after a million keys are purged":     atMost(0.25),
	"Idle CPU after a million keys are purged":             atMost(1),
	"A page of 100, 30 s after a million keys are expired": atMost(3),
	"The folder, 30 s after a million keys are expired":    atMost(0.25),
	"Idle CPU after a million keys are expired":            atMost(1),
	"A job of a queue, at its slowest":                     atMost(3),
	"A job of a queue beside 100,000 keys, at its slowest": atMost(3),
	"Listing ten folders of 100,000 keys":                  atMost(2),
	"A query in one of 10,000 groups":                      atMost(2),
	"Moving a million keys, time":                          atMost(13),
	"Moving a million keys, peak heap":                     atMost(2),
	"Indexing a million keys, time":                        atMost(13),
	"Indexing a million keys, peak heap":                   atMost(2),
	"Counting 100,000 keys":                                atMost(0.2),
	"Importing a million small records":                    atLeast(5),
	"Peak memory of `import`":                              atMost(100),
	"Peak memory of `import --if-absent`":                  atMost(100),
	"Peak memory of `export`":                              atMost(100),

	"A throwaway server, from its start to its first PUT's reply": atMost(200),

	"A watcher hears of a put":                          atMost(3),
	"A key's history of 10 among a million changes":     atMost(4),
	"A page of 100 among a million changes":             atMost(4),
	"Puts under one journal, memory":                    unbounded,
	"Puts under one journal in batches, memory":         unbounded,
	"Puts under one journal, disk":                      atLeast(0.4),
	"Puts under one journal, DynamoDB":                  atLeast(8),
	"The last of 500 watchers hears of a put, DynamoDB": atMost(500),
	"Puts under one journal in batches, disk":           unbounded,
}

func TestABoundIncludesItsLimitAndNothingPastIt(t *testing.T) {
	for _, c := range []struct {
		bound bound
		value float64
		holds bool
	}{
		{atMost(1.6), 1.6, true},
		{atMost(1.6), 1.61, false},
		{atLeast(5), 5, true},
		{atLeast(5), 4.9, false},
		{unbounded, 9, true},
		{atMost(2), math.NaN(), false},
	} {
		if got := c.bound.holds(c.value); got != c.holds {
			t.Errorf("%v holds %v: got %v", c.bound, c.value, got)
		}
	}
}
