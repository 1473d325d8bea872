package blackbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ringkv/ringkv/test/rig"
)

const (
	noFailures = `{"batchItemFailures":[]}`
	oneHandled = `{"data":{"handled":1}}`
)

// An effect is what an event must do.
type effect struct {
	// result is the whole result. It is empty where that holds a fresh version.
	result string
	values map[string]string
	// log is a pattern for the log of an event that changes no key.
	log string
}

// sampleEffects says what each sample in docs/events must do.
func sampleEffects() map[string]effect {
	return map[string]effect{
		"direct.json":      {values: map[string]string{"greeting": "hello"}},
		"sqs.json":         {result: noFailures, values: map[string]string{"user:1": "Ada", "signups": "1"}},
		"sqs-fifo.json":    {result: noFailures, values: map[string]string{"job:1": "done"}},
		"sns.json":         {result: oneHandled, values: map[string]string{"flags:dark-mode": "on"}},
		"eventbridge.json": {result: oneHandled, values: map[string]string{"order:7": "one book", "sold:books": "1"}},
		"kinesis.json":     {result: noFailures, values: map[string]string{"clicks": "5"}},
		"schedule.json":    {result: oneHandled, log: `"maintained".*"done":true`},
	}
}

// A container is a warm Lambda, and the process that has its log.
type container struct {
	*rig.Process
	invoke func(t *testing.T, event string) reply
}

func emulated(t *testing.T, settings ...string) container {
	t.Helper()
	lambda := rig.StartLambda(t, guarded(settings...)...)
	return container{lambda.Process, func(t *testing.T, event string) reply {
		t.Helper()
		return invoke(t, lambda, event)
	}}
}

// applies delivers an event twice, as AWS may, and expects the same effect after each.
func (c container) applies(t *testing.T, event string, want effect) {
	t.Helper()
	for delivery := 1; delivery <= 2; delivery++ {
		if result := c.invoke(t, event); want.result != "" {
			result.equals(want.result)
		}
		for key, value := range want.values {
			if got := c.invoke(t, fmt.Sprintf(`{"op":"get","key":%q}`, key)); got.entry().Value != value {
				t.Errorf("after delivery %d, %s is %s, want the value %q", delivery, key, got.body, value)
			}
		}
	}
	if want.log != "" {
		c.AwaitLog(t, want.log)
	}
}

// runSamples fails too if a file has no effect listed, or an effect no file.
func runSamples(t *testing.T, c container) {
	t.Helper()
	dir, effects := filepath.Join(rig.Root(t), "docs", "events"), sampleEffects()
	names := slices.Sorted(maps.Keys(effects))
	files, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, file := range files {
		if filepath.Ext(file.Name()) == ".json" {
			found = append(found, file.Name())
		}
	}
	if diff := cmp.Diff(names, found); diff != "" {
		t.Fatalf("the samples (-tested +present):\n%s", diff)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			event, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				t.Fatal(err)
			}
			c.applies(t, string(event), effects[name])
		})
	}
}

func TestSampleEvents(t *testing.T) {
	t.Parallel()
	t.Run("memory", func(t *testing.T) { runSamples(t, emulated(t, inMemory)) })
	t.Run("dynamodb", func(t *testing.T) { runSamples(t, emulated(t, onTable(t)...)) })
}
