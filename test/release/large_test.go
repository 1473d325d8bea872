//go:build release

package release_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// The release's commands call the release's Go client, so this tests both.
func TestTheReleaseFailsLoudlyOnALargeValue(t *testing.T) {
	server := rig.Serve(t, "KV_STORE=disk", "KV_DIR="+t.TempDir())
	kv, env := connect(t, server.URL, ""), rig.Env("KV_URL="+server.URL)
	if _, err := kv.Put(t.Context(), op.Put{Key: "big", Value: strings.Repeat("x", op.MaxValue+1)}); err != nil {
		t.Fatal(err)
	}
	exported := run(t, t.TempDir(), env, rig.Build(t, "cmd/ringkv"), "export")
	for _, c := range []struct{ command, stdin, cause string }{
		{"get big", "", "above 4 MiB"},
		{"get big --json", "", "above 4 MiB"},
		{"ls --values", "", "above 4 MiB"},
		{"txn", `[{"op":"get","key":"big"}]`, "above 4 MiB"},
		{"export", "", "the export is incomplete"},
		{"import --prefix copy:", exported, "upgrade ringkv"},
	} {
		cmd := exec.CommandContext(t.Context(), rig.ReleaseOfFormat2.Build(t, "cmd/ringkv"), strings.Fields(c.command)...)
		cmd.Env, cmd.Stdin = env, strings.NewReader(c.stdin)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), c.cause) {
			t.Errorf("%s ended with %v: %.300s", c.command, err, out)
		}
	}
	if _, err := kv.Get(t.Context(), op.Get{Key: "copy:big"}); !errors.Is(err, op.ErrNotFound) {
		t.Errorf("after the release's import, a get of the key gave %v", err)
	}
}

func TestReadsAndExportsWorkAgainstTheRelease(t *testing.T) {
	server := rig.ReleaseOfFormat2.Serve(t, "KV_STORE=memory")
	kv, env := connect(t, server.URL, ""), rig.Env("KV_URL="+server.URL)
	for _, command := range []string{"put k small", "get k", "ls --values", "export"} {
		out := run(t, t.TempDir(), env, rig.Build(t, "cmd/ringkv"), strings.Fields(command)...)
		if command != "put k small" && !strings.Contains(out, "small") {
			t.Errorf("%s printed %q", command, out)
		}
	}
	if _, err := kv.Touch(t.Context(), op.Touch{Key: "k", TTL: op.TTL(time.Hour)}); err != nil {
		t.Error(err)
	}
	if _, err := kv.Put(t.Context(), op.Put{Key: "k", Value: strings.Repeat("x", op.MaxValue+1)}); !errors.Is(err, op.ErrTooLarge) {
		t.Errorf("the put of a large value gave %v", err)
	}
}
