import keyvTestSuite, { keyvIteratorTests } from "@keyv/test-suite";
import Keyv, { type KeyvStoreAdapter } from "keyv";
import * as vitest from "vitest";
import KeyvRingKV from "../src/adapters/keyv.js";
import { collect, keysUnder, kv } from "./store.js";

const { describe, expect, test } = vitest;

describe("Keyv's own suite", () => {
  keyvTestSuite(vitest, Keyv, () => new KeyvRingKV());
  keyvIteratorTests(vitest, Keyv, () => new KeyvRingKV());
});

test("the store expires a key too, and clear stays inside the namespace", async () => {
  const keyv = new Keyv(new KeyvRingKV({ prefix: "kc:" }), { namespace: "a" });
  await Promise.all([keyv.set("k", 1, 60_000), kv.put("kc:ab:k", ""), kv.put("kc", "")]);
  const entry = (await kv.get("kc:a:k"))!;
  expect(entry.expires!.getTime() - entry.modified.getTime()).toBeCloseTo(60_000, -3);
  await keyv.clear();
  expect(await keysUnder("kc")).toEqual(["kc", "kc:ab:k"]);
  expect(() => new KeyvRingKV({ prefix: "" })).toThrow("may not be empty");
});

test("batches past the limits of a request and of a reply", async () => {
  const keyv = new Keyv<string>(new KeyvRingKV({ prefix: "km:" }), { throwOnErrors: true });
  const sizeOf = (n: number) => (n === 7 ? 3 << 20 : n % 200 === 0 ? 400_000 : 1);
  const entries = Array.from({ length: 2500 }, (_, n) => ({ key: `k${n}`, value: `${n}`.padEnd(sizeOf(n), "x") }));
  const keys = entries.map(({ key }) => key);
  expect(await keyv.setMany(entries)).toEqual(keys.map(() => true));
  const values = await keyv.getMany([...keys, "none"]);
  expect(values.findIndex((value, n) => value !== entries[n]?.value)).toBe(-1);
  expect(await keyv.deleteMany(keys)).toBe(true);
  expect(await keysUnder("km:")).toEqual([]);
});

test("a get that fails is an error event, not only a miss", async () => {
  const errors: unknown[] = [];
  const keyv = new Keyv(new KeyvRingKV({ token: "wrong" })).on("error", (error) => errors.push(error));
  await keyv.get("k");
  expect(errors).toMatchObject([{ code: "unauthorized" }]);
});

function open(store: KeyvStoreAdapter, namespace: string | undefined, useKeyPrefix = true) {
  return new Keyv<string>(store, { namespace, useKeyPrefix, throwOnErrors: true });
}

const itemsOf = (keyv: Keyv) => collect(keyv.iterator!(undefined) as AsyncIterable<unknown>);

test("namespaces on one adapter keep their keys, and only clear and iterator refuse", async () => {
  const store = new KeyvRingKV({ prefix: "ks:" });
  const [pages, users] = [open(store, "pages"), open(store, "users")];
  await Promise.all([pages.set("k", "page"), users.set("k", "user")]);
  await expect(pages.clear()).rejects.toThrow("give each its own adapter");
  await expect(itemsOf(pages)).rejects.toThrow("give each its own adapter");
  expect(await itemsOf(users)).toEqual([["k", "user"]]);
  expect([await pages.get("k"), await users.get("k")]).toEqual(["page", "user"]);
  expect(await keysUnder("ks:")).toEqual(["ks:pages:k", "ks:users:k"]);
});

test("namespaces on one adapter that prefix no key are refused, since each would overwrite the other", async () => {
  const store = new KeyvRingKV({ prefix: "kr:" });
  open(store, "pages", false);
  await expect(open(store, "users", false).set("k", "user")).rejects.toThrow("give each its own adapter");
});

test("a listener, a second Keyv of the namespace and a change of namespace are no sharing", async () => {
  const store = new KeyvRingKV({ prefix: "kn:" }).on("error", () => {});
  const keyv = open(store, "first");
  keyv.namespace = "second";
  await keyv.set("k", "v");
  await open(store, "second").clear();
  expect(await keysUnder("kn:")).toEqual([]);
});

const setUps: [string | undefined, boolean][] = [
  ["a", true],
  ["a:b", true],
  ["c", false],
  ["d", false],
  [undefined, false],
];

test.each(setUps)(
  "the namespace %s, with useKeyPrefix %s, sees and clears only its own",
  async (namespace, prefixed) => {
    const prefix = `ki-${namespace}/`;
    const others = setUps
      .filter(([other]) => other !== namespace)
      .map((setUp) => open(new KeyvRingKV({ prefix }), ...setUp));
    const keyv = open(new KeyvRingKV({ prefix }), namespace, prefixed);
    const keys = ["k", "x:k"];
    await keyv.setMany(keys.map((key) => ({ key, value: "mine" })));
    for (const other of others) await other.setMany(keys.map((key) => ({ key, value: `of ${other.namespace}` })));
    // Keyv itself cuts a listed key at its first colon.
    const listed = namespace === "a:b" ? keys.map((key) => `b:${key}`) : keys;
    expect(await itemsOf(keyv)).toEqual(listed.map((key) => [key, "mine"]));
    await keyv.clear();
    expect(await keyv.getMany(keys)).toEqual([undefined, undefined]);
    for (const other of others) expect(await other.getMany(keys)).toEqual(keys.map(() => `of ${other.namespace}`));
  },
);

test("a long key is listed by its name, and an endless ttl replaces the value", async () => {
  const keyv = open(new KeyvRingKV({ prefix: "kl:" }), "a");
  const key = "k".repeat(610);
  await keyv.set(key, "old", 60_000);
  await keyv.set(key, "new", Infinity);
  expect(await itemsOf(keyv)).toEqual([[key, "new"]]);
  await keyv.clear();
  expect(await keysUnder("kl:")).toEqual([]);
});
