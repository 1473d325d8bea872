//go:build release

package release_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

const twoServersInPython = `
import time, ringkv_server
servers = [ringkv_server.start(), ringkv_server.start()]
for server in servers:
    print(server.url, server.token, flush=True)
time.sleep(600)`

// A fork holds the server's pipe open.
const stoppingBesideAFork = `
import multiprocessing, time, ringkv_server
with ringkv_server.start() as server:
    multiprocessing.get_context("fork").Process(target=time.sleep, args=[600], daemon=True).start()
server.stop()`

func TestTheWheels(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	venv, tools := filepath.Join(u.project, ".venv"), filepath.Join(rig.Root(t), ".tools")
	run(t, "", nil, "python3", "-m", "venv", venv)
	outsideTheVenv := u
	u = u.with("PATH="+filepath.Join(venv, "bin"), "PIP_FIND_LINKS="+tools+"/wheels/files "+tools+"/server-python/files", "PIP_NO_COMPILE=1")
	u.install(t, "pip install")

	t.Run("notices", func(t *testing.T) {
		notices := must(filepath.Glob(filepath.Join(venv, "lib/*/site-packages/ringkv_server-*", noticesFile)))(t)
		hasNotices(t, read(t, strings.Join(notices, " ")), []byte(read(t, filepath.Join(venv, "bin", "ringkv"))))
	})
	t.Run("signals and exit codes", func(t *testing.T) {
		if err := u.passesOnSignalsAndExitCodes(t, "ringkv"); err != nil {
			t.Errorf("the command ended with %v", err)
		}
	})
	t.Run("servers end", func(t *testing.T) {
		write(t, filepath.Join(u.project, "two.py"), twoServersInPython)
		outsideTheVenv.serversEndWithTheirProcess(t, ".venv/bin/python two.py")
		write(t, filepath.Join(u.project, "fork.py"), stoppingBesideAFork)
		if p := u.start(t, "python fork.py"); p.Wait() != nil {
			t.Errorf("got %v: %s", p.Wait(), p.Log())
		}
	})
	t.Run("pytest", func(t *testing.T) {
		u.save(t, "test_store.py", testingPage, "def test_")
		u.save(t, "plain.py", testingPage, "ringkv_server.start()")
		if got := u.sh(t, "pip install --quiet pytest; python plain.py; pytest --quiet test_store.py"); !strings.Contains(got, "2 passed") {
			t.Errorf("pytest printed %s", got)
		}
	})
}
