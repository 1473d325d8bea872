import { expect, onTestFinished, test, vi } from "vitest";
import KeyvRingKV from "../src/adapters/keyv.js";
import { secondaryStorage } from "../src/adapters/better-auth.js";
import { RingKV, type Settings } from "../src/index.js";
import { answer, kv, refusal, silence } from "./store.js";

type Interference = (nth: number, signal: AbortSignal) => Response | Promise<Response> | undefined;

/** Settings that note each request, as "get" or "batch of 3". `interfere` may answer one in the store's place. */
function recorded(interfere?: Interference) {
  const sent: string[] = [];
  const record: typeof fetch = async (url, init) => {
    const op = init?.method === "POST" ? (url as string).split("/_/")[1]! : init!.method!;
    const body = () => JSON.parse(new TextDecoder().decode(init!.body as Uint8Array)) as { ops: unknown[] };
    sent.push(op === "batch" ? `batch of ${body().ops.length}` : op);
    return interfere?.(sent.length, init!.signal!) ?? fetch(url, init);
  };
  return { sent, fetch: record };
}

function client(settings: Settings = {}, interfere?: Interference) {
  const { sent, fetch } = recorded(interfere);
  return { sent, merging: new RingKV({ ...settings, fetch }) };
}

const keysOf = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => `merge:${prefix}:${n}`);

/** Stores some keys, each with its own name as its value unless one is given. */
async function stored(prefix: string, count: number, value?: string): Promise<string[]> {
  const keys = keysOf(prefix, count);
  await kv.batch(keys.map((key) => ({ op: "put", key, value: value ?? key })));
  return keys;
}

const textsOf = (from: RingKV, keys: string[]) => Promise.all(keys.map(async (key) => (await from.get(key))?.text()));

async function codesOf(calls: Promise<unknown>[]): Promise<unknown[]> {
  const settled = await Promise.allSettled(calls);
  return settled.map((call) => (call.status === "fulfilled" ? "ok" : (call.reason as { code: string }).code));
}

test.each([
  [undefined, ["batch of 2", "incr", "put"]],
  ["all", ["batch of 4"]],
  [false, ["get", "get", "incr", "put"]],
] as const)("autoBatch: %s sends %j", async (autoBatch, requests) => {
  const { sent, merging } = client({ autoBatch });
  await Promise.all([merging.get("merge:a"), merging.put("merge:b", ""), merging.incr("merge:c"), merging.get("x")]);
  expect(sent.sort()).toEqual(requests);
});

test("another autoBatch is refused", () => {
  expect(() => new RingKV({ autoBatch: true as never })).toThrow('autoBatch must be "reads", "all" or false');
});

test("gets join a turn from any depth of promises, and a batch holds at most 1,000", async () => {
  const keys = await stored("many", 1002);
  const { sent, merging } = client();
  const texts = keys.map(async (key, place) => {
    for (let n = 0; n < place % 200; n++) await Promise.resolve();
    return (await merging.get(key))?.text();
  });
  expect(await Promise.all(texts)).toEqual(keys);
  expect(sent).toEqual(["batch of 1000", "batch of 2"]);
});

test("a lone call waits for no timer, and those of two tasks stay apart", async () => {
  const { sent, merging } = client({}, () => refusal(404, "not_found"));
  const inATask = () => new Promise((resolve) => setImmediate(() => resolve(merging.get("merge:lone"))));
  await Promise.all([inATask(), inATask()]);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  await merging.get("merge:lone");
  expect(sent).toEqual(["get", "get", "get"]);
});

test("equal gets share a member but no object, and see a write between them", async () => {
  await kv.put("merge:hot", "old", { meta: { tags: [] } });
  const { sent, merging } = client({ autoBatch: "all" });
  const get = () => merging.get("merge:hot");
  const [first, second, , third] = await Promise.all([get(), get(), merging.put("merge:hot", "new"), get()]);
  expect([first, second, third].map((entry) => entry?.text())).toEqual(["old", "old", "new"]);
  expect(second?.meta).toEqual({ tags: [] });
  expect(second?.meta?.tags).not.toBe(first?.meta?.tags);
  expect(sent).toEqual(["batch of 3"]);
});

test("a call that cannot be a member goes by itself", async () => {
  await kv.createJournal({ name: "merge", prefix: "merge:past:" });
  const keys = await stored("past", 2);
  await kv.put(keys[0]!, "later");
  const { sent, merging } = client({ autoBatch: "all" });
  const [now, aged, past] = await Promise.all([
    textsOf(merging, keys),
    merging.get(keys[1]!, { maxAge: 5 }),
    merging.get(keys[0]!, { revision: 1 }),
    merging.incr("merge:once", { idempotencyKey: "merge" }),
    merging.put("merge:long", "v".repeat(100_000)),
  ]);
  expect([...now, aged?.text(), past?.text()]).toEqual(["later", keys[1], keys[1], keys[0]]);
  expect(sent.sort()).toEqual(["GET", "batch of 2", "get", "incr", "put"]);
});

test("writes are cut into batches that fit a request", async () => {
  const { sent, merging } = client({ autoBatch: "all" });
  await Promise.all(keysOf("wide", 34).map((key) => merging.put(key, "€".repeat(60_000))));
  expect(sent).toEqual(["batch of 17", "batch of 17"]);
});

test("a malformed call gets the error that it would alone, and the others go together", async () => {
  const keys = await stored("malformed", 3);
  const { sent, merging } = client({ attempts: 1 });
  const errorOf = (from: RingKV) => from.get("k".repeat(513)).catch((error: unknown) => error);
  const [error, texts] = await Promise.all([errorOf(merging), textsOf(merging, keys)]);
  expect(error).toEqual(await errorOf(kv));
  expect(texts).toEqual(keys);
  expect(sent.sort()).toEqual(["batch of 3", "batch of 4", "get"]);
});

test("gets that did not fit the reply are fetched again, and that is no attempt", async () => {
  const value = "v".repeat(2 << 20);
  const keys = await stored("long", 5, value);
  const { sent, merging } = client({ attempts: 1 });
  expect((await textsOf(merging, keys)).map((text) => text === value)).toEqual(keys.map(() => true));
  expect(sent).toEqual(["batch of 5", "batch of 3", "get"]);
});

test("calls that fail together go again together, as often as each may", async () => {
  const { sent, merging } = client({ attempts: 3 }, () => refusal(503, "unavailable"));
  const codes = await codesOf(keysOf("failing", 20).map((key) => merging.get(key)));
  expect(new Set(codes)).toEqual(new Set(["unavailable"]));
  expect(sent).toEqual(["batch of 20", "batch of 20", "batch of 20"]);
});

test.each([
  ["a time-out", silence, "outcome_unknown"],
  ["too few results", () => answer({ results: [] }), "outcome_unknown"],
  ["a gateway's refusal", () => new Response("", { status: 408 }), "invalid"],
])("after %s, no write is sent again", async (_, reply, code) => {
  const { sent, merging } = client({ autoBatch: "all", timeout: 0.05 }, (_, signal) => reply(signal));
  expect(await codesOf([merging.incr("merge:a"), merging.incr("merge:b")])).toEqual([code, code]);
  expect(sent).toEqual(["batch of 2"]);
});

test("gets that a gateway refuses as a batch go one by one", async () => {
  const keys = await stored("gateway", 2);
  const { merging } = client({}, (nth) => (nth === 1 ? new Response("", { status: 403 }) : undefined));
  expect(await textsOf(merging, keys)).toEqual(keys);
});

test("a signal ends its own call, and the last of them ends the request", async () => {
  let request: AbortSignal | undefined;
  const { sent, merging } = client({ autoBatch: "all" }, (_, signal) => silence((request = signal)));
  const controllers = [new AbortController(), new AbortController(), new AbortController()];
  const calls = controllers.map(({ signal }) => merging.incr("merge:aborted", { signal }).catch(String));
  controllers[0]!.abort("before it was sent");
  await expect.poll(() => sent).toEqual(["batch of 2"]);
  controllers[1]!.abort("first");
  expect(await calls[1]).toBe("first");
  expect(request?.aborted).toBe(false);
  controllers[2]!.abort("last");
  expect(await Promise.all(calls)).toEqual(["before it was sent", "first", "last"]);
  expect(request?.aborted).toBe(true);
  expect(sent).toEqual(["batch of 2"]);
});

test("public reads work, although a batch needs a token", async () => {
  const keys = await stored("public", 2);
  await kv.createTrust({ name: "merge", public: true, grants: [{ access: "read", prefix: "merge:public:" }] });
  const { sent, merging } = client({ token: "" });
  expect(await textsOf(merging, keys)).toEqual(keys);
  expect(await textsOf(merging, keys)).toEqual(keys);
  expect(sent).toEqual(["batch of 2", "get", "get", "get", "get"]);
});

test("a batch asks once for a new token, and each call is judged by its grants", async () => {
  const { token } = await kv.createToken({ name: "merge-reader", access: "read", prefix: "merge:" });
  const tokens = ["refused", token];
  const { sent, merging } = client({ token: () => tokens.shift()! });
  expect(await codesOf([merging.get("merge:a"), merging.get("other")])).toEqual(["ok", "forbidden"]);
  expect(sent).toEqual(["batch of 2", "batch of 2"]);
});

test("the adapters merge too", async () => {
  const { sent, fetch } = recorded();
  const names = keysOf("adapters", 5);
  const storage = secondaryStorage({ prefix: "merge:", autoBatch: "all", fetch });
  await Promise.all(names.map((name) => storage.set(name, name)));
  const keyv = new KeyvRingKV({ prefix: "merge:", fetch });
  expect(await Promise.all(names.map((name) => keyv.get(name)))).toEqual(names);
  expect(sent).toEqual(["batch of 5", "batch of 5"]);
});
