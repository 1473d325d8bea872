package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/core/op"
)

func TestCommandsTakeALargeValue(t *testing.T) {
	t.Parallel()
	s := newShell(t, "KV_STORE=disk", "KV_DIR="+t.TempDir())
	value := strings.Repeat("0123456789", op.MaxValue/10+1)
	s.fed(value).ok("put", "piped", "--type", "text/plain")
	s.prints(value, "get", "piped")
	s.prints("piped\t"+value+"\n", "ls", "--values")
	if entry := s.object("get", "piped"); entry["value"] != value || entry["url"] != nil || entry["type"] != "text/plain" {
		t.Error("get --json does not show the value and its type")
	}
	if entry := s.object("touch", "piped", "--ttl", "1h"); entry["expires"] == nil {
		t.Errorf("touch showed %v", entry)
	}
	contains(t, s.exits(4, "patch", "piped", "{}").stderr, "above 4 MiB")

	file := filepath.Join(t.TempDir(), "value")
	if err := os.WriteFile(file, []byte(value), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, s.onTerminal(0, "put", "filed", "--file", file), "uploading")
	contains(t, s.onTerminal(2, "get", "filed"), "redirect stdout")
	s.prints(value, "get", "filed")
	if err := os.Truncate(file, op.MaxLargeValue+1); err != nil {
		t.Fatal(err)
	}
	contains(t, s.exits(4, "put", "filed", "--file", file).stderr, "limit")
}
