// A function as the token: what the shared cases cannot show, since it needs a clock or calls that overlap.

import { env } from "node:process";
import Keyv from "keyv";
import { createStorage } from "unstorage";
import { expect, onTestFinished, test, vi } from "vitest";
import { secondaryStorage } from "../src/adapters/better-auth.js";
import RingKVStore from "../src/adapters/express-session.js";
import KeyvRingKV from "../src/adapters/keyv.js";
import driver from "../src/adapters/unstorage.js";
import { RingKV, type RingKVError, type TokenSource } from "../src/index.js";
import { refusal } from "./store.js";

const admin = env.KV_TOKEN!;
const jwt = (exp: unknown) => `e30.${Buffer.from(JSON.stringify({ sub: "???>>>é", exp })).toString("base64url")}.c2ln`;
const never = () => new Promise<string>(() => undefined);

/** A function that gives each token once, and then fails. */
const inTurn = (...tokens: string[]) => vi.fn<TokenSource>(() => tokens.shift() ?? Promise.reject(new Error("down")));

/** The token that is sent at each second, or the code of the failure. */
async function sentAt(token: TokenSource, seconds: number[]): Promise<string[]> {
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const sent: string[] = [];
  const record: typeof fetch = (_, init) => {
    sent.push(new Headers(init!.headers).get("Authorization")!.replace("Bearer ", ""));
    return Promise.resolve(refusal(404, "not_found"));
  };
  const kv = new RingKV({ token, fetch: record });
  for (const second of seconds) {
    clock.mockReturnValue(second * 1000);
    await kv.get("k").catch((error: RingKVError) => sent.push(error.code));
  }
  return sent;
}

test("a JWT is renewed a minute before it expires, or at half of a short life", async () => {
  const [long, short, last] = [jwt(1300), jwt(1260), jwt(2000)];
  const sent = await sentAt(inTurn(long, short, last), [1000, 1239, 1240, 1249, 1250]);
  expect(sent).toEqual([long, long, short, short, last]);
});

test("a function that fails has until the JWT expires", async () => {
  const token = jwt(1300);
  const source = inTurn(token);
  expect(await sentAt(source, [1000, 1240, 1269, 1270, 1300])).toEqual([token, token, token, token, "unauthorized"]);
  expect(source).toHaveBeenCalledTimes(4);
});

test.each(["rkv_secret", "a.b.c", "e30.bnVsbA.x", jwt("soon"), jwt(999)])("%s is left to the store", async (token) => {
  expect(await sentAt(inTurn(token), [1000, 1e9])).toEqual([token, token]);
});

test("calls that are refused together ask once", async () => {
  const token = inTurn("stale", admin);
  const kv = new RingKV({ token });
  const counters = await Promise.all([1, 2, 3, 4].map(() => kv.incr("bearer:together")));
  expect(counters.map(({ count }) => count).sort()).toEqual([1, 2, 3, 4]);
  expect(token).toHaveBeenCalledTimes(2);
});

test("a question that hangs is given up, and the next one is asked anew", async () => {
  const token = vi.fn(never);
  const kv = new RingKV({ token, timeout: 0.01, attempts: 2 });
  await expect(kv.incr("bearer:hung")).rejects.toMatchObject({ code: "unavailable" });
  expect(token).toHaveBeenCalledTimes(2);
});

test("a signal ends its own call's wait, and no other", async () => {
  let give!: (token: string) => void;
  const kv = new RingKV({ token: () => new Promise((resolve) => (give = resolve)) });
  const leaving = new AbortController();
  const [first, second] = [kv.whoami({ signal: leaving.signal }), kv.whoami()];
  leaving.abort(new Error("left"));
  await expect(first).rejects.toThrow("left");
  give(admin);
  expect((await second).access).toBe("admin");
});

test("a token that is no string is named", async () => {
  expect(() => new RingKV({ token: Promise.resolve(admin) as never })).toThrow("must be a string, not Promise");
  await expect(new RingKV({ token: () => undefined as never }).whoami()).rejects.toThrow("not Undefined");
});

test.each<[string, (token: TokenSource) => Promise<unknown>]>([
  ["Keyv", (token) => new Keyv(new KeyvRingKV({ token })).get("bearer")],
  ["unstorage", (token) => createStorage({ driver: driver({ token }) }).getItem("bearer")],
  ["better-auth", (token) => secondaryStorage({ token }).get("bearer")],
  ["express-session", (token) => new Promise((done) => new RingKVStore({ token }).get("bearer", done))],
])("the adapter for %s takes a function", async (_, read) => {
  const token = inTurn("stale", admin);
  expect(await read(token)).toBeFalsy();
  expect(token).toHaveBeenCalledTimes(2);
});
