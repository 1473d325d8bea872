// released.json is what the adapters of commit 0eb9dfc stored, and the cookie that express-session gave. It never
// changes.

import { readFileSync } from "node:fs";
import express from "express";
import session from "express-session";
import Keyv from "keyv";
import { createStorage } from "unstorage";
import { beforeAll, expect, test } from "vitest";
import RingKVStore from "../src/adapters/express-session.js";
import KeyvRingKV from "../src/adapters/keyv.js";
import driver from "../src/adapters/unstorage.js";
import { keysUnder, kv, urlOf } from "./store.js";

const sample = JSON.parse(readFileSync(new URL("released.json", import.meta.url), "utf8")) as {
  cookie: string;
  items: { key: string; value?: string; value64?: string; ttl?: number }[];
};

beforeAll(async () => {
  for (const { key, value, value64, ttl } of sample.items) {
    await kv.put(key, value ?? Buffer.from(value64!, "base64"), { ttl });
  }
});

test("Keyv's items are found, and cleared by their own namespace", async () => {
  const users = new Keyv(new KeyvRingKV({ prefix: "released:keyv:" }), { namespace: "users" });
  const longest = "f".repeat(512 - "released:keyv:users:".length);
  expect(await users.getMany(["ada:1", longest])).toEqual([{ name: "Ada" }, "fits"]);
  await new Keyv(new KeyvRingKV({ prefix: "released:keyv:" }), { namespace: undefined }).clear();
  expect(await keysUnder("released:keyv:")).toHaveLength(3);
  await users.clear();
  expect(await keysUnder("released:keyv:")).toEqual(["released:keyv:keyv:answer"]);
  expect(await new Keyv(new KeyvRingKV({ prefix: "released:keyv:" })).get("answer")).toBe(42);
});

test("so are those of no namespace", async () => {
  const keyv = new Keyv(new KeyvRingKV({ prefix: "released:none:" }), { namespace: undefined, useKeyPrefix: false });
  expect(await keyv.getMany(["plain", "with:colon"])).toEqual([1, 2]);
  await keyv.clear();
  // The other one could be any namespace's.
  expect(await keysUnder("released:none:")).toEqual(["released:none:with:colon"]);
});

test("those that lack their namespace are found until they are replaced or deleted", async () => {
  const keyv = new Keyv(new KeyvRingKV({ prefix: "released:bare:" }), { namespace: "pages", useKeyPrefix: false });
  expect([await keyv.get("home"), await keyv.has("home")]).toEqual(["home", true]);
  await keyv.set("home", "new");
  expect(await keyv.delete("old")).toBe(true);
  expect(await keyv.getMany(["home", "about", "old"])).toEqual(["new", "about", undefined]);
  expect(await keysUnder("released:bare:")).toEqual(["released:bare:about", "released:bare:pages:home"]);
});

test("unstorage's items are found", async () => {
  const storage = createStorage({ driver: driver({ base: "released:unstorage" }) });
  expect(await storage.getKeys()).toEqual(["logo", "users:1"]);
  expect(await storage.getItem("users/1")).toEqual({ name: "Ada" });
  expect(await storage.getItemRaw("logo")).toEqual(Uint8Array.of(0, 10, 255));
});

test("nobody is logged out", async () => {
  const store = new RingKVStore({ prefix: "released:sess:" });
  const app = express().use(session({ store, secret: "test", resave: false, saveUninitialized: false }));
  app.get("/", (request, response) => request.session.save(() => response.send(request.session.user)));
  const url = await urlOf(app.listen(0, "127.0.0.1"));
  const visit = async () => (await fetch(url, { headers: { cookie: sample.cookie } })).text();
  expect([await visit(), await visit()]).toEqual(["ada", "ada"]);
});
