//go:build clients

package clients

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

// startExample runs an example application by its make target, and returns the blocks that
// follow that command on the examples' page, up to the next application's.
func startExample(t *testing.T, store *rig.Server, target string) (*rig.Process, []manual.Block) {
	t.Helper()
	blocks := manual.Blocks(t, "docs/examples/README.md")
	start := slices.Index(blocks, manual.Block{Language: "bash", Text: "make " + target + "\n"})
	if start < 0 {
		t.Fatalf("the page does not run make %s", target)
	}
	blocks = blocks[start+1:]
	if next := slices.IndexFunc(blocks, func(b manual.Block) bool { return b.Language == "bash" }); next >= 0 {
		blocks = blocks[:next]
	}

	cmd := command(rig.Root(t), append(reaching(store), "PORT=0", "HOME="+os.Getenv("HOME")), "make", target)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	application := rig.Start(t, cmd)
	// Killing make alone would leave the application running.
	t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	return application, blocks
}

func TestTheWebExample(t *testing.T) {
	t.Parallel()
	store := rig.Serve(t, storeSettings()...)
	web, blocks := startExample(t, store, "example-web")
	url := web.AwaitLog(t, `listening on (http://\S+)\n`)[1]
	for i := range blocks {
		blocks[i].Text = strings.ReplaceAll(blocks[i].Text, "localhost:8086", url)
	}
	manual.RunShell(t, blocks, store.URL, adminToken)

	kv := storeClient(t, store)
	sessions, err := kv.Count(t.Context(), op.Count{Prefix: "session:"})
	if err != nil || sessions.Keys != 1 {
		t.Errorf("the store has %+v sessions (%v), want that of the last login", sessions, err)
	}
	if _, err := kv.Put(t.Context(), op.Put{Key: "flags:sale", Value: "true"}); err != nil {
		t.Fatal(err)
	}
	web.Await(t, "the flag to show", func() bool {
		return strings.Contains(outputOf(t, command("", nil, "curl", "--disable", "--silent", url)), `"sale":true`)
	})
}

func TestTheWorkerExample(t *testing.T) {
	t.Parallel()
	store := rig.Serve(t, storeSettings()...)
	worker, blocks := startExample(t, store, "example-worker")
	manual.RunShell(t, blocks, store.URL, adminToken)
	kv := storeClient(t, store)
	if _, err := kv.Put(t.Context(), op.Put{Key: "jobs:bad", Value: `{"due":0}`}); err != nil {
		t.Fatal(err)
	}

	for id, want := range map[string]string{"1": `{"words":3}`, "bad": `{"error":"the job has no text"}`} {
		worker.AwaitLog(t, "'jobs:"+id+"' is done")
		result, err := kv.Get(t.Context(), op.Get{Key: "done:" + id})
		if err != nil || result.Value != want {
			t.Errorf("job %s gave %+v (%v), want %s", id, result, err, want)
		}
	}
	if left, err := kv.Count(t.Context(), op.Count{Prefix: "jobs:"}); err != nil || left.Keys != 0 {
		t.Errorf("%+v jobs are left (%v)", left, err)
	}
}
