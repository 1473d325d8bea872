//go:build release

package release_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringkv/ringkv/test/rig"
)

const twoServersInNode = `
const { startServer } = require("ringkv-server");
Promise.all([startServer(), startServer()]).then((servers) => {
  for (const { url, token } of servers) console.log(url, token);
  setInterval(() => {}, 1000);
});`

// The process must end although one server is never stopped.
const stoppingInNode = `
import { startServer } from "ringkv-server";
const [stopped] = await Promise.all([startServer(), startServer()]);
await stopped.stop();
await stopped.stop();
console.log(await fetch(stopped.url).then(() => "answers", () => "stopped"));`

const typedUse = `
import { startServer } from "ringkv-server";
import type { RingKVStack } from "ringkv-server/cdk";
export const token: string = (await startServer()).token;
// @ts-expect-error
export const url: RingKVStack["url"] = 1;`

// The packages install without asking a registry for their names, and a throwaway server ends with its process.
func TestTheNpmPackages(t *testing.T) {
	t.Parallel()
	u := newUser(t, "node", "npm", "npx")
	write(t, filepath.Join(u.project, "package.json"), "{}")
	u.install(t, "npm install")
	modules := filepath.Join(u.project, "node_modules")

	t.Run("hold one program, pinned, with no script", func(t *testing.T) {
		programs := must(filepath.Glob(filepath.Join(modules, "ringkv*", "ringkv*")))(t)
		if len(programs) != 1 {
			t.Fatalf("the programs are %q", programs)
		}
		hasNotices(t, read(t, filepath.Join(filepath.Dir(programs[0]), noticesFile)), []byte(read(t, programs[0])))
		var server struct{ Scripts, OptionalDependencies map[string]string }
		err := json.Unmarshal([]byte(read(t, filepath.Join(modules, "ringkv-server", "package.json"))), &server)
		if err != nil || len(server.Scripts) > 0 || server.OptionalDependencies["ringkv-server-win32-x64"] != number(t) {
			t.Errorf("package.json has %+v (%v)", server, err)
		}
	})
	t.Run("ask no registry at the next install", func(t *testing.T) {
		u.sh(t, "npm install; npm ci")
		u.registry.wasNotAskedForRingkv(t)
	})
	t.Run("signals and exit codes", func(t *testing.T) {
		if err := u.passesOnSignalsAndExitCodes(t, "node_modules/.bin/ringkv"); err != nil {
			t.Errorf("the command ended with %v", err)
		}
		_ = u.passesOnSignalsAndExitCodes(t, "npx --no ringkv") // How npx itself ends depends on the machine's sh.
	})
	t.Run("servers end", func(t *testing.T) {
		write(t, filepath.Join(u.project, "two.cjs"), twoServersInNode)
		u.serversEndWithTheirProcess(t, "node two.cjs")
		write(t, filepath.Join(u.project, "stop.mjs"), stoppingInNode)
		if p := u.start(t, "node stop.mjs"); p.Wait() != nil || p.Log() != "stopped\n" {
			t.Errorf("got %v: %s", p.Wait(), p.Log())
		}
	})
	t.Run("deploy", func(t *testing.T) { u.deploysAStore(t, "node_modules/.bin/ringkv") })

	// npm would remove these links, so they come last.
	for from, names := range map[string]string{"client/js": "vitest typescript", ".tools/server-js": "jest aws-cdk-lib constructs"} {
		for name := range strings.FieldsSeq(names) {
			link(t, filepath.Join(rig.Root(t), from, "node_modules", name), filepath.Join(modules, name))
		}
	}
	t.Run("Vitest", func(t *testing.T) {
		u.save(t, "vitest.test.ts", testingPage, `from "vitest"`)
		u.sh(t, "node node_modules/vitest/vitest.mjs run --testTimeout 60000 vitest.test.ts")
	})
	t.Run("Jest", func(t *testing.T) {
		u.save(t, "jest.test.js", testingPage, "afterEach")
		u.with("TMPDIR="+t.TempDir()).sh(t, "node node_modules/jest/bin/jest.js --no-watchman --testTimeout 60000 jest.test.js")
	})
	t.Run("types", func(t *testing.T) {
		write(t, filepath.Join(u.project, "typed.mts"), typedUse)
		u.sh(t, "node node_modules/typescript/bin/tsc --noEmit --strict --module nodenext --lib es2022 --skipLibCheck typed.mts")
	})
	t.Run("CDK", u.deploysWithTheCDK)
}
