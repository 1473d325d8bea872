// What is particular to JavaScript. All that the clients share is in test/clients/cases.json.

import { createServer } from "node:http";
import { Readable } from "node:stream";
import { runInNewContext } from "node:vm";
import { expect, expectTypeOf, test } from "vitest";
import KeyvRingKV from "../src/adapters/keyv.js";
import { RingKV, RingKVError, type Counter, type Entry } from "../src/index.js";
import { parse, stringify } from "../src/json.js";
import { toSeconds } from "../src/time.js";
import { answer, keysUnder, kv, refusal, seeded, silence, through, urlOf, type Sent } from "./store.js";

test("JSON keeps integers, and strings that look like them", () => {
  const random = seeded(1);
  const leaves = [
    2n ** 53n + 1n,
    -(2n ** 63n),
    2 ** 53 - 1,
    1e20,
    0.12345678901234568,
    "9007199254740993",
    'a": 9007199254740993',
    "\\",
    null,
  ];
  const draw = (depth: number): unknown =>
    [
      () => leaves[random(leaves.length)],
      () => [draw(depth - 1), draw(depth - 1)],
      () => ({ 'k\\"': draw(depth - 1) }),
    ][depth && random(3)]!();
  for (let n = 0; n < 500; n++) {
    const value = draw(4);
    expect(parse(stringify(value))).toEqual(value);
  }
});

test("each kind of value", async () => {
  const bytes = Uint8Array.of(1, 2, 3, 255);
  for (const [value, stored] of [
    [bytes.buffer, bytes],
    [new DataView(bytes.buffer, 1, 2), Uint8Array.of(2, 3)],
    [Buffer.from("ab"), Uint8Array.of(97, 98)],
  ]) {
    await kv.put("c:kinds", value);
    expect((await kv.get("c:kinds"))!.bytes()).toEqual(stored);
  }
  for (const value of [null, false, 7, { id: 2n ** 60n + 1n }]) {
    await kv.put("c:kinds", value);
    const entry = (await kv.get("c:kinds"))!;
    expect([entry.json(), entry.type]).toEqual([value, "application/json"]);
  }
});

test("what would be stored as something else is refused, and nothing is sent", async () => {
  const never = through(() => expect.unreachable());
  const calls = [
    ...[undefined, NaN, { a: Infinity }, new Map(), Promise.resolve(1), () => 1, "\ud800"].map((value) =>
      never.put("k", value),
    ),
    ...[new Blob([]), new ReadableStream(), Readable.from(["a"])].map((source) => never.put("k", { source })),
    ...[new Map([[1, 2]]), new Set([1]), Uint8Array.of(1), new ArrayBuffer(1)].map((inner) =>
      never.put("k", { inner }),
    ),
    never.patch("k", { merge: { tags: new Set([1]) } }),
    never.put("k", "v", 60 as never),
    never.incr("k", 5 as never),
    never.lock("k", 300 as never),
    never.watch({ prefix: "k", wait: 26 }).next(),
    never.get("\udc00"),
    never.incr("k", { by: 2 ** 53 }),
    never.incr("k", { max: NaN }),
    never.patch("k", { add: { n: -(2 ** 60) } }),
    never.limit("k", { window: 1 } as never),
    never.lock("k", { ttl: "never" }),
  ];
  expect(await Promise.allSettled(calls)).toMatchObject(
    calls.map(() => ({ reason: { code: "invalid", status: 400 } })),
  );
  for (const settings of [
    { url: "localhost:8085" },
    { url: "http://a:b@localhost" },
    { token: "a\nb" },
    { attempts: 0 },
    { timeout: "soon" },
  ]) {
    expect(() => new RingKV(settings)).toThrow(RingKVError);
  }
});

test("a value is not guessed where it is missing or is no text", async () => {
  await kv.put("c:binary", Uint8Array.of(255));
  const entry = (await kv.get("c:binary"))!;
  expect(() => entry.text()).toThrow(TypeError);
  const { entries } = await kv.listPage({ prefix: "c:binary" });
  expect(() => entries[0]!.bytes()).toThrow("values: true");
});

test("a misspelt option is refused by name", async () => {
  // @ts-expect-error there is no such option
  await expect(kv.put("c:typo", "v", { tll: 5 })).rejects.toThrow("tll");
});

test("a URL in the wrong place does not fall back to the default store", () => {
  const url = "http://127.0.0.1:9";
  for (const open of [(settings: never) => new RingKV(settings), (settings: never) => new KeyvRingKV(settings)]) {
    expect(() => open(url as never)).toThrow("{ url, token }");
    expect(() => open({ uri: url } as never)).toThrow('no setting "uri"');
  }
  expect(() => new RingKV(new URL(url) as never)).toThrow("{ url, token }");
});

test("durations", () => {
  expect([90, "0.5", "1h30m", "7d", "250ms"].map((d) => toSeconds("d", d))).toEqual([90, 0.5, 5400, 604800, 0.25]);
  for (const bad of ["", -1, NaN, "1w", "s"]) expect(() => toSeconds("d", bad)).toThrow("give seconds");
});

test("a get with maxAge has the entry's fields", async () => {
  const { version } = await kv.put("c:aged/../?", "é", { ttl: "1h", meta: { by: "é" } });
  const { expires } = (await kv.get("c:aged/../?"))!;
  const entry = (await kv.get("c:aged/../?", { maxAge: "1m" }))!;
  expect({ ...entry, text: entry.text() }).toMatchObject({
    key: "c:aged/../?",
    text: "é",
    version,
    size: 2,
    meta: { by: "é" },
    expires,
  });
  expect(await kv.get("c:aged", { maxAge: 60 })).toBeNull();
});

test("concurrent updates all count", async () => {
  await Promise.all(
    Array.from({ length: 8 }, () => kv.update("c:update", (current) => (current?.json<number>() ?? 0) + 1)),
  );
  expect((await kv.get("c:update"))!.json()).toBe(8);
});

test("a txn's results have the types of its members", async () => {
  const [counter, missing] = await kv.txn([
    { op: "incr", key: "c:n" },
    { op: "get", key: "c:none" },
  ]);
  expectTypeOf(counter).toEqualTypeOf<Counter>();
  expectTypeOf(missing).toEqualTypeOf<Entry | null>();
  expect([counter.count, missing]).toEqual([1, null]);
});

test("a keyed batch of several parts applies once", async () => {
  const ops = Array.from({ length: 1001 }, (_, n) => ({ op: "incr" as const, key: `c:parts:${n % 500}` }));
  const counts = async () => (await kv.batch(ops, { idempotencyKey: "parts" })).map(({ data }) => data?.count);
  const wanted = ops.map((_, n) => Math.floor(n / 500) + 1);
  expect([await counts(), await counts()]).toEqual([wanted, wanted]);
  expect(await kv.batch([])).toEqual([]);
});

test("a later part of a batch that fails leaves the first part's results, and holds back the rest", async () => {
  let requests = 0;
  const flaky = through((_, pass) => (++requests === 2 ? refusal(504, "outcome_unknown") : pass()));
  const outcomes = await flaky.batch(
    Array.from({ length: 2001 }, (_, n) => ({ op: "put" as const, key: `c:held:${n}`, value: "" })),
  );
  expect([999, 1000, 1999, 2000].map((n) => outcomes[n]!.error?.code)).toEqual([
    undefined,
    "outcome_unknown",
    "outcome_unknown",
    "unavailable",
  ]);
  expect(await keysUnder("c:held:")).toHaveLength(1000);
});

test("the parts of a count, a purge and a revert add up", async () => {
  const inParts = (first: object, second: object) =>
    through((sent: Sent) => answer(sent.cursor === "more" ? second : { ...first, cursor: "more" }));
  const part = { keys: 2, bytes: 5, groups: [{ prefix64: "/y8=", keys: 1, bytes: 3 }] };
  expect(await inParts(part, part).count({ delimiter: "/" })).toEqual({
    keys: 4,
    bytes: 10,
    groups: [{ prefix: Uint8Array.of(255, 47), keys: 2, bytes: 6 }],
  });
  expect(await inParts({ count: 1 }, { count: 2 }).queryCount({ index: "i" })).toBe(3);
  expect(await inParts({ deleted: 0 }, { deleted: 2 }).purge({ prefix: "p" })).toBe(2);
  const refused = [{ key: "c", code: "duplicate" }];
  expect(
    await inParts(
      { reverted: ["a"], refused, revision: 4 },
      { reverted64: ["Yg==", "/w=="], refused: [], revision: 4 },
    ).revert({ prefix: "", to: 4 }),
  ).toEqual({ reverted: ["a", "b", Uint8Array.of(255)], refused, revision: 4 });
});

test("a signal ends a call with its reason", async () => {
  const stop = new AbortController();
  const call = through((_, __, signal) => silence(signal), 6).get("k", { signal: stop.signal });
  stop.abort("enough");
  await expect(call).rejects.toBe("enough");
});

test("a redirect is not followed", async () => {
  const url = await urlOf(
    createServer((_, response) => response.writeHead(302, { Location: "/elsewhere" }).end()).listen(0, "127.0.0.1"),
  );
  await expect(new RingKV({ url }).put("k", "v")).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringContaining("302") as string,
  });
});

class Secretive {
  readonly #balance = 5;
  get balance() {
    return this.#balance;
  }
}

test.each(
  Object.entries({
    FormData: new FormData(),
    Response: new Response("body"),
    Request: new Request("http://127.0.0.1:9"),
    Error: Object.assign(new TypeError("lost"), { code: "kept" }),
    RegExp: /a/,
    Headers: new Headers({ a: "b" }),
    URLSearchParams: new URLSearchParams("a=b"),
    WeakMap: new WeakMap(),
    "an iterator": [1].values(),
    "another realm's Map": runInNewContext("new Map([[1, 2]])") as unknown,
    "private fields": new Secretive(),
    "an invalid Date": new Date(NaN),
    "a boxed NaN": Object(NaN) as unknown,
    "a symbol": Symbol("a"),
    "a function": () => 1,
  }),
)("%s is refused at any depth", async (_, value) => {
  const never = through(() => expect.unreachable());
  const calls = [
    never.put("k", value),
    never.put("k", { deep: [{ value }] }),
    never.put("k", [value]),
    never.put("k", "v", { meta: { value } }),
    never.patch("k", { merge: { value } }),
    never.txn([{ op: "put", key: "k", value }]),
    never.batch([{ op: "put", key: "k", value }]),
  ];
  expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => ({ reason: { code: "invalid" } })));
});

test("what JSON does hold is stored as JSON.stringify writes it", () => {
  class Empty {}
  class User {
    name = "Ada";
    greet = () => "hello";
    get [Symbol.toStringTag]() {
      return "User";
    }
  }
  const foreign: unknown = runInNewContext("({ a: [{}] })");
  const values = [new Empty(), new User(), Object.create(null), foreign, new Date(0), new URL("http://a/"), Object(1)];
  expect(stringify({ values, unset: undefined })).toBe(JSON.stringify({ values }));
});

test("another realm's bytes are bytes", async () => {
  const bytes = runInNewContext("Uint8Array.of(99, 58, 255)") as Uint8Array;
  await kv.put(bytes, bytes.buffer);
  expect((await kv.get(bytes))!.bytes()).toEqual(Uint8Array.of(99, 58, 255));
});

test("a subclass of RingKVError has its own instances", () => {
  class Mine extends RingKVError {}
  const errors = [new Mine("invalid", ""), new RingKVError("invalid", ""), new Error(), null];
  expect(errors.map((error) => error instanceof RingKVError)).toEqual([true, true, false, false]);
  expect(errors.map((error) => error instanceof Mine)).toEqual([true, false, false, false]);
});

test("a put that fits no batch goes alone, in its place", async () => {
  const value = new Uint8Array(3_500_000).fill(255);
  const outcomes = await kv.batch([
    { op: "put", key: "c:alone", value, if: "present" },
    { op: "put", key: "c:alone", value: "small" },
    { op: "put", key: "c:alone", value, if: "present" },
    { op: "check", key: "c:alone", if: "present" },
  ]);
  expect(outcomes.map(({ error }) => error?.code)).toEqual(["condition_failed", undefined, undefined, undefined]);
  expect(await kv.get("c:alone")).toMatchObject({ size: value.length, version: outcomes[2].data!.version });
});

test.each([
  ["a put of 0", (key: string) => kv.put(key, 0)],
  ["a put of the maximum", (key: string) => kv.put(key, 1)],
  ["a put with a long ttl", (key: string) => kv.put(key, 1, { ttl: "90d" })],
  ["a refund", (key: string) => kv.incr(key, { by: -1 })],
])("the window of a limit ends after %s, and does not move", async (name, make) => {
  const key = `c:limit:${name}`;
  await make(key);
  const { resetAt } = await kv.limit(key, { max: 1, window: "10m" });
  expect(resetAt.getTime() - Date.now()).toBeCloseTo(600_000, -5);
  expect((await kv.limit(key, { max: 1, window: "10m" })).resetAt).toEqual(resetAt);
  expect((await kv.get(key))!.expires).toEqual(resetAt);
});

test("escapes reach a name with a dot", async () => {
  await kv.put("c:dots:1", { hits: { "example.com": 5 } });
  const path = "hits.example\\.com";
  const patched = await kv.patch("c:dots:1", { add: { [path]: 1 }, escapes: true });
  expect(patched.json()).toEqual({ hits: { "example.com": 6 } });
  const definition = { name: "dots", prefix: "c:dots:", field: path, escapes: true };
  expect(await kv.createIndex(definition)).toMatchObject(definition);
  await expect.poll(() => kv.queryCount({ index: "dots", eq: 6 })).toBe(1);
  expect(await kv.indexes()).toContainEqual(expect.objectContaining(definition));
  expect(await kv.dropIndex("dots")).toMatchObject(definition);
});
