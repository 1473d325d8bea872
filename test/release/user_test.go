//go:build release

package release_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/emulated"
	"github.com/ringkv/ringkv/test/manual"
	"github.com/ringkv/ringkv/test/rig"
)

const (
	installPage = "docs/running/install.md"
	testingPage = "docs/running/testing.md"
)

// A registry stands in for npm's and for PyPI. It has no package, and notes what it is asked for.
type registry struct {
	url   string
	mu    sync.Mutex
	asked []string
}

func startRegistry(t *testing.T) *registry {
	r := &registry{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.asked = append(r.asked, req.URL.Path)
		http.NotFound(w, req)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *registry) settings() []string {
	return []string{
		"npm_config_registry=" + r.url, "npm_config_ignore_scripts=true", "npm_config_audit=false", "npm_config_update_notifier=false",
		"PIP_CONFIG_FILE=" + os.DevNull, "PIP_INDEX_URL=" + r.url, "PIP_DISABLE_PIP_VERSION_CHECK=1",
	}
}

func (r *registry) wasNotAskedForRingkv(t *testing.T) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(r.asked, func(path string) bool { return strings.Contains(path, "ringkv") }) {
		t.Errorf("the registry was asked for %q", r.asked)
	}
}

// A user has an empty project outside the checkout, the files of make dist, and only a few programs.
type user struct {
	project  string
	env      []string
	registry *registry
}

// newUser puts sh and the given programs, by name, on a PATH that has nothing else: no Go, and no SAM CLI.
func newUser(t *testing.T, programs ...string) user {
	bin := t.TempDir()
	for _, name := range append(programs, "sh") {
		link(t, must(exec.LookPath(name))(t), filepath.Join(bin, name))
	}
	u := user{project: t.TempDir(), registry: startRegistry(t)}
	u.env = rig.Env(append(u.registry.settings(), "PATH="+bin, "HOME="+t.TempDir(), "dist="+dist(t))...)
	return u
}

func (u user) with(settings ...string) user {
	u.env = slices.Concat(u.env, settings)
	return u
}

// sh runs a script in the project, and returns its stdout.
func (u user) sh(t *testing.T, script string) string {
	t.Helper()
	return run(t, u.project, u.env, "sh", "-ec", script)
}

// start runs one command in the project. The process is the command's own, and not a shell's.
func (u user) start(t *testing.T, command string) *rig.Process {
	cmd := exec.Command("sh", "-c", "exec "+command)
	cmd.Dir = u.project
	cmd.Env = u.env
	return rig.Start(t, cmd)
}

// install runs the commands of the manual that have a word in them. They end by printing the version.
func (u user) install(t *testing.T, word string) {
	t.Helper()
	if got := u.sh(t, manual.BlockWith(t, installPage, word)); !strings.HasSuffix(got, "ringkv v"+number(t)+"\n") {
		t.Errorf("want the version %s last:\n%s", number(t), got)
	}
	for line := range strings.Lines(manual.Read(t, "README.md")) {
		if strings.HasPrefix(line, word) && !strings.Contains(manual.Read(t, installPage), line) {
			t.Errorf("the README has a command that is not tested: %s", line)
		}
	}
	u.registry.wasNotAskedForRingkv(t)
}

// save writes a block of the manual to a file of the project.
func (u user) save(t *testing.T, name, page, word string) {
	write(t, filepath.Join(u.project, name), manual.BlockWith(t, page, word))
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

// passesOnSignalsAndExitCodes tries a command that runs the installed program. It returns how the command ended after SIGTERM.
func (u user) passesOnSignalsAndExitCodes(t *testing.T, ringkv string) error {
	server := u.start(t, ringkv+" serve --store memory --addr 127.0.0.1:0")
	address := server.AwaitLog(t, `http://(127\.0\.0\.1:\d+)\D`)[1]
	if got := u.sh(t, ringkv+" get absent --url http://"+address+" || echo $?"); got != "3\n" {
		t.Errorf("a missing key gave the exit code %q", got)
	}
	ended := server.Stop()
	eventually(t, "the server to stop", func() bool { return !rig.Listening(address) })
	return ended
}

// eventually waits for what follows the end of a process. Await itself needs one that lives.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	rig.Start(t, exec.Command("sleep", "600")).Await(t, what, holds)
}

// serversEndWithTheirProcess runs a program that starts two servers, prints "url token" of each, and waits.
func (u user) serversEndWithTheirProcess(t *testing.T, command string) {
	temporary := t.TempDir()
	folders := func() []string { return must(filepath.Glob(filepath.Join(temporary, "ringkv-*")))(t) }
	p := u.with("TMPDIR="+temporary, "KV_STORE=dynamodb", "KV_ADDR=127.0.0.1:9").start(t, command)
	found := p.AwaitLog(t, `http://(\S+) (\w+)\nhttp://(\S+) (\w+)\n`)
	first, token, second := found[1], found[2], found[3]
	keepsAValue(t, "http://"+first, token)
	if _, err := connect(t, "http://"+second, token).WhoAmI(t.Context()); op.AsError(err).Code != op.ErrUnauthorized || len(folders()) != 2 {
		t.Errorf("one server's token gets %v at the other, and their folders are %q", err, folders())
	}
	p.Kill()
	eventually(t, "the servers to end and remove their folders", func() bool {
		return !rig.Listening(first) && !rig.Listening(second) && len(folders()) == 0
	})
}

// deploysAStore uses the installed program alone, from an empty account to an empty account.
func (u user) deploysAStore(t *testing.T, ringkv string) {
	account := emulated.Start(t)
	u = u.with("AWS_ENDPOINT_URL=" + account.URL)
	printed := u.sh(t, ringkv+" deploy --stack shop")
	token := strings.TrimSpace(read(t, regexp.MustCompile(`Admin token: (.*)`).FindStringSubmatch(printed)[1]))
	stack := account.OpenStack(t, "shop")
	store := u.with("KV_URL="+stack.URL, "KV_TOKEN="+token)
	got := store.sh(t, fmt.Sprintf("%[1]s put greeting hello >/dev/null; %[1]s get greeting; %[1]s version --server", ringkv))
	if !strings.HasPrefix(got, "hello") || !strings.Contains(got, "server v"+number(t)+", on dynamodb") {
		t.Errorf("through the stack, got %q", got)
	}
	if got := u.sh(t, ringkv+" destroy --stack shop --yes"); !strings.Contains(got, stack.Outputs["TableName"]) {
		t.Errorf("destroy does not name the table: %s", got)
	}
	if got := u.sh(t, ringkv+" destroy --stack shop --yes || echo $?"); got != "3\n" {
		t.Errorf("a second destroy gave %q", got)
	}
}

func keepsAValue(t *testing.T, url, token string) {
	t.Helper()
	c := connect(t, url, token)
	must(c.Put(t.Context(), op.Put{Key: "greeting", Value: "hello"}))(t)
	if got := must(c.Get(t.Context(), op.Get{Key: "greeting"}))(t).Value; got != "hello" {
		t.Errorf("read back %q", got)
	}
}
