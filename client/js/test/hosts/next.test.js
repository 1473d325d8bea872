import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { RingKV } from "ringkv";
import { expect, onTestFinished, test } from "vitest";
import { pathOf, run } from "./run.js";

const kv = new RingKV();
const next = pathOf("node_modules/.bin/next");
const env = { ...process.env, NODE_ENV: "production" };
const options = { cwd: pathOf("next"), env };

/** Returns the URL of the built app, which is served until the test ends. */
function start() {
  const server = spawn(next, ["start", "--hostname", "127.0.0.1", "--port", "0"], options);
  onTestFinished(() => server.kill("SIGKILL"));
  let output = "";
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error(`next start ended: ${output}`)));
    server.stderr.on("data", (text) => (output += text));
    server.stdout.on("data", (text) => {
      output += text;
      if (output.includes("Ready")) resolve(output.match(/http:\/\/127\.0\.0\.1:\d+/)[0]);
    });
  });
}

test("Next.js keeps its cache in the store, and that cache sees none of the client's requests", async () => {
  rmSync(pathOf("next/.next"), { recursive: true, force: true });
  await run(next, ["build"], options);
  const url = await start();
  const page = async (path) => (await (await fetch(url + path)).text()).match(/<main>([^<]*)/)?.[1];

  expect([await page("/counter"), await page("/counter")]).toEqual(["1 2 2", "3 4 4"]);
  expect(await page("/static")).toBe("healthy");
  const cached = await Array.fromAsync(kv.list({ prefix: "next-cache:", values: true }));
  expect(cached.map((entry) => entry.json().value.data.url)).toEqual([`${process.env.KV_URL}/_/health`]);
});
