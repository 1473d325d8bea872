package blackbox

import (
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"KV_NODES=a,b/c", "KV_STORE=tape", "KV_MEMORY_MB=lots", "KV_ADMIN_TOKEN_SHA256=" + adminToken} {
		name, _, _ := strings.Cut(setting, "=")
		t.Run(name, func(t *testing.T) {
			serve := rig.StartServe(t, setting)
			serve.AwaitLog(t, name)
			if serve.Wait() == nil {
				t.Error("serve exited with status 0")
			}
			lambda := rig.StartLambda(t, inMemory, setting)
			if result, err := lambda.Invoke([]byte(`{"op":"ring"}`)); err == nil {
				t.Errorf("the Lambda answered %s", result)
			}
			lambda.AwaitLog(t, name)
			if log := serve.Log() + lambda.Log(); strings.Contains(log, adminToken) || strings.Contains(log, "panic:") {
				t.Errorf("the log holds a token or a panic:\n%s", log)
			}
		})
	}
}

func TestNodesIgnoreOrderSpacesAndRepeats(t *testing.T) {
	t.Parallel()
	connect(t, rig.Serve(t, "KV_NODES= b, a,,b ")).hasNodes("a", "b")
}

// A full store answers 507, and evicts nothing.
func TestFullMemoryRefusesWrites(t *testing.T) {
	t.Parallel()
	c := connect(t, rig.Serve(t, inMemory, "KV_MEMORY_MB=1"))
	value := strings.Repeat("x", 600<<10)
	c.put("/first", value).is(200)
	c.put("/second", value).fails(507, "store_full")
	c.lacks("second")
	c.holds("first", value)
	c.do("DELETE", "/first", "").is(200)
	c.put("/second", value).is(200)
}
