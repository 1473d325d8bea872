// Keyv 6, and cache-manager, which brings its own Keyv 5.

import { keyvIteratorTests, keyvApiTests, keyvNamespaceTest, keyvValueTests } from "@keyv/test-suite";
import { createCache } from "cache-manager";
import { createRequire } from "node:module";
import Keyv from "keyv";
import { RingKV } from "ringkv";
import KeyvRingKV from "ringkv/keyv";
import * as vitest from "vitest";
import { pathOf } from "./run.js";

const { describe, expect, test } = vitest;
const { Keyv: Keyv5 } = createRequire(pathOf("node_modules/cache-manager/"))("keyv");
const kv = new RingKV();

// @keyv/test-suite 2 was written for Keyv 5. Tests further down stand in for these two of its tests.
const notForKeyv6 = [
  ".deleteMany([keys]) with nonexistent keys resolves to false", // Keyv 6 wants an answer for each key
  "iterator() doesn't yield values from other namespaces", // it gives one adapter two namespaces
];

function it(name, body) {
  if (!notForKeyv6.includes(name)) test(name, body);
}

describe("Keyv's own suite", () => {
  for (const suite of [keyvApiTests, keyvValueTests, keyvNamespaceTest, keyvIteratorTests]) {
    suite({ ...vitest, it }, Keyv, () => new KeyvRingKV());
  }
});

const open = (prefix, namespace) => new Keyv(new KeyvRingKV({ prefix }), { namespace });

test("an expiry is the store's too, and an endless ttl is none", async () => {
  const keyv = open("expiry:", "a");
  await keyv.set("one", 1, 600_000);
  await keyv.setMany([{ key: "many", value: 1, ttl: 600_000 }]);
  for (const key of ["one", "many"]) {
    expect((await kv.get(`expiry:a:${key}`)).expires - Date.now()).toBeCloseTo(600_000, -5);
  }
  for (const ttl of [Infinity, 1e15]) {
    expect(await keyv.set("one", ttl.toString(), ttl)).toBe(true);
    expect((await kv.get("expiry:a:one")).expires).toBeUndefined();
  }
});

test("calls on many keys answer for each", async () => {
  const keyv = new Keyv(new KeyvRingKV({ prefix: "many:" }), { checkExpired: false });
  expect(await keyv.setMany([{ key: "a", value: 1 }])).toEqual([true]);
  expect(await keyv.hasMany(["a", "b"])).toEqual([true, false]);
  expect(await keyv.deleteMany(["a", "b"])).toEqual([true, false]);
});

test("each namespace sees and clears only its own, whatever its keys look like", async () => {
  const all = [undefined, "a", "a:b", "c"].map((namespace) => open("apart:", namespace));
  const keys = ["a:k", "k", "l".repeat(610)];
  for (const [value, keyv] of all.entries()) await keyv.setMany(keys.map((key) => ({ key, value })));
  for (const [value, keyv] of all.entries()) {
    expect(await Array.fromAsync(keyv.iterator())).toEqual(keys.map((key) => [key, value]));
    await keyv.clear();
  }
  expect(await kv.count({ prefix: "apart:" })).toMatchObject({ keys: 0 });
});

test.each(["pages", undefined])("an adapter that %s shares with another namespace is refused", async (namespace) => {
  const store = new KeyvRingKV({ prefix: "shared:" });
  const first = new Keyv(store, { namespace });
  new Keyv(store, { namespace: "users" });
  await expect(first.clear()).rejects.toThrow("give each its own adapter");
  await expect(Array.fromAsync(first.iterator())).rejects.toThrow("give each its own adapter");
  await expect(first.set("k", 1)).rejects.toThrow("give each its own adapter");
});

test.each([
  [{}, undefined],
  [{ namespace: "users" }, "users"],
  [{ namespace: undefined, useKeyPrefix: false }, ""],
])("what Keyv 5 stored with %o is found in the namespace %o", async (options, namespace) => {
  await new Keyv5(new KeyvRingKV({ prefix: "upgraded:" }), options).set("k", options);
  expect(await Array.fromAsync(open("upgraded:", namespace).iterator())).toEqual([["k", options]]);
});

test("a failed get is one error event", async () => {
  const errors = [];
  const keyv = new Keyv(new KeyvRingKV({ token: "wrong" }));
  keyv.on("error", (error) => errors.push(error));
  await keyv.get("k");
  expect(errors).toMatchObject([{ code: "unauthorized" }]);
});

test("cache-manager caches under a long key, and for ever", async () => {
  const cache = createCache({ stores: [new Keyv5(new KeyvRingKV({ prefix: "cache-manager:" }))] });
  const work = vitest.vi.fn(() => "result");
  for (let n = 0; n < 2; n++) await cache.wrap("k".repeat(610), work, 60_000);
  expect(work).toHaveBeenCalledOnce();
  await cache.set("k", "old");
  await cache.set("k", "new", Infinity);
  expect(await cache.get("k")).toBe("new");
});
