//go:build deploy

package deploy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/emulated"
	"github.com/ringkv/ringkv/test/rig"
)

// account is an emulated AWS account and the home folder of its user.
type account struct {
	*emulated.Account
	home string
}

func newAccount(t *testing.T) account {
	return account{Account: emulated.Start(t), home: t.TempDir()}
}

// command runs in the repository's root, with the account's home but this machine's Go caches.
func (a account) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = rig.Root(t), rig.Env("AWS_ENDPOINT_URL="+a.URL, "HOME="+a.home)
	var caches map[string]string
	decode(t, must(exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY").Output())(t), &caches)
	for name, value := range caches {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// run returns all that a command prints, and demands that it succeeds.
func (a account) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := a.command(t, name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (a account) tryDeploy(t *testing.T, stack string, args ...string) (string, error) {
	out, err := a.command(t, "make", append([]string{"deploy", "STACK=" + stack}, args...)...).CombinedOutput()
	return string(out), err
}

// deployed is a stack as make deploy left it.
type deployed struct {
	front
	// log is all that make deploy printed.
	log                 string
	parameters, outputs map[string]string
}

func (a account) deploy(t *testing.T, stack string, args ...string) deployed {
	t.Helper()
	log, err := a.tryDeploy(t, stack, args...)
	if err != nil {
		t.Fatalf("make deploy %v: %v\n%s", args, err, log)
	}
	d := a.open(t, stack)
	d.log = log
	if match := regexp.MustCompile(`(?m)^Admin token: (.*)$`).FindStringSubmatch(log); match != nil {
		d.token = strings.TrimSpace(string(must(os.ReadFile(match[1]))(t)))
	}
	return d
}

func (a account) open(t *testing.T, stack string) deployed {
	t.Helper()
	s := a.OpenStack(t, stack)
	return deployed{front: front{url: s.URL}, parameters: s.Parameters, outputs: s.Outputs}
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(text, into); err != nil {
		t.Fatalf("%v: %.300s", err, text)
	}
}
