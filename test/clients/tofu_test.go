//go:build clients

package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/rig"
)

// tofuResources need no provider. Creating the one waits, with the lock held, while the file "wait" exists.
const tofuResources = `
variable "name" {}

resource "terraform_data" "thing" {
  triggers_replace = var.name
  provisioner "local-exec" {
    command = "echo provisioning-$((6*7)); while [ -e wait ]; do sleep 0.05; done"
  }
}

output "name" { value = var.name }
`

// A tofuUser has a working folder with the backend from the docs.
type tofuUser struct {
	t          *testing.T
	dir, token string
}

func newTofuUser(t *testing.T, store *rig.Server, token string, change *strings.Replacer) tofuUser {
	u := tofuUser{t, t.TempDir(), token}
	backend := strings.ReplaceAll(fenced(t, "docs/guides/terraform.md", "hcl"), "http://127.0.0.1:8085", store.URL)
	u.write("main.tf", change.Replace(backend)+tofuResources)
	u.write("settings.tfrc", "")
	u.succeeds("init", "successfully initialized")
	return u
}

func (u tofuUser) write(name, text string) {
	if err := os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

func (u tofuUser) command(line string) *exec.Cmd {
	settings := []string{
		"HOME=" + u.dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(u.dir, "settings.tfrc"), "CHECKPOINT_DISABLE=1",
		"TF_HTTP_PASSWORD=" + u.token, "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
	}
	return command(u.dir, settings, installed(u.t, "tofu/bin/tofu"), strings.Fields(line)...)
}

func (u tofuUser) succeeds(line, want string) {
	u.t.Helper()
	if out := outputOf(u.t, u.command(line)); !strings.Contains(out, want) {
		u.t.Fatalf("tofu %s does not say %q:\n%s", line, want, out)
	}
}

// Among other things, a run that has lost its lock cannot write the state.
func TestOpenTofu(t *testing.T) {
	t.Run("serve", func(t *testing.T) {
		t.Parallel()
		store := rig.Serve(t, storeSettings()...)
		token, err := storeClient(t, store).CreateToken(t.Context(), op.TokenCreate{Name: "ci", Access: op.AccessWrite, Prefix: "tf/"})
		if err != nil {
			t.Fatal(err)
		}
		// One of the two users has the backend's default methods.
		shareAState(t, store, token.Token, strings.NewReplacer(`"POST"`, `"LOCK"`, `"DELETE"`, `"UNLOCK"`))
	})
	t.Run("REST API", func(t *testing.T) {
		t.Parallel()
		shareAState(t, restAPI(t), adminToken, strings.NewReplacer())
	})
}

func storeClient(t *testing.T, store *rig.Server) *client.Client {
	kv, err := client.New(store.URL, client.Options{Token: adminToken})
	if err != nil {
		t.Fatal(err)
	}
	return kv
}

func shareAState(t *testing.T, store *rig.Server, token string, secondBackend *strings.Replacer) {
	first, second := newTofuUser(t, store, token, strings.NewReplacer()), newTofuUser(t, store, token, secondBackend)
	first.succeeds("apply -auto-approve -var name=one", "1 added")
	second.succeeds("plan -var name=one", "No changes")

	first.write("wait", "")
	stalled := rig.Start(t, first.command("apply -auto-approve -var name=stalled"))
	resume := func() { _ = os.Remove(filepath.Join(first.dir, "wait")) }
	t.Cleanup(resume)
	stalled.AwaitLog(t, "provisioning-42")

	out, err := second.command("apply -auto-approve -var name=blocked").CombinedOutput()
	holder := regexp.MustCompile(`(?s)Error acquiring the state lock.*\sID: +(\S+).*Operation: +OperationTypeApply.*Who: +\S+`).FindSubmatch(out)
	if err == nil || holder == nil {
		t.Fatalf("a second run was not blocked, or does not show the holder: %v\n%s", err, out)
	}
	if lock, err := storeClient(t, store).Get(t.Context(), op.Get{Key: "tf/prod.lock"}); err != nil || !strings.Contains(lock.Value, string(holder[1])) {
		t.Fatalf("the holder was shown as %s, but the lock is %v, %v", holder[1], lock, err)
	}
	second.succeeds("force-unlock -force "+string(holder[1]), "successfully unlocked")
	second.succeeds("apply -auto-approve -var name=two", "1 added")

	resume()
	if err := stalled.Wait(); err == nil || !strings.Contains(stalled.Log(), "423") || !strings.Contains(stalled.Log(), "errored.tfstate") {
		t.Errorf("the run that had lost its lock ended with %v", err)
	}
	second.succeeds("plan -var name=two", "No changes")
}

func TestAJournalGivesAStateItsHistory(t *testing.T) {
	t.Parallel()
	store := rig.Serve(t, storeSettings()...)
	kv := storeClient(t, store)
	outputOf(t, command("", reaching(store), "sh", "-ec", fenced(t, "docs/guides/terraform.md", "sh")))
	store.Await(t, "the journal to be ready", func() bool {
		_, err := kv.History(t.Context(), op.History{Key: "tf/prod"})
		return err == nil
	})
	user := newTofuUser(t, store, adminToken, strings.NewReplacer())
	user.succeeds("apply -auto-approve -var name=one", "1 added")
	history, err := kv.History(t.Context(), op.History{Key: "tf/prod"})
	if err != nil || len(history.Changes) == 0 {
		t.Fatalf("the state's history is %v, %v", history, err)
	}
	user.succeeds("apply -auto-approve -var name=two", "1 added")

	earlier := fmt.Sprintf("%s/_/raw/tf/prod?revision=%d", store.URL, history.Changes[0].Revision)
	user.write("earlier.tfstate", outputOf(t, command("", nil, "curl", "-qfsS", "--user", "any:"+adminToken, earlier)))
	outputOf(t, user.command("state push -force earlier.tfstate"))
	user.succeeds("output name", `"one"`)
}
