//go:build clients

package clients

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringkv/ringkv/client"
	"github.com/ringkv/ringkv/core/op"
	"github.com/ringkv/ringkv/test/faults"
	"github.com/ringkv/ringkv/test/rig"
)

// Both programs print the sum of the values of the keys 0 to 63.
const (
	sumInTypeScript = `
const kv = new RingKV();
const entries = await Promise.all(Array.from({ length: 64 }, (_, n) => kv.get("n:" + n)));
console.log(entries.reduce((sum, entry) => sum + entry.json(), 0));`
	sumInPython = `
import asyncio, ringkv
async def main():
    async with ringkv.AsyncRingKV() as kv:
        print(sum(entry.json() for entry in await asyncio.gather(*(kv.get(f"n:{n}") for n in range(64)))))
asyncio.run(main())`
	sumOfNumbers = "2016"
)

func storeNumbers(t *testing.T, url string) {
	t.Helper()
	admin, err := client.New(url, client.Options{Token: adminToken})
	if err != nil {
		t.Fatal(err)
	}
	var puts op.Batch
	for n := range 64 {
		puts.Ops = append(puts.Ops, &op.Put{Key: fmt.Sprint("n:", n), Value: strconv.Itoa(n)})
	}
	if _, err := admin.Batch(t.Context(), puts); err != nil {
		t.Fatal(err)
	}
}

func TestSixtyFourGetsAreOneRequestAndOneCallToTheTable(t *testing.T) {
	t.Parallel()
	aws := rig.StartEmulator(t)
	table := faults.Start(t, aws.URL)
	function := rig.StartLambda(t, storeSettings(append(aws.NewTable(t).Settings(table.URL), "KV_NODES=a,b,c")...)...)
	gateway := rig.Gateway{Shape: rig.RESTAPI}.Start(t, function)
	storeNumbers(t, gateway.URL)

	front := startProxy(t, gateway.URL)
	settings := []string{"KV_URL=" + front.URL, "KV_TOKEN=" + adminToken}
	script := fmt.Sprintf("import { RingKV } from %q;", jsBundle(t, "src/index.ts")) + sumInTypeScript
	for name, program := range map[string]*exec.Cmd{
		"TypeScript": jsCommand(t, "", settings, "node", "--input-type=module", "--eval", script),
		"asyncio":    python(t, settings, "-c", sumInPython),
	} {
		table.Reset()
		before := front.sent()
		if sum := strings.TrimSpace(stdoutOf(t, program)); sum != sumOfNumbers {
			t.Errorf("%s: the values add up to %s", name, sum)
		}
		// Every ten seconds a container also reads the catalog, whatever it is asked.
		calls := slices.DeleteFunc(table.Calls(), readsOnlyTheCatalog)
		if requests := front.sent() - before; requests != 1 || len(calls) != 1 {
			t.Errorf("%s made %d requests, and the calls %v", name, requests, table.Ops())
		}
	}
}

func readsOnlyTheCatalog(call faults.Call) bool {
	return call.ItemsRead() == 1 && bytes.Contains(call.Request, []byte(`"catalog"`))
}

// The worker's requests share one client. Each waits at a barrier that the last of them opens, so that all make their
// calls as close together as Workers allows. If the calls of two were merged, the store would get fewer requests.
const worker = `
import { RingKV } from "ringkv.mjs";

let kv, barrier, open;
let waiting = 0;

export default {
  async fetch(request, env) {
    kv ??= new RingKV({ url: env.url, token: () => scheduler.wait(10).then(() => env.token), attempts: 1 });
    barrier ??= new Promise((resolve) => (open = resolve));
    if (++waiting === env.requests) open();
    const keepAlive = setInterval(() => {}, 1000);
    await barrier;
    clearInterval(keepAlive);
    const entries = await Promise.all(Array.from({ length: 64 }, (_, n) => kv.get("n:" + n)));
    return Response.json(entries.reduce((sum, entry) => sum + entry.json(), 0));
  },
};`

// workerdConfig lets the worker reach only loopback.
const workerdConfig = `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.mjs", esModule = embed "worker.mjs"), (name = "ringkv.mjs", esModule = embed "bundle.mjs")],
      compatibilityDate = "2025-01-01",
      bindings = [(name = "url", text = %q), (name = "token", text = %q), (name = "requests", json = "%d")],
    )),
    (name = "internet", network = (allow = ["127.0.0.1/32"])),
  ],
  sockets = [(name = "http", address = %q, http = (), service = "main")],
);`

func TestOnWorkersEachRequestMergesOnlyItsOwnCalls(t *testing.T) {
	t.Parallel()
	const requests = 8
	store := rig.Serve(t, storeSettings()...)
	storeNumbers(t, store.URL)
	front := startProxy(t, store.URL)

	dir := filepath.Dir(jsBundle(t, "src/index.ts"))
	addr := rig.FreeAddrs(t, 1)[0]
	for name, text := range map[string]string{"worker.mjs": worker, "config.capnp": fmt.Sprintf(workerdConfig, front.URL, adminToken, requests, addr)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	programs, _ := filepath.Glob(filepath.Join(installed(t, "workerd"), "node_modules", "@cloudflare", "*", "bin", "workerd"))
	if len(programs) == 0 {
		t.Fatal("workerd has no build for this machine")
	}
	workerd := rig.Start(t, exec.Command(programs[0], "serve", filepath.Join(dir, "config.capnp")))
	workerd.Await(t, "workerd to listen", func() bool { return rig.Listening(addr) })

	var visits sync.WaitGroup
	for range requests {
		visits.Go(func() {
			resp, err := (&http.Client{Timeout: time.Minute}).Get("http://" + addr)
			if err != nil {
				t.Error(err)
				return
			}
			defer resp.Body.Close()
			if sum, err := io.ReadAll(resp.Body); err != nil || string(sum) != sumOfNumbers {
				t.Errorf("the worker answered %q, %v", sum, err)
			}
		})
	}
	visits.Wait()
	if front.sent() != requests {
		t.Errorf("%d requests to the worker made %d to the store", requests, front.sent())
	}
}
