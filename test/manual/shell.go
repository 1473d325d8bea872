package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

// RunShell runs the sh blocks as one script in an empty folder. They must print the text blocks,
// where "..." stands for any part of a line. curl and ringkv call the store at url with the token,
// where the page names the server of make run. It returns the folder.
func RunShell(t *testing.T, blocks []Block, url, token string) string {
	t.Helper()
	script := strings.ReplaceAll(Join(blocks, "sh"), "localhost:8085", url)
	if strings.Contains(script, "https://") {
		t.Fatalf("the commands name a host that is not on this machine; an issuer needs Issuer.StandIn:\n%s", script)
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = t.TempDir()
	cmd.Env = rig.Env("KV_URL="+url, "KV_TOKEN="+token, "CURL_HOME="+curlHome(t, token), PathWithCommand(t))
	shell := rig.Start(t, cmd)
	if err := shell.Wait(); err != nil {
		t.Fatalf("the commands failed: %v\n%s", err, shell.Log())
	}
	want := strings.TrimSpace(Join(blocks, "text"))
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
	if got := strings.TrimSpace(shell.Log()); !pattern.MatchString(got) {
		t.Errorf("the commands printed\n%s\nand the page shows\n%s", got, want)
	}
	return cmd.Dir
}

// PathWithCommand returns a setting of PATH under which a script finds the built ringkv.
func PathWithCommand(t testing.TB) string {
	t.Helper()
	return "PATH=" + filepath.Dir(rig.Build(t, "cmd/ringkv")) + string(os.PathListSeparator) + os.Getenv("PATH")
}

// curlHome returns a folder with a .curlrc, which also hides the user's own and any proxy in it.
// It ends each reply with a line break, as the pages do.
func curlHome(t *testing.T, token string) string {
	t.Helper()
	settings := `silent
show-error
max-time = 30
write-out = "\n"
`
	if token != "" {
		settings += "oauth2-bearer = " + token + "\n"
	}
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".curlrc"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}
