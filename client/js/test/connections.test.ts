import { createServer, type Server } from "node:http";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { RingKV } from "../src/index.js";
import { answer, through, urlOf } from "./store.js";

const stored = { key: "k", version: "v" };

/** Stops the event loop, as a long computation or a frozen Lambda does. */
function block(seconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
}

/** Returns a client that has an idle connection to the server. */
async function connectedTo(server: Server): Promise<RingKV> {
  const kv = new RingKV({ url: await urlOf(server.listen(0, "127.0.0.1")), attempts: 1 });
  await kv.put("k", "first");
  await sleep(20);
  return kv;
}

test.each(["before", "after"])(
  "a connection that closed while the loop was blocked, %s the call, is not used",
  async (when) => {
    const server = createServer((_, response) => response.end(JSON.stringify({ data: stored })));
    const kv = await connectedTo(server);
    server.closeIdleConnections();
    if (when === "before") block(1);
    const writing = kv.put("k", "second");
    if (when === "after") block(1);
    expect(await writing).toMatchObject(stored);
  },
);

// Node 18's fetch counts the turns of a timer and not the time, so it cannot know.
test.skipIf(process.version.startsWith("v18."))(
  "nor is one that has idled too long, and whose closing never arrived",
  async () => {
    const used = new Set<Socket>();
    const server = createServer(({ socket }, response) => {
      if (used.has(socket)) socket.resetAndDestroy();
      else {
        response
          .setHeader("Keep-Alive", "timeout=3")
          .setHeader("Connection", "keep-alive")
          .end(JSON.stringify({ data: stored }));
      }
      used.add(socket);
    });
    const kv = await connectedTo(server);
    block(2.1);
    expect(await kv.put("k", "second")).toMatchObject(stored);
  },
);

test("a program's fake timers do not stall a request", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  block(0.6);
  expect(await through(() => answer(stored)).put("k", "v")).toMatchObject(stored);
});
